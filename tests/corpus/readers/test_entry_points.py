import json

import pytest

READER = """
from workbench.corpus.source import Content

def read(path):
    return Content(pages=[path.read_text().replace("|", "\\n\\n")])

def careless(path):
    return "text"
"""
POINTS = "[workbench.readers]\nbars = bars:read\nodd = bars:careless\ngone = bars:missing\ntxt = bars:careless\n"


@pytest.fixture
def units(tmp_path, cli):
    """Runs `units` with a package installed that adds readers."""
    (tmp_path / "bars.py").write_text(READER)
    (info := tmp_path / "bars-1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: bars\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(POINTS)

    def units(name, status=0):
        (tmp_path / name).write_text("1. Boats need a permit.|2. Dogs need a lead.")
        return cli("units", name, "--json", cwd=tmp_path, status=status)

    return units


def test_an_installed_package_adds_a_reader(units):
    assert "2. Dogs need a lead." in [unit["text"].strip() for unit in json.loads(units("rules.bars").stdout)]


def test_it_does_not_replace_a_built_in_reader(units):
    assert "permit.|2." in units("rules.txt").stdout


@pytest.mark.parametrize(("name", "cause"), [("a.odd", "must return a Content"), ("a.gone", "cannot be loaded")])
def test_a_faulty_reader_is_named(units, name, cause):
    assert cause in " ".join(units(name, status=2).stderr.split())
