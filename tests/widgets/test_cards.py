import csv

import pytest

import workbench
from tests.studies import PROTOCOL, edit, files_of, tiny_study
from tests.widgets.reading import AWKWARD, saved_state, still_seeing, words
from workbench.cards.review import FieldReview
from workbench.store.study import Study
from workbench.widgets import card_review

WITH_CARDS = PROTOCOL + '\n[cards]\npath = "../data/cards.csv"\nwritten_by = "model"\n'


@pytest.fixture
def protocol(tmp_path):
    path = tiny_study(tmp_path, protocol=WITH_CARDS)
    with (tmp_path / "data/cards.csv").open("w", newline="", encoding="utf-8") as file:
        rows = [(unit_id, AWKWARD, "Someone has savings.") for unit_id in ("007", "1.10")]
        csv.writer(file).writerows([("unit_id", "subject", "circumstance"), *rows])
    workbench.freeze(path)
    return path


def test_a_card_is_shown_as_a_models_with_only_the_fields_that_it_has(protocol):
    widget = card_review(protocol)
    assert "written by a model" in words(widget.card_head)
    assert AWKWARD in words(widget.static_html())
    assert [name for name, row in widget.fields.items() if not row.box.layout.display] == ["subject", "circumstance"]
    widget.fields["subject"].accept.click()
    assert "name of its reviewer" in words(widget.message)


def test_verdicts_outlive_the_widget_and_give_the_error_rate(protocol):
    first = card_review(protocol, reviewer="Ada")
    first.note.value = "It says nothing."
    first.fields["subject"].reject.click()
    assert "says nothing" not in saved_state(first)
    first.accept_rest.click()
    again = card_review(protocol, reviewer="Ada")
    assert again.card.index == 1
    again.accept_rest.click()
    assert words(again.message) == "You have reviewed every card of the sample."
    # Wilson's interval for 1 of 2.
    assert "any field210.5000.0950.905" in words(again.rates)


def test_a_second_click_withdraws_and_another_reviewer_sees_no_verdict(protocol):
    widget = card_review(protocol, reviewer="Ada")
    subject = widget.fields["subject"]
    subject.reject.click()
    assert "rejected" in words(subject.text)
    assert "rejected" not in words(card_review(protocol, reviewer="Ben").fields["subject"].text)
    subject.reject.click()
    assert "rejected" not in words(subject.text)


def test_the_reviewed_set_is_a_new_file_that_can_be_frozen(protocol, tmp_path):
    widget = card_review(protocol, reviewer="Ada")
    widget.fields["subject"].reject.click()
    before = files_of(tmp_path)
    widget.keep.click()
    widget.keep.click()
    [new] = files_of(tmp_path).keys() - before.keys()
    assert before.items() <= files_of(tmp_path).items()
    assert f'"../{new.as_posix()}"' in words(widget.message)
    edit(protocol, "data/cards.csv", new.as_posix())
    workbench.freeze(protocol, reason="Reviewed cards.")
    assert list(card_review(protocol).review.show(widget.review.sample[0]).card.fields) == ["circumstance"]


def notes(protocol):
    reviews = Study(protocol.parent.parent).store.records(FieldReview).values()
    return {(review.unit_id, review.note) for review in reviews if review.note}


def test_a_note_stays_with_its_card_and_is_never_saved_with_the_next(protocol):
    widget = card_review(protocol, reviewer="Ada")
    first, _ = widget.review.sample
    widget.note.value = "About the first."
    widget.card.next.click()
    assert (widget.note.value, "not saved" in words(widget.message)) == ("", True)
    widget.fields["subject"].accept.click()
    assert notes(protocol) == set()
    widget.card.previous.click()
    widget.accept_rest.click()
    widget.accept_rest.click()
    assert notes(protocol) == {(first, "About the first.")}


def test_a_verdict_given_in_another_kernel_is_not_silently_replaced(protocol):
    here, there = (card_review(protocol, reviewer="Ada") for _ in range(2))
    there.fields["subject"].reject.click()
    here.note.value = "Fine."
    here.accept_rest.click()
    assert "the verdict on the subject changed" in words(here.message)
    assert ("rejected" in words(here.fields["subject"].text), here.note.value) == (True, "Fine.")
    assert len(here.study.store.records(FieldReview)) == 1


def test_a_second_click_before_the_next_card_shows_accepts_nothing_on_it(protocol):
    widget = card_review(protocol, reviewer="Ada")
    lagging = still_seeing(widget)
    for _ in range(2):
        lagging()
        widget.accept_rest.click()
    assert {review.unit_id for review in widget.study.store.records(FieldReview).values()} == {widget.review.sample[0]}


def test_a_name_in_lower_case_is_the_same_reviewer(protocol):
    card_review(protocol, reviewer="Ada Lee").accept_rest.click()
    again = card_review(protocol, reviewer="ada  lee")
    assert (again.reviewer.value, again.card.index) == ("Ada Lee", 1)
