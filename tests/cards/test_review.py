import random
import shutil

import pytest
from scipy.stats import binomtest

import workbench
from workbench.cards.review import FieldReview
from workbench.cards.sampling import error_rate
from workbench.errors import InputError
from workbench.protocol.card_review import card_error_rates, open_card_review

ARM = '\n[[arms]]\nname = "semantic"\nkind = "semantic-cards"\nbuilds_on = "cards"\n'


@pytest.fixture(scope="module")
def frozen(tmp_path_factory):
    protocol = workbench.init(tmp_path_factory.mktemp("review")).protocol
    protocol.write_text(protocol.read_text() + ARM)
    workbench.freeze(protocol)
    return protocol


@pytest.fixture
def protocol(frozen, tmp_path):
    return shutil.copytree(frozen.parent.parent, tmp_path / "study") / "protocols" / frozen.name


def rule_on(review, unit_id, reviewer="Ann", **verdicts):
    for field in review.show(unit_id).card.fields:
        review.record(unit_id, field, verdicts.get(field, "accept"), reviewer)


def test_a_sample_is_seeded_reaches_every_awkward_kind_and_grows_without_changing(frozen):
    review = open_card_review(frozen, size=12)
    assert {review.show(unit).stratum.kind for unit in review.sample} >= {"plain", "memo", "page-spanning", "example"}
    assert open_card_review(frozen, size=30).sample[:12] == review.sample
    assert open_card_review(frozen, size=12, seed=1).sample != review.sample
    assert sorted(open_card_review(frozen, size=9999).sample) == sorted(
        review.snapshot.unit_ids[p] for p in review.cards.positions
    )


@pytest.mark.parametrize(("wrong", "seen"), [(0, 10), (3, 20), (7, 7)])
def test_one_stratum_gives_wilson_s_interval(wrong, seen):
    peer = binomtest(wrong, seen).proportion_ci(method="wilson")
    assert error_rate([(500, seen, wrong), (40, 0, 0)]) == pytest.approx((wrong / seen, peer.low, peer.high), abs=1e-12)


def test_strata_count_by_their_size_and_the_interval_covers_the_true_rate():
    assert error_rate([(900, 10, 1), (100, 10, 5)]).estimate == pytest.approx(0.9 * 0.1 + 0.1 * 0.5)
    chance, strata = random.Random(0), [(800, 0.1), (150, 0.3), (50, 0.6)]
    truth = sum(size * rate for size, rate in strata) / 1000
    draws = [[(size, 20, sum(chance.random() < rate for _ in range(20))) for size, rate in strata] for _ in range(1000)]
    assert sum(rate.low <= truth <= rate.high for rate in map(error_rate, draws)) >= 940


def test_verdicts_outlive_the_process_and_only_fully_reviewed_sampled_cards_count(protocol):
    review = open_card_review(protocol, size=4)
    first, second, third, _ = review.sample
    rule_on(review, first, subject="reject")
    rule_on(review, second)
    review.record(third, "subject", "reject", "Ann")
    rule_on(review, open_card_review(protocol, size=5).sample[4], subject="reject")
    rates = card_error_rates(protocol, size=4)
    assert (rates.reviewed, open_card_review(protocol, size=4).next_unit("Ann")) == (2, third)
    assert [(row["field"], row["reviewed"], row["rejected"]) for row in rates.by_field[:2]] == [
        ("any field", 2, 1),
        ("subject", 2, 1),
    ]


def test_a_later_verdict_replaces_the_reviewer_s_own_and_can_be_withdrawn(protocol):
    review = open_card_review(protocol)
    unit = review.sample[0]
    acts = [("reject", "Ann"), ("reject", " Ann"), ("accept", "Bo"), ("accept", "Ann"), ("withdraw", "Bo")]
    assert [review.record(unit, "subject", *act) for act in acts] == [True, False, True, True, True]
    assert {who: said.verdict for who, said in open_card_review(protocol).verdicts(unit, "subject").items()} == {
        "Ann": "accept"
    }
    assert len(review.store.records(FieldReview)) == 4


def test_reviews_make_a_new_set_without_the_rejected_fields_and_leave_the_frozen_one(protocol):
    review = open_card_review(protocol)
    unit = review.sample[0]
    rule_on(review, unit)
    review.record(unit, "subject", "reject", "Bo")
    card_error_rates(protocol, output=protocol.parent.parent / "data/reviewed.csv")
    assert open_card_review(protocol).show(unit).card.fields["subject"].review == "unreviewed"

    protocol.write_text(protocol.read_text() + '\n[cards]\npath = "../data/reviewed.csv"\nwritten_by = "people"\n')
    workbench.freeze(protocol, reason="Reviewed")
    new = open_card_review(protocol)
    fields = new.show(unit).card.fields
    assert "subject" not in fields and {(field.review, field.accepted_by) for field in fields.values()} == {
        ("accepted", "Ann")
    }
    assert new.cards.report.counts["rejected"] == 1 and new.cards.positions == review.cards.positions
    assert new.cards.report.written_by == ["extractive"]


@pytest.mark.parametrize(
    "act",
    [
        ("nowhere", "subject", "accept", "Ann"),
        (None, "colour", "accept", "Ann"),
        (None, "subject", "yes", "Ann"),
        (None, "subject", "accept", " "),
    ],
)
def test_a_verdict_that_cannot_be_placed_is_refused(protocol, act):
    review = open_card_review(protocol)
    with pytest.raises(InputError):
        review.record(act[0] or review.sample[0], *act[1:])
    assert review.store.records(FieldReview) == {}


def test_a_card_is_shown_beside_its_unit(frozen):
    item = open_card_review(frozen).show("ism-chapter-12:12061")
    assert "12061 The suspension in 12060" in repr(item) and "Its card, by extraction" in repr(item)
    assert list(item.to_frame()["field"]) == list(item.to_json()["card"]["fields"])
