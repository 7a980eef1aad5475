import pytest

from workbench.corpus.structure import units

PAGES = [
    "50000 It has no heading <b>.\n\nFares 50001 - 50003\n\nDogs 50002 - 50003\n\n50001 All pay; see 50900.\n\n",
    "",
    "Dogs\n\n50002 A dog is free.\n\n50003 A dog is\nfree.\n\n",
    "50004 It is long. " + "So it goes on. " * 600,
]


@pytest.fixture
def manual(tmp_path):
    path = tmp_path / "m.txt"
    path.write_text("\f".join(PAGES), encoding="utf-8")
    return path


def test_each_finding_is_listed_with_its_page(manual):
    found = {(row["finding"], row["page"], row.get("unit")) for row in units(manual).findings.to_json()}
    assert {row for row in found if row[0] != "Contents lists"} == {
        ("Pages without text", 2, None),
        ("Unresolved headings", 1, "m:50000"),
        ("Unresolved references", 1, "m:50001"),
        ("Duplicate units", 3, "m:50003"),
        ("Range mismatches", 4, "m:50004"),
        ("Oversized units", 4, "m:50004"),
    }
    assert [page for name, page, _ in found if name == "Contents lists"] == [1]


def test_the_notebook_view_shows_source_text_as_text(manual):
    report = units(manual)
    assert "no heading &lt;b&gt;" in report._repr_html_()
    assert report.to_frame()["role"].value_counts().to_dict() == {"rule": 5, "heading": 2, "contents": 1}


def test_the_command_lists_every_unit(manual, cli):
    listed = cli("units", manual, "--json").json
    expected = {
        "unit_id": "m:50002",
        "document_id": "m",
        "label": "50002",
        "role": "rule",
        "heading": "Dogs",
        "heading_status": "checked",
        "section_path": ["Fares 50001 - 50003", "Dogs"],
        "spans": [{"page": 3, "start": 6, "end": 28}],
        "text": "50002 A dog is free.\n\n",
    }
    assert expected.items() <= listed[5].items()
    assert "".join(unit["text"] for unit in listed) == "".join(PAGES)
