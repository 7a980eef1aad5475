"""The listings of a page of the guide, so that tests run what the page shows."""

import os
import re
import shlex
from pathlib import Path

from typer.testing import CliRunner

from tests.conftest import ROOT
from tests.studies import edit
from workbench.cli.app import app

#: A word that a page's commands use for an id, and how to find that id in the output of an earlier command.
PLACEHOLDERS = {
    "RUN": r"Run: runs/\S+/([\w-]+)",
    "SEAL": r"--expect (sha256:\w+)",
    "ANALYSIS": r"analyses/\S+?/([\w-]+)",
    "DEBATE": r"authors +\S+ +([0-9a-f]{8})",
}


def listings(page, language):
    text = (ROOT / "docs/guide" / page).read_text("utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def write_systems(page, study):
    """Each Python listing that opens with its file's name."""
    (study / "systems").mkdir(exist_ok=True)
    for listing in listings(page, "python"):
        if named := re.match(r"# (systems/\w+\.py)\n", listing):
            (study / named[1]).write_text(listing, encoding="utf-8")


def add_arms(protocol, *arms):
    with protocol.open("a", encoding="utf-8") as file:
        file.write("".join(f"\n{each}" for each in arms))


def follow(page):
    """Do what a page shows, in order, in the study that is the current folder.

    A listing that opens with `# PATH` is that file, or in a diff an edit of it; `# Add to PATH` is appended.
    In a console listing, each `$ workbench ...` must print the lines shown below it, in that order.
    """
    ids = {}
    for language, listing in re.findall(r"```(\w+)\n(.*?)```", Path(page).read_text("utf-8"), re.DOTALL):
        if language == "console":
            for step in re.split(r"^\$ ", listing, flags=re.MULTILINE)[1:]:
                command, _, shown = step.partition("\n")
                run_as_shown(command, shown, ids)
        elif named := re.match(r"# (Add to )?(\w+/\S+)\n", listing):
            path, body = Path(named[2]), listing[named.end() :]
            if language == "diff":
                for old, new in re.findall(r"^-(.*)\n\+(.*)$", body, re.MULTILINE):
                    edit(path, old, new)
            else:
                path.parent.mkdir(exist_ok=True)
                with path.open("a" if named[1] else "w", encoding="utf-8") as file:
                    file.write(f"\n{body}")


def run_as_shown(command, shown, ids):
    """Spacing does not count, and `…` stands for anything. Output that shows `FAILED:` must exit with 1."""
    program, *arguments = shlex.split(command, comments=True)
    assert program == "workbench"
    done = CliRunner().invoke(app, [ids.get(word, word) for word in arguments], catch_exceptions=False)
    assert done.exit_code == ("FAILED:" in shown), f"{command}\n{done.output}"
    printed = " ".join(done.output.split())
    for piece in re.split(r"[\n…]", shown):
        words = " ".join(piece.split())
        assert words in printed, f"{command} no longer prints: {words}\n{done.output}"
        printed = printed[printed.index(words) + len(words) :]
    for word, pattern in PLACEHOLDERS.items():
        if found := re.search(pattern, done.output.replace(os.sep, "/")):
            ids[word] = found[1]
