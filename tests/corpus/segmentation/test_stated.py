"""What a reader states through `Content`, whatever the file's format."""

from tests.corpus.typed import cut
from workbench.corpus.source import Mark, Provision, Stretch

TEXT = "Fées\n\n5 (1) Boats pay.\n\n(2) Insert—\n\n(3) Dogs pay.\n\nWaste\n\n6 Bins are used.\n"


def test_stated_provisions_are_followed_and_a_quoted_number_opens_nothing():
    at = TEXT.index
    marks = [
        Mark("heading", 1, 0, at("5"), 1, "Fées"),
        Mark("quoted", 1, at("(3)"), at("Waste")),
        Mark("heading", 1, at("Waste"), at("6"), 1, "Waste"),
    ]
    provisions = [
        Provision("section", 1, 0, "5", "Fées"),
        Provision("subsection", 1, at("5"), "(1)"),
        Provision("subsection", 1, at("(2)"), "(2)"),
        Provision("section", 1, at("Waste"), "6", "Waste"),
    ]
    rules = [unit for unit in cut(TEXT, marks=marks, provisions=provisions) if unit.role == "rule"]
    assert [(unit.unit_id, unit.heading) for unit in rules] == [
        ("d:5(1)", "Fées"),
        ("d:5(2)", "Fées"),
        ("d:6", "Waste"),
    ]
    (quoted,) = rules[1].markup
    assert rules[1].text.encode()[quoted.start : quoted.end] == b"(3) Dogs pay.\n\n"


def test_each_unit_that_overlaps_doubtful_text_is_flagged():
    text = "1.1 Cafés pay.\n\n1.2 Boats pay.\n\n1.3 Dogs pay.\n\n1.4 Cars pay.\n"
    doubtful = [Stretch(1, text.index("1.2"), text.index("1.4"))]
    assert [list(unit.flags) for unit in cut(text, doubtful_order=doubtful)] == [[], *[["doubtful-order"]] * 2, []]
