"""Steps that the tests of comments and debates share."""

import subprocess

from workbench.debates.comments import comment
from workbench.debates.emitter import run_once
from workbench.debates.speaking import speak
from workbench.protocol.replacement import replace
from workbench.runs.reanalyse import reanalyse
from workbench.store.records import now
from workbench.store.reviews import STAGES, Review, StageReview

HOSPITAL = "ism-chapter-12:12060"


def refute(artifact, text=f"The label on {HOSPITAL} is wrong.", author="Ada", **options):
    return comment(artifact, author=author, text=text, **{"label": "refutation"} | options).comment_id


def debate_on(artifact, turns=0, **options):
    """The id of a new debate, in which so many turns have been taken."""
    refute(artifact, **options)
    [debate] = run_once().debate_ids
    for number in range(turns):
        speak(debate, f"Turn {number + 1}.", author="Bo")
    return debate


def corrected(run):
    """Withdraws the first question's answer from the judgments, and reanalyses."""
    lines = (run.study.root / "data/sample/judgments.csv").read_text().splitlines(keepends=True)
    table = run.study.root / "corrected.csv"
    table.write_text("".join(line for line in lines if not line.startswith(f"q01,{HOSPITAL},")))
    version = replace("sample-judgments", table, supersedes=1, reason="correction", by="Ada", study=run.study)
    return version, reanalyse(run, corrected_as_of="now")


def record_review(run, sample=None, **stages):
    """Stores a review. A stage that is not given was independently recomputed, and agreed."""
    found = [
        StageReview(stage=name, **{"method": "independently recomputed"} | stages.get(name, {})) for name in STAGES
    ]
    return run.store.append(Review(run=run.seal_digest, reviewed_at=now(), sample=sample, stages=found, environment={}))


def merged(ours, work):
    """Clones the study, calls `work` on each of the two, and merges the clone back with git."""
    theirs = ours.with_name("clone")

    def git(folder, *arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
        subprocess.run(["git", "-C", folder, *identity, *arguments], check=True, capture_output=True)

    def commit(folder):
        git(folder, "add", "-A")
        git(folder, "commit", "-m", "Work")

    git(ours, "init")
    commit(ours)
    git(ours, "clone", ours, theirs)
    for folder in (ours, theirs):
        work(folder)
        commit(folder)
    git(ours, "pull", "--no-rebase", "--no-edit", theirs)
