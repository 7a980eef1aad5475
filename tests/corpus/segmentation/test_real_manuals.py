"""Expected values are the labels beside the real documents, and counts read from their rendered pages."""

import csv
import json
import re

import pytest

from workbench.corpus.structure import units


@pytest.fixture(scope="module")
def dwp(data):
    return units(data / "dwp/sources")


@pytest.fixture(scope="module")
def labelled(data):
    return json.loads((data / "dwp/structure-cases.json").read_text(encoding="utf-8"))


def units_in(report, case, key):
    positions = {
        position
        for span in case[key]
        for start, end, position in report.snapshot.page_spans(case["document_id"], span["page"])
        if start < span["end"] and span["start"] < end
    }
    return [report.units[position] for position in sorted(positions)]


def text_in(report, case, key):
    pages = (report.snapshot.page_bytes(case["document_id"], span["page"]) for span in case[key])
    return b"".join(page[span["start"] : span["end"]] for page, span in zip(pages, case[key], strict=True)).decode()


def paragraph(report, document_id, label):
    return report.units[report.snapshot.positions[f"{document_id}:{label}"]]


@pytest.mark.parametrize("number", range(7))
def test_each_structure_case_is_cut_where_it_is_labelled(dwp, labelled, number):
    case = labelled["cases"][number]
    *above, unit = units_in(dwp, case, "spans")
    # Some cases count a heading into the span below it, and others do not.
    assert [(other.role, other.heading) for other in above] in ([], [("heading", unit.heading)])
    assert "".join(other.text for other in (*above, unit)).strip() == text_in(dwp, case, "spans").strip()
    assert [unit.label] == (case["paragraphs"] or [""])
    assert [span.page for span in unit.spans] == case["pages"]
    if "governing_heading" in case:
        assert unit.heading == case["governing_heading"]
    assert unit.role == ("table" if case.get("role") == "table" else "rule")
    for role in ("heading", "contents", "reserved"):
        if f"{role}_spans" in case:
            assert [other.role for other in units_in(dwp, case, f"{role}_spans")] in ([role], ["heading", role])


def test_the_labels_still_name_the_headings_that_are_compared(labelled):
    assert sum("governing_heading" in case for case in labelled["cases"]) == 5


def test_no_paragraph_has_its_wrong_heading(dwp, labelled):
    assert len(labelled["wrong_headings"]) == 16
    for wrong in labelled["wrong_headings"]:
        unit = paragraph(dwp, wrong["document_id"], wrong["paragraph"])
        assert unit.heading_status == "checked"
        assert wrong["wrong_heading"] not in [unit.detected_heading, *unit.section_path]


def test_headings_and_pages_agree_with_the_labels(dwp, data):
    with (data / "dwp/headings.csv").open(encoding="utf-8") as file:
        pairs = [(row, paragraph(dwp, row["document_id"], row["paragraph"])) for row in csv.DictReader(file)]
    headings = sum(unit.heading == row["heading"] for row, unit in pairs)
    pages = sum((u.spans[0].page, u.spans[-1].page) == (int(r["first_page"]), int(r["last_page"])) for r, u in pairs)
    assert headings >= 0.96 * len(pairs)
    assert pages >= 0.98 * len(pairs)


def test_the_units_tile_every_page(dwp, data):
    for path in (data / "dwp/sources").iterdir():
        source = json.loads(path.read_bytes())
        for page in source["pages"]:
            spans = dwp.snapshot.page_spans(source["document_id"], page["page"])
            assert [0, *(end for _, end, _ in spans)] == [*(start for start, _, _ in spans), len(page["text"].encode())]


def counted(lasts):
    return [f"{prefix}{number}" for prefix, last in lasts.items() for number in range(1, last + 1)]


@pytest.mark.parametrize(
    ("name", "printed", "label", "path"),
    [
        (
            "Approved_Document_7.pdf",
            counted({"0.": 3, "1.": 28, "2.": 11}),
            "1.22",
            ["Section 1: Materials", "Short-lived materials"],
        ),
        (
            "Approved_Document_F_V1.pdf",
            counted({"0.": 21, "1.": 83, "2.": 9, "3.": 32, "4.": 20, "B": 11, "C": 4, "D": 2}),
            "1.5",
            ["Section 1: Ventilation provision", "Noise"],
        ),
    ],
)
def test_the_paragraphs_of_a_pdf_become_units(data, name, printed, label, path):
    found = {unit.label: unit for unit in units(data / "formats" / name).units if unit.role == "rule" and unit.label}
    assert list(found) == printed
    assert found[label].section_path == path


def test_the_articles_and_schedules_of_an_instrument_become_units(data):
    rules = [unit for unit in units(data / "formats/dco1.docx").units if unit.label and unit.role != "heading"]
    found = {unit.unit_id.partition("(")[0]: unit for unit in rules}
    assert list(found)[:45] == [*counted({"dco1:": 44}), "dco1:schedule-1:1"]
    assert [unit.citation for unit in rules[:4]] == ["1", "2(1)", "2(2)", "2(3)"]
    assert found["dco1:8"].section_path[-2:] == ["PART 3 STREETS", "Street Works"]
    assert sum("PROTECTIVE PROVISIONS" in unit.section_path[0] for unit in found.values()) == 114


def test_the_numbered_lines_of_a_rulebook_become_units(data):
    path = data / "formats/AML_VER09.211223.txt"
    printed = [label.rstrip(". ") for label in re.findall(r"^(\d[^\t\n]*)\t", path.read_text("utf-8"), re.M)]
    found = {unit.label: unit for unit in units(path).units}
    assert sum(label in found for label in printed) >= 0.95 * len(printed)
    assert found["10.4.1"].section_path[-1] == "10.4 Audit"
