import pytest

from tests.corpus.typed import cut, outline, rules
from workbench.corpus.source import Mark, OutlineEntry

CHAPTER = """Ferry manual

Fares 50001 - 50099

Children 50002 - 50009

Dogs 50010 - 50099

50001 Everyone pays a fare.

Children

50002 A child pays half.

Meaning of child

50003 A child is under 16.

Dogs

50010 A dog travels free.
"""


@pytest.mark.parametrize("text", [CHAPTER, CHAPTER.replace("\n\n", "\n"), CHAPTER.replace("\n\n", "\n\n\n")])
def test_the_last_line_of_a_contents_list_is_not_a_heading(text):
    found = rules(text)
    assert {label: (unit.section_path, unit.heading_status) for label, unit in found.items()} == {
        "50001": (["Fares 50001 - 50099"], "checked"),
        "50002": (["Fares 50001 - 50099", "Children"], "checked"),
        "50003": (["Fares 50001 - 50099", "Children", "Meaning of child"], "detected"),
        "50010": (["Fares 50001 - 50099", "Dogs"], "checked"),
    }
    assert ("contents", "Children 50002 - 50009") in outline(text)


def test_a_contents_list_may_have_one_entry():
    text = "Fares 50001 - 50099\nDogs 50010 - 50099\n\n50001 Everyone pays.\n\nDogs\n50010 A dog is free."
    assert rules(text)["50001"].heading == "Fares 50001 - 50099"


@pytest.mark.parametrize(
    "contents",
    [
        "Contents\n\nFares\n\nDogs\n\nCars",
        "Fares ........ 1\nDogs ........ 2\nCars ........ 2",
        "Contents      Paragraphs\nFares      1\nDogs      2\nCars      3",
        "Contents\n- [Fares](#fares)\n- [Dogs](#dogs)\n- [Cars](#cars)",
        "Fares\n\nDogs\n\nCars",
    ],
)
def test_contents_lists_are_recognised_without_ranges(contents):
    text = f"Ferry manual\n\n{contents}\n\nFares\n\n1. All pay.\n\nDogs\n\n2. They swim.\n\nCars\n\n3. They wait."
    assert [unit.text.strip() for unit in cut(text) if unit.role == "contents"] == [contents]
    assert [unit.section_path for unit in rules(text).values()] == [["Fares"], ["Dogs"], ["Cars"]]


def test_a_heading_does_not_govern_a_paragraph_outside_its_range():
    text = "Fares 50001 - 50099\n\nDogs 50001 - 50002\n\n50001 A dog is free.\n\n50003 A car is not."
    inside, outside = rules(text).values()
    assert (inside.heading, inside.heading_status, inside.flags) == ("Dogs 50001 - 50002", "checked", [])
    assert (outside.heading, outside.detected_heading) == ("Fares 50001 - 50099", "Dogs 50001 - 50002")
    assert (outside.heading_status, outside.flags) == ("unresolved", ["range-mismatch"])


def test_a_lone_heading_with_a_wrong_range_is_kept_and_marked():
    (unit,) = rules("Dogs 50050 - 50060\n\n50001 A dog is free.").values()
    assert (unit.heading, unit.detected_heading, unit.heading_status) == ("", "Dogs 50050 - 50060", "unresolved")


@pytest.mark.parametrize("heading", ["Children aged 5 - 15", "Fares for 2030 - 2031"])
def test_other_numbers_in_a_heading_are_no_range(heading):
    unit = rules(f"{heading}\n\n50001 They pay half.")["50001"]
    assert (unit.heading, unit.flags) == (heading, [])


def test_a_heading_is_checked_by_its_own_number():
    found = rules("4. Fares\n\nThis part is short.\n\n4.1 Dogs\n\n4.1.1 A dog is free.\n\n4.2 A car is not.")
    assert (found["4.1.1"].section_path, found["4.1.1"].heading_status) == (["4. Fares", "4.1 Dogs"], "checked")
    assert found["4.2"].section_path == ["4. Fares"]


def test_a_paragraph_that_opens_with_a_title_is_under_that_title():
    found = rules("1. Scope\nThis applies to crews.\n\n2. Leave\nCrews have 25 days.\n\n3. Leave is booked ahead.")
    assert [unit.heading for unit in found.values()] == ["1. Scope", "2. Leave", ""]


def test_an_editors_note_is_left_out_of_the_governing_heading():
    unit = rules("50001 All pay.\n\nDogs [See Memo 1/31]\n\n50002 A dog is free.")["50002"]
    assert (unit.heading, unit.detected_heading) == ("Dogs", "Dogs [See Memo 1/31]")


def test_a_wrapped_heading_is_one_heading():
    title = "Fares for vehicles, trailers and livestock that are carried on deck"
    assert rules(f"{title} 50001 -\n50099\n\n50001 All pay.")["50001"].heading == f"{title} 50001 - 50099"


def test_a_division_takes_its_name_from_the_next_line():
    text = "1. All pay.\n\nSCHEDULE 2\tArticle 9\n\nFREE PASSAGES\n\nDogs\n\n1. A dog is free."
    assert cut(text)[-1].section_path == ["SCHEDULE 2 FREE PASSAGES", "Dogs"]


def test_marked_levels_nest_headings():
    text = "fares.\nDogs\n1. Free.\nCars\n2. Ten."
    marks = [Mark("heading", 1, 0, 7, 1, "fares."), Mark("heading", 1, 7, 12, 2), Mark("heading", 1, 21, 26, 1)]
    assert [unit.section_path for unit in rules(text, marks=marks).values()] == [["fares.", "Dogs"], ["Cars"]]


def test_an_outline_names_and_nests_headings():
    entries = [OutlineEntry(1, "Fares", 1), OutlineEntry(2, "dogs and cats", 2), OutlineEntry(1, "Not printed", 2)]
    found = rules("Fares\n1. All pay.\fdogs and cats\n2. They swim.", outline=entries)
    assert found["2"].section_path == ["Fares", "dogs and cats"]


def test_a_heading_may_follow_a_contents_list_of_full_width():
    entries = "".join(f"{title:<70}{span}\n" for title, span in [("Fares", "50001 - 50009"), ("Dogs", "50010 - 50019")])
    unit = rules(f"Contents\n\n{entries}\nFares\n50001 All pay.")["50001"]
    assert (unit.heading, unit.heading_status) == ("Fares", "checked")


def test_a_line_that_wraps_before_an_amount_is_no_title():
    text = (
        "Report\n\nSummary\n\nThe operator reset the pump and\n15 minutes later it tripped.\n\nIt was then replaced.\n"
    )
    assert {unit.heading for unit in cut(text) if unit.role == "rule"} == {"Summary"}
    text = "1.1 Purpose\n\nIt sets out the tests.\n\n1.2 Scope\n\nIt applies to vessels above\n0.5 bar.\n"
    assert rules(text)["1.2"].heading == "1.2 Scope"


def test_a_numbered_title_heads_its_subsections_but_not_a_list_that_finishes_it():
    found = rules("1. Speed\n(1) A boat must go slowly.\n(2) A ferry need not.\n2. Owners pay for\n(1) moorings.\n")
    assert (found["1"].heading, found["2"].heading) == ("1. Speed", "")


@pytest.mark.parametrize("rates", ["Single 71.70\n\nCouple 112.55", "Adults 20%\n\nChildren 5%", "A flat £12"])
def test_a_rate_above_the_next_paragraph_is_no_heading(rates):
    found = rules(f"Fares\n\n50001 The fares are\n\n{rates}\n\n50002 Dogs go free.\n\nFares over £90\n\n50003 Ask.\n")
    assert rates in found["50001"].text
    assert [unit.heading for unit in found.values()] == ["Fares", "Fares", "Fares over £90"]


def test_an_example_styled_as_a_minor_heading_stays_in_its_paragraph():
    text = "Fees\n\n50001 Fees are due.\n\nExample\n\nBo pays.\n\n50002 Late fees double.\n\nNotes\n\nSee the Act.\n"
    levels = {"Fees": 1, "Example": 2, "Notes": 1}
    marks = [Mark("heading", 1, text.index(t), text.index(t) + len(t), level, t) for t, level in levels.items()]
    found = rules(text, marks=marks)
    assert found["50001"].text.endswith("Bo pays.\n\n")
    assert (found["50002"].heading, found["50002"].text) == ("Fees", "50002 Late fees double.\n\n")


def test_other_scripts_end_their_sentences_too():
    assert [role for role, _ in outline("नाव को परमिट चाहिए।\n\nशुल्क कब देना है।\n\n何时付款？\n")] == ["rule"] * 3
