"""The listings of a page of the guide, so that tests run what the page shows."""

import re

from tests.conftest import ROOT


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
