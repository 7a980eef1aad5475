import pytest

from tests.corpus.typed import cut, outline, rules
from workbench.errors import InputError


@pytest.mark.parametrize(
    ("printed", "labels"),
    [
        (["77031", "77032", "77040"], ["77031", "77032", "77040"]),
        (["P4087", "P4088"], ["P4087", "P4088"]),
        (["4.2.1", "4.2.2", "4.3.1"], ["4.2.1", "4.2.2", "4.3.1"]),
        (["1.9", "1.10", "1.11"], ["1.9", "1.10", "1.11"]),
        (["3.", "4."], ["3", "4"]),
        (["1)", "2)"], ["1", "2"]),
        (["[11]", "[12]"], ["11", "12"]),
        (["REQ-1", "REQ-2"], ["REQ-1", "REQ-2"]),
        (["101", "102", "103"], ["101", "102", "103"]),
        (["**4.1**", "**4.2**"], ["4.1", "4.2"]),
        (["00701"], ["00701"]),
    ],
)
@pytest.mark.parametrize("joint", ["\n", "\n\n", "\r\n", "\f"])
@pytest.mark.parametrize("sentence", ["The {} rule applies.", "the {} rule applies."])
def test_the_numbering_is_found_from_the_document(printed, labels, joint, sentence):
    words = ["first", "second", "third"]
    text = joint.join(f"{number} {sentence.format(word)}" for number, word in zip(printed, words, strict=False))
    assert list(rules(text)) == labels


@pytest.mark.parametrize(
    "text",
    [
        "1. A claim needs\n1. a name\n2. an address\n3. a date.\n2. It is free.",
        "1. A claim needs:\n\n   1. A name.\n   2. An address.\n   3. A date.\n\n2. It is free.",
        "1. It is free.\n\n2. A claim needs:\n1. A name.\n2. An address.\n3. A date.\n4. A stamp.",
        "1. A claim needs:\n  1.1 A name\n  1.2 An address\n  1.3 A date.\n2. It is free.",
        "1. A claim needs these:\n1. A name.\n2. An address.\n3. A date.\n2. It is free.",
    ],
)
def test_a_sub_list_never_starts_a_unit(text):
    found = rules(text)
    assert list(found) == ["1", "2"]
    assert "It is free" in found["1"].text + found["2"].text
    assert sum("name" in unit.text and "date" in unit.text for unit in found.values()) == 1


def test_dotted_items_that_finish_a_sentence_stay_in_their_paragraph():
    found = rules("1.1 Sailings stop where:\n1.1.1 it blows; or\n1.1.2 it freezes.\n1.2 Fares are refunded.")
    assert list(found) == ["1.1", "1.2"]


def test_a_list_that_is_longer_than_the_document_does_not_become_its_numbering():
    ports = "".join(f"{number}. Port {name}\n" for number, name in enumerate("ABCDEFGH", 1))
    assert list(rules(f"50001 The ports are\n{ports}50002 Each has a clerk.")) == ["50001", "50002"]


@pytest.mark.parametrize(
    "wrapped", ["see ISM\n50900. That rule prevails.", "as in\n50002 and elsewhere.", "under\n50900 Residence."]
)
def test_a_wrapped_cross_reference_never_starts_a_unit(wrapped):
    found = rules(f"50001 For the test {wrapped}\n50002 A claim is needed.\n50003 It is free.")
    assert list(found) == ["50001", "50002", "50003"]
    assert found["50002"].text.startswith("50002 A claim")


def test_a_rate_never_starts_a_unit():
    text = "1.1 The fan moves\n1.5 litres a second.\n1.2 The fee is\n10.50 a week, or\n12.75\n1.3 It is due weekly."
    assert [unit.label for unit in cut(text)] == ["1.1", "1.2", "1.3"]


def test_steps_in_an_unnumbered_text_are_a_list():
    assert not rules("Pumps\n\nThe pump is heavy.\n\nTo start it:\n\n1. Open the valve.\n2. Press the switch.\n")


def test_a_note_before_a_number_does_not_hide_it():
    assert list(rules("50001 One rule.\n\n[See Memo 1/31] 50002 Another rule.")) == ["50001", "50002"]


def test_numbers_without_text_are_reserved():
    text = "50001 One rule.\n\n50002\n\n50003 - 50009\n\n50010 [Reserved]\n\n50011\nIts text is below it."
    assert [(unit.label, unit.role) for unit in cut(text)] == [
        ("50001", "rule"),
        ("50002", "reserved"),
        ("50003", "reserved"),
        ("50010", "reserved"),
        ("50011", "rule"),
    ]


def test_text_that_no_number_or_heading_owns_is_kept_as_unresolved():
    assert ("unresolved", "It came adrift.") in outline("50001 A.\n\n50002 - 50009\n\nIt came adrift.\n\n50010 Be.")


def test_a_repeated_number_is_kept_and_marked():
    units = cut("Claims\n\n1. Claim early.\n\nRates\n\n2. It is ten.\n\nAppeals\n\n2. Appeal late.\n\n3. Once.")
    first, second = (unit for unit in units if unit.label == "2")
    assert (first.flags, second.flags) == ([], ["doubtful-boundary"])
    assert first.unit_id == "d:2" != second.unit_id


def test_a_stated_numbering_takes_the_place_of_the_one_found():
    text = "Rule 1 Dogs are kept\n1. on a lead.\nRule 2 Cats roam."
    assert list(rules(text, "Rule 7")) == ["Rule 1", "Rule 2"]
    assert list(rules("These apply:\n1. Ask first.\n2. Come back.", "3.")) == ["1", "2"]
    assert not rules("1. Ask first.\n\n2. Come back.", "none")


@pytest.mark.parametrize("example", ["", "decimal", r"^\d{5}"])
def test_a_stated_numbering_must_be_a_paragraph_number(example):
    with pytest.raises(InputError, match="is not a paragraph number"):
        cut("Text.", example or " ")


def test_an_annex_may_number_by_its_letter():
    text = "1.1 Vessels are tested.\n\n1.2 Tests are logged.\n\nAnnex A\n\nA.1 Welds crack.\n\nA.1.1 Cracks grow.\n"
    assert list(rules(text)) == ["1.1", "1.2", "A.1", "A.1.1"]


def test_numbers_in_brackets_are_paragraphs_only_where_nothing_holds_them():
    items = "(1) Boats pay a fee.\n\n(2) Nobody swims.\n\n(3) Dogs are welcome.\n"
    assert list(rules(items)) == ["1", "2", "3"]
    assert list(rules(f"1.1 The rules follow.\n\n{items}\n1.2 That is all.\n")) == ["1.1", "1.2"]
    assert rules(f"The harbour is small.\n\nIts rules are these:\n\n{items}") == {}
