import pytest

import workbench
from tests.widgets.reading import AWKWARD, from_browser, parsed, saved_state, still_seeing, texts, words
from workbench.corpus.boundaries import BoundaryReview
from workbench.widgets import corpus_browser

MANUAL = f"""\
# Savings

1. Savings count as capital. {AWKWARD}

2. A gift counts too, unless paragraph 99 applies.

3. A loan does not count.
"""


def browser_of(folder, **files):
    (folder / "data").mkdir(exist_ok=True)
    for name, text in files.items():
        (folder / "data" / f"{name}.md").write_text(text, encoding="utf-8")
    return corpus_browser(workbench.open_corpus(sources="data", study=folder))


@pytest.fixture
def widget(tmp_path):
    return browser_of(tmp_path, annex="Nothing is wrong here.", manual=MANUAL)


def test_turning_the_page_leads_into_the_next_document_with_roles_and_headings_marked(widget):
    assert widget.previous.disabled
    widget.next.click()
    assert (widget.document.list.label, widget.next.disabled) == ("manual", True)
    assert texts(widget.view, "text")[1] == f"1. Savings count as capital. {AWKWARD}"
    assert texts(widget.view, "margin")[1].startswith("1 ruleSavings heading")


def test_a_jump_to_a_defect_chooses_its_unit(widget):
    widget.kind.value = "Unresolved references"
    [chosen] = texts(widget.view, "chosen")
    assert "unresolved references" in chosen
    assert "A gift counts too" in chosen


def test_a_review_needs_a_name_outlives_the_widget_and_leaves_no_note_in_its_state(widget, tmp_path):
    widget.next.click()
    widget.note.value = "It swallows the heading."
    widget.wrong.click()
    assert "Give your name" in words(widget.message)
    widget.reviewer.value = "Ada"
    widget.wrong.click()
    [review] = widget.study.store.records(BoundaryReview).values()
    assert (review.unit_id, review.verdict, review.note) == ("manual:1", "wrong", "It swallows the heading.")
    assert "swallows" not in saved_state(widget)
    again = browser_of(tmp_path)
    again.document.pick(1)
    assert "reviewed: wrong" in texts(again.view, "chosen")[0]


def test_a_page_that_is_not_there_is_refused_in_words(widget):
    widget.page_number.value = 2
    assert words(widget.message) == "annex has the pages 1 to 1."


def test_a_very_long_page_is_shown_around_the_chosen_unit_within_a_megabyte(tmp_path):
    paragraphs = (f"{number}. Rule {number} {'applies to everyone ' * 400}." for number in range(1, 401))
    widget = browser_of(tmp_path, long="\n\n".join(paragraphs))
    widget.unit.pick(399)
    assert "Rule 400 applies" in texts(widget.view, "chosen")[0]
    assert "of 400, around the chosen unit" in words(widget.view)
    assert len(saved_state(widget).encode()) < 1_000_000


def click_frame(widget, text):
    [frame] = (each for each in parsed(widget.view).find_class("wb-piece") if text in each.text_content())
    from_browser(widget, seen=widget.actions.view, act=frame.get("data-act"), item=frame.get("data-item"))


def test_a_click_on_a_frame_chooses_its_unit_and_a_note_stays_with_its_own(widget):
    widget.next.click()
    widget.reviewer.value, widget.note.value = "Ada", "About savings."
    lagging = still_seeing(widget)
    click_frame(widget, "A loan")
    lagging()
    widget.wrong.click()
    assert "the chosen unit changed" in words(widget.message)
    widget.wrong.click()
    [review] = widget.study.store.records(BoundaryReview).values()
    assert (review.unit_id, review.note) == ("manual:3", "")
    click_frame(widget, "Savings count")
    assert widget.note.value == "About savings."


def test_a_review_from_another_kernel_is_shown_before_it_can_be_replaced(widget, tmp_path):
    there = browser_of(tmp_path)
    widget.reviewer.value = there.reviewer.value = "Ada"
    there.wrong.click()
    widget.right.click()
    assert ("Nothing was saved" in words(widget.message), "reviewed: wrong" in words(widget.view)) == (True, True)
    assert len(widget.study.store.records(BoundaryReview)) == 1
