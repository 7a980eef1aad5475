import re
import subprocess
import sys

import pytest
import typer

import workbench
from tests.conftest import ROOT
from workbench.cli.app import app


def commands(group, path=()):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*path, name))
        else:
            yield " ".join((*path, name)), command


COMMANDS = dict(commands(typer.main.get_command(app)))
REFERENCE = (ROOT / "docs/reference.md").read_text()


@pytest.mark.parametrize("name", workbench.__all__)
def test_each_public_name_is_there_and_in_the_reference(name):
    assert callable(getattr(workbench, name))
    assert f"`{name}`" in REFERENCE


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_takes_json_and_is_in_the_reference(name):
    assert any("--json" in parameter.opts for parameter in COMMANDS[name].params)
    assert re.search(rf"`{name.split()[0]}\b.*\b{name.split()[-1]}\b|`{name}\b", REFERENCE)


def test_the_command_line_starts_without_anything_heavy():
    script = "import sys, workbench.cli.app; print(*{'numpy', 'pandas', 'pydantic', 'rich'} & sys.modules.keys())"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout == "\n"
