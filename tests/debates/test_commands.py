import json
import re

import pytest
from typer.testing import CliRunner

from tests.debates.studies import HOSPITAL, corrected, debate_on
from workbench.cli.app import app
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


def test_a_corrected_debate_gives_the_command_that_shows_its_reanalysis(run):
    debate, again = debate_on(run, turns=3), corrected(run)[1]
    closed = close(debate, "corrected", "It was wrong.", author="Cy", reanalysis=again)
    [name] = re.findall(r"`workbench show (\w+)`", " ".join(map(str, closed.blocks())))
    assert command("show", name)["analysis_id"] == command("show", again.folder)["analysis_id"] == again.analysis_id


def test_a_comment_on_a_bundle_is_told_where_comments_go(run, tmp_path):
    (tmp_path / "run.zip").write_bytes(b"PK")
    with pytest.raises(InputError, match="is a bundle"):
        comment(tmp_path / "run.zip", author="Ada", text="Wrong.", study=run.study)
