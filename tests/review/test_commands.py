import json

from typer.testing import CliRunner

from tests.review.studies import HOSPITAL
from workbench.cli.app import app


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
