import json
import re

import pytest
from typer.testing import CliRunner

from tests.debates.studies import HOSPITAL, corrected, debate_on
from workbench.cli.app import app
from workbench.debates import repeating
from workbench.debates.comments import comment
from workbench.debates.speaking import close
from workbench.errors import InputError


def command(*arguments):
    done = CliRunner().invoke(app, [*map(str, arguments), "--json"], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return json.loads(done.stdout)


def test_a_debate_goes_from_comment_to_verdict_on_the_command_line(run):
    name = command("comment", run.folder, "--author", "Ada", "--text", f"{HOSPITAL} is mislabelled.")["comment_id"]
    assert command("debates", "confirm", name, "--author", "Ada")["label"] == "refutation"
    assert command("debates", "emit", "--dry-run").items() >= {"candidates": 1, "emitted": 0}.items()
    assert command("debates", "emit").items() >= {"candidates": 1, "emitted": 1}.items()
    debate = command("comments")["comments"][0]["debate_id"]
    for seat in ("Theorist", "Skeptic", "Expert"):
        command("debates", "speak", debate, "--seat", seat, "--author", "Bo", "--text", "So.", "--cite", "PMID:1")
    command("debates", "close", debate[:8], "--verdict", "upheld", "--author", "Cy", "--text", "The label stands.")
    assert command("debates", "show", debate)["verdict"] == "upheld"
    assert command("debates", "status").items() >= {"passes": 1, "debates": 1, "open": 0}.items()
    assert command("show")["standing"]["summary"] == "not recomputed, upheld"


def test_a_speaker_is_shown_their_turn_and_who_is_next_and_not_the_whole_debate(run):
    debate = debate_on(run, turns=1)
    done = CliRunner().invoke(app, ["debates", "speak", debate, "--author", "Bo", "--text", "Not so."])
    assert [line.strip() for line in done.stdout.splitlines() if line.strip()] == [
        "Round 1, Skeptic (Bo)",
        "Not so.",
        "Cites: nothing.",
        "Next: round 1 of 3: the Expert speaks.",
        f"The whole debate, with the facts for the Expert: `workbench debates show {debate[:8]}`",
    ]


def test_a_corrected_debate_gives_the_command_that_shows_its_reanalysis(run):
    debate, again = debate_on(run, turns=3), corrected(run)[1]
    closed = close(debate, "corrected", "It was wrong.", author="Cy", reanalysis=again)
    [name] = re.findall(r"`workbench show (\w+)`", " ".join(map(str, closed.blocks())))
    assert command("show", name)["analysis_id"] == command("show", again.folder)["analysis_id"] == again.analysis_id


def test_a_comment_on_a_bundle_is_told_where_comments_go(run, tmp_path):
    (tmp_path / "run.zip").write_bytes(b"PK")
    with pytest.raises(InputError, match="is a bundle"):
        comment(tmp_path / "run.zip", author="Ada", text="Wrong.", study=run.study)


def test_emit_repeats_at_an_interval_and_logs_only_passes_that_find_something_new(run, monkeypatch):
    def refute(text):
        return lambda: comment(run, author="Ada", text=text, label="refutation")

    def interrupt():
        raise KeyboardInterrupt

    between = [lambda: None, refute("I doubt it."), lambda: None, refute("See PMID:1."), lambda: None, interrupt]
    waits = []
    monkeypatch.setattr(repeating, "sleep", lambda seconds: (waits.append(seconds), between.pop(0)()))
    done = CliRunner().invoke(app, ["debates", "emit", "--every", "30", "--json"], catch_exceptions=False)
    passes = [json.loads(line) for line in done.stdout.splitlines()]
    assert [(one["candidates"], one["emitted"]) for one in passes] == [(0, 0), (1, 0), (2, 1)]
    assert (done.exit_code, waits) == (0, [30] * 6)
    assert command("debates", "status").items() >= {"passes": 3, "debates": 1}.items()


@pytest.mark.parametrize("seconds", [0, -5, float("nan"), float("inf")])
def test_an_interval_that_is_no_wait_is_refused(run, seconds):
    with pytest.raises(InputError, match="--every takes"):
        next(repeating.run_every(seconds))
