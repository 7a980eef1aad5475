"""Small documents whose rules were once changed or hidden in reading, each with its right value."""

from pathlib import Path

import pytest

from workbench.corpus.readers.notation import STRUCK
from workbench.corpus.readers.registry import read_source
from workbench.corpus.segmentation.units import segment

CASES = Path(__file__).parent / "cases"


def units(path):
    """Each unit, with its text on one line."""
    source = read_source(CASES / path)
    pages = [page.encode() for page in source.pages]
    return [
        (unit, " ".join(b"".join(pages[page - 1][start:end] for page, start, end in unit.spans).decode().split()))
        for unit in segment(source)
    ]


def rules(path):
    return {unit.label: text for unit, text in units(path) if unit.role == "rule" and unit.label}


def headings(path):
    return {unit.label: unit.heading for unit, _ in units(path) if unit.role == "rule" and unit.label}


def test_struck_words_and_figures_are_left_out_with_a_notice():
    found = rules("docx-strike.docx")
    assert (found["1"], found["2"]) == ("1. Dogs are allowed on the quay.", "2. The fee is £12 a night.")
    assert [notice.text for notice in read_source(CASES / "docx-strike.docx").notices] == [STRUCK]


def test_a_fraction_and_a_power_keep_their_values():
    found = rules("docx-equation.docx")
    assert (found["1"], found["2"]) == ("1. The refund is 1/3 of the fee.", "2. The limit is 10³ litres.")


def test_clauses_in_heading_styles_are_rules():
    clause = rules("docx-heading-styled-clause.docx")["4.1"]
    assert "(a) Except as stated" in clause
    assert "five hundred pounds. (b) If a boat sinks" in clause
    assert headings("docx-heading-styled-clause.docx")["4.1"] == "4. Liability"


def test_footnotes_stand_apart_from_their_words_and_go_with_their_units():
    found = rules("pdf-superscript.pdf")
    assert [found[label] for label in "123"] == [
        "1. The daily fee is £25[1] for each berth. [1] Set each April.",
        "2. The owner must hold insurance[2] for the whole stay. [2] From any insurer.",
        "3. The limits in paragraph 1[3] apply to visitors too. [3] As amended.",
    ]
    assert found["6"].endswith("that they do there.")


def test_a_broken_word_is_whole_and_a_compound_keeps_its_hyphen():
    found = rules("pdf-hyphen.pdf")
    assert "of seaworthiness and must pay compensation for damage" in found["1"]
    assert "of long-term berths" in found["2"]


def test_hebrew_is_read_from_the_right():
    assert units("pdf-hebrew.pdf")[0][1].startswith("כל סירה חייבת ברישיון עגינה")


def test_a_band_of_two_columns_is_finished_before_the_next():
    example = units("pdf-column-bands.pdf")[0][1]
    assert example.startswith("Worked example: A boat")
    assert "ten per cent applies. The fee for each night" in example
    found = rules("pdf-column-bands.pdf")
    assert list(found) == list("123456")
    assert "a member of the harbour staff is present" in found["3"]


def test_prose_beside_a_table_is_one_sentence():
    assert rules("pdf-prose-beside-table.pdf")["4"].startswith(
        "4. Waste goes into the bins beside the gate, and nothing may be thrown into the water, "
        "whether from a boat or from the quay."
    )


def test_headings_in_the_margin_head_their_paragraphs():
    assert headings("pdf-side-headings.pdf") == {"1": "Permits", "2": "Fees", "3": "Fuel", "4": "Waste"}


def test_line_numbers_are_left_out():
    found = rules("pdf-line-numbers.pdf")
    assert list(found) == ["".join(filter(str.isdigit, text)) for text in found.values()] == list("123456")
    assert "overnight needs a permit, which" in found["1"]


def test_sections_stand_under_their_titles():
    titles = ["Permits", "Fees", "Fuel", "Waste", "Dogs", "Sale of a boat"]
    assert headings("pdf-section-titles.pdf") == {str(n): f"Section {n} {t}" for n, t in enumerate(titles, 1)}


def test_front_matter_is_no_rule():
    assert [(unit.role, text) for unit, text in units("front-matter.md")] == [
        ("front matter", "--- title: Leave policy ---"),
        ("rule", "Staff get 25 days of leave."),
    ]


def test_a_caption_on_two_lines_stays_with_its_table():
    [table] = [text for unit, text in units("pdf-wrapped-caption.pdf") if unit.role == "table"]
    assert table.startswith("Table 1.1 Greatest permitted lengths Berth")
    assert headings("pdf-wrapped-caption.pdf") == dict.fromkeys(["1.1", "1.2", "1.3", "1.4"], "Mooring")


def test_the_two_columns_of_key_terms_in_approved_document_7_are_not_spliced(data):
    page = " ".join(read_source(data / "formats" / "Approved_Document_7.pdf").pages[16].split())
    terms = ["BSI The", "CEN The", "EA The", "European Technical Assessments A", "ISO The", "NANDO New", "UKAS The"]
    places = [page.index(term) for term in terms]
    assert places == sorted(places)
    assert "Normalisation is the European standards body" in page
    assert "Accreditation is the umbrella organisation" in page


@pytest.mark.parametrize("words", ["(a) Except as provided", "(b) If there are Increased Claims"])
def test_a_real_contracts_caps_on_liability_are_in_rules(data, words):
    found = units(data / "laws" / "downloads" / "commonpaper-csa.docx")
    assert [unit.role for unit, text in found if words in text] == ["rule"]
    assert {unit.heading for unit, _ in found if unit.label.startswith("13.")} == {"13. Definitions."}
