import math

import pytest

from workbench.evaluation.analyse import analyse
from workbench.evaluation.decision import DecisionRule
from workbench.evaluation.scoring import Scorer
from workbench.evaluation.stages import STAGES
from workbench.ranking.arms import resolve_arms
from workbench.store.arms import Ranking
from workbench.store.packages import Gap, Omission, PackageRecord, Superseded
from workbench.store.questions import Judgment, Lead, Question
from workbench.store.store import PendingStore

TWO_ARMS = [{"name": "old", "kind": "length-aware"}, {"name": "new", "kind": "length-aware", "builds_on": "old"}]
TWELVE = [f"q{number}" for number in range(12)]
ANSWERS = [Judgment(key, "a", 2, "answers") for key in TWELVE]
SECOND, FIRST = dict.fromkeys(TWELVE, "ba"), dict.fromkeys(TWELVE, "ab")
FIRST_VERSION = STAGES | {"decision": 1}


@pytest.fixture
def analysed(snapshot_of, a_binding):
    """Analyses arms given as question to unit ids. A package holds its ranking, unless `packages` says otherwise."""
    snapshot = snapshot_of(PendingStore(), {"a": "1", "b": "22", "c": "£££", "d": "4"})

    def run(hits, judgments=ANSWERS, *, arms=TWO_ARMS, kinds=None, leads=(), packages=None, rule=None, **rest):
        rankings = [Ranking(arm, key, list(units), []) for arm, found in hits.items() for key, units in found.items()]
        records = [
            PackageRecord(arm, key, "insufficient", 100, 70, units, [], [], "")._replace(
                **(packages or {}).get((arm, key), {})
            )
            for arm, key, units, *_ in rankings
        ]
        keys = rest.pop("asked", next(iter(hits.values())))
        questions = [Question(key, "Same words", (kinds or {}).get(key, "")) for key in keys]
        return analyse(
            Scorer(questions, judgments, dict, leads, snapshot, rest.pop("candidates", 16)),
            arms=resolve_arms(arms[: len(hits)], lambda *_: "p.toml"),
            rankings=rankings,
            packages=records,
            rule=DecisionRule(**rule or {}),
            **{"bindings": [a_binding], "measures": ["nDCG@10"], "provisional": []} | rest,
        )

    return run


def test_the_denominator_is_the_questions_with_a_positive_judgment(analysed):
    judgments = [Judgment("found", "a", 1), Judgment("empty", "a", 1), Judgment("only-traps", "a", 0)]
    analysis, rows = analysed({"old": {"found": "ac", "empty": "", "only-traps": "a", "unjudged": ""}}, judgments)

    assert [row["nDCG@10"] for row in rows] == [1.0, 0.0, None, None]
    assert [row["candidate_bytes"] for row in rows] == [7, 0, 1, 0]
    assert analysis.arms[0].means == {"nDCG@10": 0.5, "Judged@10": 0.25}
    assert dict(analysis.arms[0].counts) == {"asked": 4, "scored": 2, "without_results": 2, "without_judgments": 2}


def test_a_withdrawn_question_leaves_and_one_never_ranked_scores_zero(analysed):
    analysis, rows = analysed({"old": {"q0": "a", "q1": "a"}}, asked=["q1", "q2"])
    assert [(row["question_id"], row["nDCG@10"]) for row in rows] == [("q1", 1.0), ("q2", 0.0)]
    assert analysis.means == {"old": {"nDCG@10": 0.5}}


def test_an_analysis_without_bindings_is_impossible(analysed):
    with pytest.raises(ValueError, match="must name the manifests"):
        analysed({"old": FIRST}, bindings=[])


def test_a_comparison_counts_and_names_the_questions_gained_and_lost(analysed):
    old, new = {"q0": "ba", "q1": "b", "q2": "a", "q3": "a"}, {"q0": "a", "q1": "a", "q2": "a", "q3": "bca"}
    arms = [TWO_ARMS[0], TWO_ARMS[1] | {"k1": 0.9}]
    (comparison,) = analysed({"old": old, "new": new}, arms=arms)[0].comparisons
    (change,) = comparison.differences

    assert change.difference == pytest.approx((1 - 1 / math.log2(3) + 1 - 0.5) / 4)
    assert (change.wins, change.ties, change.losses, change.judged) == (2, 1, 1, "Judged@10")
    assert (change.judged_share, change.parent_judged_share) == pytest.approx(((3 + 1 / 3) / 4, 2.5 / 4))
    assert (comparison.gained, comparison.lost) == (["q1", "q0"], ["q3"])
    assert [dict(setting) for setting in comparison.settings] == [{"setting": "k1", "parent": 1.2, "arm": 0.9}]


def test_holm_corrects_over_the_arms_of_one_measure(analysed):
    arms = [*TWO_ARMS, {"name": "same", "kind": "length-aware", "builds_on": "old"}]
    analysis, _ = analysed({"old": SECOND, "new": FIRST, "same": SECOND}, arms=arms, measures=["nDCG@10", "RR"])
    found = [[(change.p, change.p_corrected) for change in each.differences] for each in analysis.comparisons]
    assert found == [[(2 / 4096, 4 / 4096)] * 2, [(1.0, 1.0)] * 2]


@pytest.mark.parametrize(
    ("listed", "compared"), [(["R@5"], ["R@5", "nDCG@10"]), (["R@5", "NDCG@10"], ["R@5", "NDCG@10"])]
)
def test_the_deciding_measure_is_always_compared(analysed, listed, compared):
    analysis, _ = analysed({"old": SECOND, "new": FIRST}, measures=listed)
    assert (analysis.measures, analysis.decision("new").verdict) == (compared, "advances")


@pytest.mark.parametrize(
    ("old", "new", "rule", "verdict", "reason"),
    [
        (SECOND, FIRST, {}, "advances", "0.369 higher than that of old, which is unlikely to be chance"),
        (FIRST, SECOND, {}, "fails", "0.369 lower"),
        (FIRST, FIRST, {}, "undecided", "equals that of old"),
        (SECOND, SECOND | {"q0": "a"}, {}, "undecided", "could be chance"),
        (SECOND, FIRST, {"min_gain": 0.4}, "undecided", "a gain above 0.4"),
        (dict.fromkeys(TWELVE, "b"), FIRST, {"min_gain": 1}, "undecided", "a gain above 1"),
        (SECOND, FIRST, {"alpha": 2 / 4096}, "undecided", "could be chance"),
    ],
)
def test_the_verdict_follows_the_frozen_rule(analysed, old, new, rule, verdict, reason):
    reference, decision = analysed({"old": old, "new": new}, rule=rule)[0].decisions
    assert (reference.verdict, decision.verdict, decision.provisional) == ("reference", verdict, False)
    assert reason in decision.reasons[0]


@pytest.mark.parametrize(
    ("package", "reason"),
    [
        ({"gaps": [Gap("newer-version", "a")]}, "superseded authority"),
        ({"ambiguous": ["SDA"]}, "guesses the meaning"),
        ({"unit_ids": ["a"]}, "without saying so, for 1 question: q3"),
        ({"ambiguous": ["SDA"], "gaps": [Gap("ambiguous-term", "SDA")]}, None),
        ({"unit_ids": ["a"], "omissions": [Omission("b", "budget")]}, None),
        ({"unit_ids": ["a"], "superseded": [Superseded("b", "a", "newer")]}, None),
    ],
)
def test_a_broken_gate_fails_an_arm_that_gains(analysed, package, reason):
    decision = analysed({"old": SECOND, "new": FIRST}, packages={("new", "q3"): package})[0].decision("new")
    assert decision.verdict == ("fails" if reason else "advances")
    assert reason is None or reason in decision.reasons[1]


@pytest.mark.parametrize(
    ("regained", "allowed", "verdict"), [("", 0, "fails"), ("", 1, "advances"), ("c", 0, "advances")]
)
def test_qualifications_lost_are_net_against_the_parent(analysed, regained, allowed, verdict):
    judgments = [*ANSWERS, Judgment("q0", "c", 1, "requires"), Judgment("q1", "c", 1, "requires")]
    hits = {"old": SECOND | {"q0": "bac"}, "new": FIRST | {"q1": "ab" + regained}}
    analysis, _ = analysed(hits, judgments, rule={"max_qualifications_lost": allowed})
    assert analysis.decision("new").verdict == verdict


def test_leads_are_counted_among_the_candidates_and_decide_nothing(analysed):
    leads = [*(Lead(key, "lead", ["a", "b"]) for key in TWELVE), Lead("q0", "outside", [])]
    analysis, _ = analysed({"old": dict.fromkeys(TWELVE, "cda"), "new": FIRST}, [], leads=leads, candidates=2)
    assert [dict(arm.tallies["lead_overlap"]) for arm in analysis.arms] == [{"count": c, "of": 13} for c in (0, 12)]
    assert analysis.means["new"] == {"nDCG@10": None}
    assert analysis.decision("new").verdict == "undecided"


@pytest.mark.parametrize(("cards", "verdict"), [("ba", "advances"), ("bca", "undecided")])
def test_semantic_cards_wait_for_structural_ones_only_in_the_first_version(analysed, cards, verdict):
    arms = [
        {"name": "old", "kind": "length-aware"},
        {"name": "cards", "kind": "cards", "builds_on": "old"},
        {"name": "semantic", "kind": "semantic-cards", "builds_on": "cards"},
    ]
    hits = {"old": dict.fromkeys(TWELVE, "bca"), "cards": dict.fromkeys(TWELVE, cards), "semantic": FIRST}
    assert analysed(hits, arms=arms, stages=FIRST_VERSION)[0].decision("semantic").verdict == verdict
    assert analysed(hits, arms=arms)[0].decision("semantic").verdict == "advances"


def test_an_ablation_between_two_semantic_arms_gets_a_verdict(analysed):
    arms = [{"name": "old", "kind": "semantic-cards"}]
    arms += [{"name": "new", "kind": "semantic-cards", "builds_on": "old", "subject_weight": 0}]
    assert analysed({"old": FIRST, "new": SECOND}, arms=arms)[0].decision("new").verdict == "fails"


@pytest.mark.parametrize(
    ("kind", "new", "semantic_cards", "said"),
    [
        ({"kind": "cards", "k1": 0.5}, FIRST, False, True),
        ({"kind": "cards", "k1": 0.5}, SECOND, False, False),
        ({"kind": "cards", "k1": 0.5}, dict.fromkeys(TWELVE, "b"), False, False),
        ({"kind": "embedding", "model": "any/model"}, FIRST, False, False),
        ({"kind": "embedding", "model": "any/model"}, FIRST, True, True),
    ],
)
def test_cards_are_denied_credit_only_where_there_are_cards_and_a_gain(analysed, kind, new, semantic_cards, said):
    arms = [TWO_ARMS[0], {"name": "new", "builds_on": "old", **kind}]
    for stages, expected in ((STAGES, said), (FIRST_VERSION, True)):
        analysis, _ = analysed({"old": SECOND, "new": new}, arms=arms, semantic_cards=semantic_cards, stages=stages)
        assert ("credited to the cards" in analysis.decision("new").reasons[-1]) is expected


@pytest.mark.parametrize(("allowed", "verdict"), [(None, "advances"), (6, "advances"), (5, "fails")])
def test_the_verdict_names_the_qualifications_lost_and_a_gate_can_count_them(analysed, allowed, verdict):
    judgments = [*ANSWERS, *(Judgment(key, "c", 1, "requires") for key in TWELVE)]
    hits = {"old": SECOND | dict.fromkeys(TWELVE[:6], "bac"), "new": FIRST | dict.fromkeys(TWELVE[6:], "abc")}
    analysis, _ = analysed(
        hits, judgments, measures=["RR"], rule={"measure": "P@1", "max_qualifications_dropped": allowed}
    )
    assert analysis.comparison("new").qualifications_dropped == [(key, "c") for key in TWELVE[:6]]
    assert (analysis.decision("new").verdict, analysis.comparison("new").qualifications_lost) == (verdict, 0)
    assert analysis.decision("new").reasons[-1] == (
        "It loses 6 qualifications that old delivered, and gains 6 elsewhere. "
        "Lost: c for q0, c for q1, c for q2, c for q3, c for q4, c for q5."
    )


def test_qualifications_can_decide_as_a_share_of_all_that_there_are(analysed):
    # Seven of the twelve questions have qualifications, and q0 has two.
    judgments = [*ANSWERS, Judgment("q0", "d", 1, "requires"), *(Judgment(q, "c", 1, "requires") for q in TWELVE[:7])]
    hits = {"old": FIRST | {"q0": "acd"}, "new": dict.fromkeys(TWELVE, "acd")}
    analysis, rows = analysed(hits, judgments, rule={"measure": "qualifications_retained"})
    change = analysis.comparison("new").difference_in("qualifications_retained")

    assert [arm["qualifications_retained"] for arm in analysis.means.values()] == pytest.approx([2 / 8, 1])
    assert (change.difference, change.p, change.wins, change.ties) == pytest.approx((6 / 8, 2 / 2**6, 6, 1))
    assert analysis.decision("new").verdict == "advances"
    assert [row["qualifications_retained"] for row in rows[:12]] == [2, *[0] * 6, *[None] * 5]


def test_answers_decide_by_the_package_and_a_measure_that_applies_to_nothing_leaves_it_open(analysed):
    empty = {("new", key): {"unit_ids": ["b"], "omissions": [Omission("a", "budget")]} for key in TWELVE}
    analysis, _ = analysed({"old": SECOND, "new": FIRST}, packages=empty, rule={"measure": "answer_delivered"})
    assert (analysis.means["new"]["answer_delivered"], analysis.decision("new").verdict) == (0, "fails")
    decision = analysed({"old": SECOND, "new": FIRST}, rule={"measure": "qualifications_retained"})[0].decision("new")
    assert decision.reasons == ["No question has a judgment that qualifications_retained counts yet."]


def test_a_change_of_both_settings_and_cards_is_said_and_a_verdict_can_be_provisional(analysed):
    arms = [TWO_ARMS[0], {"name": "new", "kind": "cards", "builds_on": "old", "analyzer": "english"}]
    decision = analysed({"old": SECOND, "new": FIRST}, arms=arms, provisional=["it is a test"])[0].decision("new")
    assert (decision.verdict, decision.provisional) == ("advances", True)
    assert "a gain cannot be credited to the cards" in decision.reasons[-1]


def test_delivery_is_measured_on_the_package_and_not_on_the_ranking(analysed):
    judgments = [Judgment("q", "a", 2, "answers"), Judgment("q", "b", 0, "trap"), Judgment("q", "c", 1, "requires")]
    package = {"unit_ids": ["b", "c"], "required": 5, "required_delivered": 2}
    _, (row,) = analysed({"old": {"q": "ab"}}, judgments, packages={("old", "q"): package})
    expected = {"answer_delivered": 0, "qualifications_retained": 1, "traps_delivered": 1, "required_retained": 2}
    assert row.items() >= (expected | {"ambiguity_kept": None, "source_bytes": 70, "metadata_bytes": 30}).items()


def test_without_roles_the_highest_grade_answers(analysed):
    judgments = [Judgment(key, unit, grade) for key in "xy" for unit, grade in (("a", 3), ("b", 1))]
    _, rows = analysed({"old": {"x": "a", "y": "b"}}, judgments)
    assert [row["answer_delivered"] for row in rows] == [1, 0]


@pytest.mark.parametrize(
    ("kind", "units", "gaps", "passed"),
    [
        ("near-miss", "cab", [], 1),
        ("Near miss", "cba", [], 0),
        ("citation-only", "cb", [], 0),
        ("false-premise", "c", [], 1),
        ("historical-rate", "a", [Gap("undated-rate", items=["a"])], 0),
        ("historical-rate", "a", [], 1),
        ("unknown-topic", "", [Gap("unknown-words")], 1),
        ("missing-benefit", "a", [Gap("unknown-words")], 0),
        ("lay", "b", [], None),
    ],
)
def test_each_kind_of_control_passes_by_its_own_rule(analysed, kind, units, gaps, passed):
    judgments = [Judgment("q", "a", 2, "answers"), Judgment("q", "b", 0, "trap")]
    analysis, rows = analysed(
        {"old": {"q": units}}, judgments, kinds={"q": kind}, packages={("old", "q"): {"gaps": gaps}}
    )
    assert rows[0]["control_passed"] == passed
    assert [tally.count for tally in analysis.arms[0].controls.values()] == ([] if passed is None else [passed])
