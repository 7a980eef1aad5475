"""A verdict stays with its card when the set around it changes."""

import json

import pytest

import workbench
from tests.studies import PASSAGES, PROTOCOL, edit, tiny_study
from workbench.protocol.card_review import open_card_review

ARM = '\n[[arms]]\nname = "semantic"\nkind = "semantic-cards"\nbuilds_on = "bm25"\n'
CARDS = '\n[cards]\npath = "../data/reviewed.csv"\nwritten_by = "people"\n'
#: Its card has a subject and a circumstance. The card of "1.10" has only a subject.
ABROAD = "Part 6.(a)"


@pytest.fixture
def protocol(tmp_path):
    passages = PASSAGES | {ABROAD: "The award ends when a stay abroad passes four weeks."}
    protocol = tiny_study(tmp_path, passages, protocol=PROTOCOL + ARM)
    workbench.freeze(protocol)
    review = open_card_review(protocol)
    review.record("007", "subject", "accept", "Ann")
    review.record("1.10", "subject", "reject", "Ann")
    review.record(ABROAD, "subject", "accept", "Ann")
    review.record(ABROAD, "circumstance", "reject", "Ann")
    return protocol


def refrozen(protocol):
    workbench.freeze(protocol, reason="Changed")
    return open_card_review(protocol)


def with_reviewed_set(protocol):
    open_card_review(protocol).write(protocol.parent / "../data/reviewed.csv")
    protocol.write_text(protocol.read_text().removesuffix(CARDS) + CARDS)
    return refrozen(protocol)


def subjects(review):
    return {unit: said.verdict for unit in review.sample for said in review.verdicts(unit, "subject").values()}


def test_verdicts_outlive_an_unrelated_document_and_rejected_fields_do_not_come_back(protocol):
    (protocol.parent / "../data/other.jsonl").write_text(json.dumps({"_id": "0", "text": "Greenfly feed on roses."}))
    edit(protocol, '"../data/corpus.jsonl"', '"../data/other.jsonl", "../data/corpus.jsonl"')
    review = refrozen(protocol)
    assert subjects(review) == {"007": "accept", "1.10": "reject", ABROAD: "accept"}
    assert (review.next_unit("Ann"), review.error_rates().reviewed) == ("0", 3)
    reviewed = with_reviewed_set(protocol)
    assert sorted(reviewed.sample) == ["0", "007", ABROAD] and list(reviewed.show(ABROAD).card.fields) == ["subject"]


def test_verdicts_and_error_rates_outlive_the_freezing_of_the_reviewed_set(protocol):
    before = open_card_review(protocol).error_rates()
    review = with_reviewed_set(protocol)
    after = review.error_rates()
    assert (after.reviewed, after.by_field, after.left_out, after.outdated) == (3, before.by_field, 2, 0)
    assert review.next_unit("Ann") is None and review.verdicts(ABROAD, "circumstance")["Ann"].verdict == "reject"
    again = review.write(protocol.parent / "again.csv")
    assert again.read_text() == (protocol.parent / "../data/reviewed.csv").read_text()


def test_a_verdict_from_an_earlier_set_can_be_withdrawn(protocol):
    review = with_reviewed_set(protocol)
    assert not review.record("007", "subject", "accept", "Ann")
    assert review.record("007", "subject", "withdraw", "Ann") and review.record("1.10", "subject", "withdraw", "Ann")
    review = with_reviewed_set(protocol)
    assert [review.show(unit).card.fields["subject"].review for unit in ("007", "1.10")] == ["unreviewed"] * 2


def test_a_verdict_follows_a_unit_to_a_new_id_but_not_to_a_copy_or_to_changed_text(protocol):
    corpus = protocol.parent / "../data/corpus.jsonl"
    edit(corpus, '"007"', '"008"')
    edit(corpus, "four weeks.", "four weeks. It then starts again.")
    corpus.write_text(corpus.read_text() + json.dumps({"_id": "copy", "text": PASSAGES["1.10"]}))
    review = refrozen(protocol)
    assert subjects(review) == {"008": "accept", "1.10": "reject"}
    assert "Not counted: 2 verdicts" in repr(review.error_rates())


def test_a_verdict_does_not_hold_for_a_field_that_was_reworded(protocol):
    with_reviewed_set(protocol)
    edit(protocol.parent / "../data/reviewed.csv", "Savings above the limit", "Savings below the limit")
    assert subjects(refrozen(protocol)) == {ABROAD: "accept"}


def test_a_set_is_written_with_the_verdicts_that_others_gave_since_it_was_opened(protocol):
    earlier = open_card_review(protocol)
    open_card_review(protocol).record("007", "subject", "reject", "Bo")
    assert ",Bo," in earlier.write(protocol.parent / "cards.csv").read_text()


def test_extractive_cards_that_end_within_a_word_are_read_back_without_a_misquotation(tmp_path):
    # A clause is cut at 400 characters, and the search at 2,000.
    long = {f"long{n}": f"Pay {'x' * n} where " + "disqualification applies " * 30 for n in range(1, 9)}
    late = {"late": "It is so. " * 196 + "It is paid unless the disqualification applies."}
    protocol = tiny_study(tmp_path, PASSAGES | long | late, protocol=PROTOCOL + ARM)
    workbench.freeze(protocol)
    extracted, read = open_card_review(protocol).cards, with_reviewed_set(protocol).cards
    assert read.report.notices == [] and read.field("circumstance") == extracted.field("circumstance")
