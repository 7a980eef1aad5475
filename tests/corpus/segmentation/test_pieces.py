from tests.corpus.typed import cut, outline, rules

CITATION = " " * 60 + "1 Ferry Act, s 2"


def test_a_unit_keeps_its_notes_examples_and_footnotes_across_pages():
    text = (
        f"50001 A dog travels free1.\n\nNote: A lead is needed.\n\n{CITATION}\n\nExample 1\n\nIna brings\f"
        "two dogs.\n\nFare    0\nLead    2\nTotal    2\n\nExample 2\n\nTom brings none.\n\n"
        "Cars 50002 - 50099\n\nVans 50010 - 50099\n\n50002 A car pays.\n\nVans\n\n50010 So does a van."
    )
    unit = rules(text)["50001"]
    assert [span.page for span in unit.spans] == [1, 2]
    assert unit.text.endswith("Tom brings none.\n\n")


def test_a_heading_may_follow_a_citation_on_the_page_before():
    long = "   1 Ferry Act, s 2; Harbour Regs, reg 4(1); Harbour Regs, reg 4(2); Harbour Regs, Sch 1, para 9"
    assert rules(f"50001 A dog is free1.\n\n{long}\fCars\n50002 A car pays.")["50002"].heading == "Cars"


def test_a_document_without_numbers_is_cut_at_headings_and_paragraphs():
    text = (
        "Safety\n======\n\nWear boots.\nLace them.\n\nCarry these:\n\n- a torch\n- a whistle\n\nNote: Test both.\n\n"
        "Fire\n\nLeave by the east door.\n\nDeck    Door\nUpper    East\nLower    West\n\nDo not run."
    )
    assert outline(text) == [
        ("heading", "Safety"),
        ("rule", "Wear boots."),
        ("rule", "Carry these:"),
        ("heading", "Fire"),
        ("rule", "Leave by the east door."),
        ("table", "Deck    Door"),
        ("rule", "Do not run."),
    ]


def test_a_table_with_a_numbered_caption_stands_alone():
    text = "1.1 Fares are in Table 1.1.\n\nTable 1.1 Fares\n\nFoot    2\n\nCar    9\n\n1.2 They are due on board."
    assert [role for role, _ in outline(text)] == ["rule", "table", "rule"]


def test_a_closing_section_is_not_part_of_the_last_paragraph():
    text = "1. All pay.\n\n2. Dogs swim.\n\nExample\n\nRex swims.\n\nContacts\n\nWrite to the harbour."
    assert outline(text)[2:] == [("heading", "Contacts"), ("rule", "Write to the harbour.")]


def test_text_before_the_contents_is_front_matter():
    text = "Ferry manual\n\nThis edition replaces the last.\n\nContents\n\nFares    1\n\nFares\n\n1. All pay."
    assert outline(text)[1] == ("front matter", "This edition replaces the last.")


def test_running_headers_and_footers_stay_out_of_headings_and_units():
    bodies = ["Fares\n\n1. All pay.", "2. A dog that is on a lead", "travels free.\n\nCars\n\n3. They pay."]
    pages = [f"Ferry Manual\n\n{body}\n\nPage {page} of 3\n" for page, body in enumerate(bodies, 1)]
    *units, running = cut("\f".join(pages))
    assert (running.role, running.flags) == ("front matter", ["running"])
    assert running.text.count("Ferry Manual") == running.text.count("Page") == 3
    assert [unit.heading for unit in units if unit.label] == ["Fares", "Fares", "Cars"]
    assert units[2].text.split() == "2. A dog that is on a lead travels free.".split()  # noqa: SIM905


def test_examples_and_citations_at_the_edges_of_pages_do_not_run():
    pages = [f"Example {n}\n\n5000{n} Rule {n} applies1.\n\n{CITATION}\n" for n in range(1, 5)]
    assert all(not unit.flags for unit in cut("\f".join(pages)))


def test_a_blank_page_does_not_lengthen_a_unit():
    assert [span.page for span in rules("1. All pay.\f \n\f2. Dogs swim.")["1"].spans] == [1]
