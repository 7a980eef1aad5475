import math

import pytest

from tests.ranking.benches import collection_of, hits, passages, rankers_of, write

#: Leaves BM25F over the text and the heading.
OFF = dict.fromkeys(
    ["section_weight", "title_weight", "scope_weight", "neighbour_weight", "concept_weight", "pair_weight"], 0
) | dict.fromkeys(["topicality", "section_lift", "document_lift", "scope_penalty"], 0)


def saturated(x):
    return x * 2.2 / (x + 1.2)


def idf(df, units):
    return math.log(1 + (units - df + 0.5) / (df + 0.5))


@pytest.fixture
def rules(tmp_path):
    """Every text has two terms and every heading one, so each length norm is 1."""
    rows = [
        "a,x,Fees,late fee",
        "b,x,Fees,late late",
        "c,x,Forms,blue ink",
        "d,x,Forms,fee late",
        "e,y,Forms,late post",
    ]
    return collection_of(tmp_path, [write(tmp_path / "rules.csv", "\n".join(["id,document,heading,text", *rows]))])


def test_fields_are_weighted_and_added_before_saturation(rules):
    expected = {"a": saturated(1 + 1.5), "b": saturated(1.5), "d": saturated(1)}
    assert hits(rules, "fee", "cards", **OFF) == pytest.approx({u: idf(3, 5) * x for u, x in expected.items()})


def test_neighbours_in_one_document_add_to_a_unit_that_matches_and_bring_in_no_other(rules):
    found = hits(rules, "ink post", "cards", **OFF | {"neighbour_weight": 0.5})
    assert list(found) == ["c", "e"]
    found = hits(rules, "fee ink post", "cards", **OFF | {"neighbour_weight": 0.5})
    assert found["d"] == pytest.approx(idf(3, 5) * saturated(1) + idf(1, 5) * saturated(0.5))


def test_a_pair_counts_only_in_the_questions_order(rules):
    plain, paired = (hits(rules, "late, the fee", "cards", **OFF | {"pair_weight": weight}) for weight in (0, 0.5))
    assert paired == pytest.approx(plain | {"a": plain["a"] + 0.5 * idf(1, 5)})


def test_topicality_favours_a_word_that_texts_repeat(rules):
    plain, topical = (hits(rules, "late", "cards", **OFF | {"topicality": power}) for power in (0, 0.5))
    assert topical["e"] == pytest.approx(plain["e"] * math.sqrt((5 + 1) / (4 + 1)))


def test_lifts_add_a_share_of_the_best_in_the_section_and_the_document(rules):
    plain = hits(rules, "late", "cards", **OFF)
    lifted = hits(rules, "late", "cards", **OFF | {"section_lift": 0.25, "document_lift": 0.5})
    assert lifted["d"] == pytest.approx(plain["d"] * 1.25 + 0.5 * plain["b"])
    assert lifted["e"] == pytest.approx(plain["e"] * 1.75)
    assert "c" not in lifted


def test_without_cards_and_refinements_it_is_bm25(tmp_path):
    collection = passages(tmp_path, ["late fees are charged", "fee fee", "blue ink on the late form"])
    expected = hits(collection, "late fee", "length-aware", analyzer="english")
    assert hits(collection, "late fee", "cards", **OFF) == pytest.approx(expected)


def test_a_heading_finds_a_rule_that_does_not_repeat_it(manuals):
    assert set(hits(manuals, "hospital", "cards")) == {"fuel:1004", "fuel:1005"}


@pytest.mark.parametrize("question", ["winter fuel grant abroad", "WFG abroad"])
def test_another_scope_loses_its_share_and_is_still_found(manuals, question):
    whole, reduced = (hits(manuals, question, "cards", scope_penalty=penalty) for penalty in (0, 0.3))
    assert reduced["bus:2001"] == pytest.approx(0.7 * whole["bus:2001"])
    assert reduced["fuel:1002"] == whole["fuel:1002"]


def test_a_question_that_names_no_scope_costs_no_document_anything(manuals):
    assert hits(manuals, "abroad", "cards") == hits(manuals, "abroad", "cards", scope_penalty=0)


def test_a_concept_is_a_term_of_its_own_that_the_explanation_names(manuals):
    assert list(hits(manuals, "savings", "cards")) == ["fuel:1003"]
    assert hits(manuals, "savings", "cards", concept_weight=0) == {}
    position = manuals.snapshot.positions["fuel:1003"]
    first = rankers_of(manuals, {"kind": "cards"}).explain("cards", "savings", position).parts[0]
    assert (first.term, first.field) == ("concept: Capital", "text")


def test_a_case_sensitive_alias_counts_only_in_its_case(manuals):
    assert list(hits(manuals, "IS", "cards")) == ["fuel:1005"]
    assert hits(manuals, "is", "cards") == {}


def test_a_concepts_weight_is_bounded(tmp_path):
    collection = passages(tmp_path, ["capital " * 500, "other"], "concept,label,alias\nc,Capital,savings\n")
    assert hits(collection, "savings", "cards", **OFF | {"concept_weight": 0.75})["0"] < 0.75 * idf(1, 2) * 2.2


def test_semantic_cards_add_everyday_words_and_the_rest_keep_their_text(manuals):
    assert hits(manuals, "money in the bank", "cards") == {}
    assert list(hits(manuals, "money in the bank", "semantic-cards")) == ["fuel:1003"]
    assert list(hits(manuals, "driver", "semantic-cards")) == ["bus:2002"]
