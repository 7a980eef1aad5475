from hypothesis import given
from hypothesis import strategies as st

from tests.corpus.typed import cut


def ids(text):
    """By its words, the id of each unit that is not a heading."""
    return {" ".join(unit.text.split()): unit.unit_id for unit in cut(text) if unit.role != "heading"}


def test_appendices_that_restart_their_numbering_get_distinct_ids():
    text = "1. All pay.\n\n2. Dogs swim.\n\nAppendix 1 - Forms\n\n1. Use ink.\n\nAppendix 2\n\n1. Sign it."
    assert list(ids(text).values()) == ["d:1", "d:2", "d:appendix-1:1", "d:appendix-2:1"]


def test_a_paragraph_added_before_a_restart_takes_no_id_from_after_it():
    for second in ("Chapter 2 Cars", "Cars"):
        text = f"Chapter 1 Dogs\n\n1. They swim.\n\n{{}}{second}\n\n1. They wait.\n\n2. They pay."
        assert ids(text.format("")).items() < ids(text.format("2. They bark.\n\n")).items()


def test_correcting_a_heading_changes_no_id_below_it():
    text = "{}\n\nThis part is short.\n\n50001 All pay.\n\nAppendix 1 - {}\n\n1. Use ink.\n\n2. Sign it."
    assert ids(text.format("Faers", "Froms")) == ids(text.format("Fares", "Forms"))


def test_rewrapping_changes_no_id():
    assert ids("Wear boots on deck.\n\nCarry a torch.") == ids("Wear boots\non deck.\fCarry a torch.\n\n")


@given(st.sets(st.integers(0, 60), min_size=2), st.sampled_from(["500{:02} ", ""]), st.data())
def test_adding_a_paragraph_changes_no_other_id(numbers, label, data):
    def document(chosen):
        return "\n\n".join(f"{label.format(n)}Route {n} is served daily." for n in sorted(chosen))

    added = data.draw(st.sampled_from(sorted(numbers)))
    assert ids(document(numbers - {added})).items() < ids(document(numbers)).items()
