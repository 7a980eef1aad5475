import json
import shutil
import signal
import subprocess
import sys
from datetime import timedelta

import pytest

from tests.debates.studies import HOSPITAL, merged, refute
from tests.studies import files_of
from workbench.debates.comments import comments
from workbench.debates.emitter import check_consensus, emit_debate, run_once, scan_candidates
from workbench.debates.overview import debate_status
from workbench.debates.transcript import show_debate
from workbench.errors import InputError
from workbench.store.records import now
from workbench.store.snapshot import Snapshot

UNCITED = "I doubt it."


def counts(emission):
    return emission.candidates, emission.emitted


def test_a_citation_alone_opens_a_debate_with_its_topic_positions_provenance_and_link(run):
    text = "Wrong, by PMID: 123 and https://doi.org/10.1000/xyz. " + "é" * 600
    name = refute(run, text)
    assert counts(run_once()) == (1, 1)
    debate, [host] = show_debate(name).to_json(), comments(run).artifacts
    assert debate["topic"] == host.title == f"Run {run.run_id} of sample"
    assert debate["position_a"].startswith(run.record.protocol.hypothesis)
    assert debate["position_b"] == text[:500]
    assert [(item["kind"], item["value"]) for item in debate["evidence"]] == [("pmid", "123"), ("doi", "10.1000/xyz")]
    assert debate["qualified_by"] == ["citation"]
    provenance = {"action": "spawn_debate", "actor": "refutation_emitter", "comment": name, "host": host.uuid}
    assert debate["provenance"] == provenance
    link = {"type": "refuted_by_debate", "status": "confirmed", "source": host.uuid, "target": debate["debate_id"]}
    assert debate["link"] == link | {"shown_as": "disputed"}


def test_each_type_of_artifact_can_host_a_debate(run):
    for artifact in ("sample", run, "data/sample/judgments.csv"):
        refute(artifact)
    assert counts(run_once()) == (3, 3)
    assert [show_debate(debate.debate_id).facts.units[0].unit_id for debate in debate_status().debates] == [
        HOSPITAL
    ] * 3


def test_what_the_study_holds_is_not_flagged(run):
    snapshot = Snapshot(run.store, run.record.protocol.corpus.snapshot)
    held = [
        comments("sample").artifacts[0].uuid,
        HOSPITAL,
        snapshot.unit_digest(5),
        run.record.results_digest,
        run.record.manifests[1].digest[7:19],
        snapshot.digest,
    ]
    refute(run, ", ".join(held))
    [candidate] = scan_candidates()
    assert [citation.flagged for citation in candidate.citations] == [False] * 6
    assert candidate.citations[2].unit.unit_id == snapshot.unit_ids[5]


@pytest.mark.parametrize(
    "cited", ["ism-chapter-12:99999", "sha256:" + "0" * 64, "00000000-0000-4000-8000-000000000000"]
)
def test_a_citation_of_nothing_in_the_study_qualifies_and_is_flagged(run, cited):
    name = refute(run, f"See {cited}.")
    assert counts(run_once()) == (1, 1)
    assert [(item["value"], item["flagged"]) for item in show_debate(name).to_json()["evidence"]] == [(cited, True)]


def test_a_quorum_alone_is_three_authors_anywhere_in_the_thread(run):
    first = refute(run, UNCITED)
    refute(run, UNCITED, "Bo", reply_to=first)
    assert counts(run_once()) == (1, 0)
    aside = refute(run, "Why?", "Di", label="question", reply_to=first)
    refute(run, UNCITED, "Cy", reply_to=aside)
    assert counts(run_once()) == (1, 1)
    opening = show_debate(first).debate.opening
    assert (opening.qualified_by, opening.refuters, opening.evidence) == (["quorum"], ["Ada", "Bo", "Cy"], [])


def test_one_author_replying_twice_counts_once_however_the_name_is_typed(run):
    first = refute(run, UNCITED)
    for author in ("Zoë Li", " zoe\u0308  LI", "Ada"):
        refute(run, UNCITED, author, reply_to=first)
    assert counts(run_once()) == (1, 0)


@pytest.mark.parametrize("label", ["support", None])
def test_a_reply_that_is_no_refutation_does_not_count(run, label):
    first = refute(run, UNCITED)
    refute(run, UNCITED, "Bo", reply_to=first)
    refute(run, "This is wrong: PMID 1.", "Cy", label=label, reply_to=first)
    assert counts(run_once()) == (1, 0)


def test_only_a_top_level_refutation_is_a_candidate(run):
    refute(run, reply_to=refute(run, label="support"))
    assert counts(run_once()) == (0, 0)


def test_a_comment_lapses_at_fourteen_days(run, monkeypatch):
    written = now() - timedelta(days=14)
    monkeypatch.setattr("workbench.debates.comments.now", lambda: written)
    refute(run)
    assert len(scan_candidates(at=written + timedelta(days=14, seconds=-1))) == 1
    assert scan_candidates(at=written + timedelta(days=14)) == []
    assert counts(run_once()) == (0, 0)


def test_the_threshold_is_the_argument_else_the_environment(run, monkeypatch):
    refute(run, UNCITED, "Bo", reply_to=refute(run, UNCITED))
    [candidate] = scan_candidates()
    assert not check_consensus(candidate)
    monkeypatch.setenv("WORKBENCH_CONSENSUS_THRESHOLD", "2")
    assert check_consensus(candidate)
    assert counts(run_once(threshold=3)) == (1, 0)
    assert counts(run_once()) == (1, 1)


@pytest.mark.parametrize("stated", ["three", "0", "-1", "2.5"])
def test_a_threshold_that_is_no_count_is_refused(study, monkeypatch, stated):
    monkeypatch.setenv("WORKBENCH_CONSENSUS_THRESHOLD", stated)
    with pytest.raises(InputError, match="WORKBENCH_CONSENSUS_THRESHOLD"):
        run_once()


def test_a_comment_opens_one_debate_however_often_it_is_emitted(study, run):
    refute(run)
    [candidate] = scan_candidates()
    assert emit_debate(candidate) == emit_debate(candidate)
    assert counts(run_once()) == (0, 0)
    assert len(list(study.glob("store/records/debates/*"))) == 1


def test_a_candidate_that_does_not_qualify_cannot_be_emitted(run):
    refute(run, UNCITED)
    with pytest.raises(InputError, match="0 citations, 1 of 3 authors"):
        emit_debate(*scan_candidates())


def test_a_dry_run_writes_nothing(study, run):
    refute(run)
    shutil.rmtree(study / "store/cache", ignore_errors=True)
    before = files_of(study)
    emission = run_once(dry_run=True)
    assert (emission.candidates, emission.qualified, emission.emitted) == (1, 1, 0)
    assert files_of(study) == before


def test_status_gives_the_real_passes_and_the_time_from_comment_to_debate(run, monkeypatch):
    for hours in (1, 2, 6):
        monkeypatch.setattr("workbench.debates.comments.now", lambda hours=hours: now() - timedelta(hours=hours))
        refute(run)
    refute(run, UNCITED)
    for dry_run in (True, False, False):
        run_once(dry_run)
    status = debate_status().to_json()
    assert (status["passes"], status["candidates"], status["debates"]) == (2, 4 + 1, 3)
    assert status["seconds_to_debate"] == pytest.approx({"median": 2 * 3600, "longest": 6 * 3600}, rel=0.05)


def test_a_lost_run_is_reported_and_does_not_hold_up_other_comments(run):
    lost = refute(run)
    refute("sample")
    shutil.rmtree(run.folder)
    emission = run_once()
    assert (emission.emitted, list(emission.skipped), emission.ok) == (1, [lost], False)


def emitter(patch):
    """A real pass in a process of its own, with `Store.append` wrapped by `patch`."""
    script = (
        "import os, sys, time\nfrom workbench.debates.emitter import run_once\n"
        "from workbench.store.store import Store\n"
        f"append = Store.append\nStore.append = lambda store, record: {patch}\n"
        "print(flush=True)\nsys.stdin.read()\nprint(run_once().emitted)"
    )
    return subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def test_two_emitters_at_once_open_each_debate_once(study, run):
    for number in range(3):
        refute(run, f"PMID {number}")
    # Slow writes hold open the gap between a scan and its openings.
    with emitter("(time.sleep(0.1), append(store, record))") as one, emitter("append(store, record)") as other:
        for process in (one, other):
            process.stdout.readline()
        for process in (one, other):
            process.stdin.close()
        assert sorted(json.load(process.stdout) for process in (one, other)) == [0, 3]
    assert len(list(study.glob("store/records/debates/*"))) == 3


def test_a_crash_half_way_leaves_whole_debates_and_the_next_pass_opens_the_rest(study, run):
    names = [refute(run, f"PMID {number}") for number in range(3)]
    first = "record.position_b == 'PMID 0'"
    with emitter(f"(append(store, record), os.kill(os.getpid(), 9)) if {first} else time.sleep(60)") as killed:
        killed.communicate()
    assert killed.returncode == -signal.SIGKILL
    assert show_debate(names[0]).to_json()["link"]["status"] == "confirmed"
    assert counts(run_once()) == (2, 2)
    assert len(list(study.glob("store/records/debates/*"))) == 3


def test_two_clones_that_both_emitted_merge_into_one_debate(study, run):
    refute(run)
    opened = []
    merged(study, lambda clone: opened.extend(run_once(study=clone).debate_ids))
    status = debate_status()
    assert opened == [debate.debate_id for debate in status.debates] * 2
    assert (len(status.passes), len(status.debates), counts(run_once())) == (2, 1, (0, 0))
