"""How sure a verdict is: figures by hand, the second implementation, and seeded simulations."""

import math

import numpy as np
import pytest
from scipy import stats

import workbench
from tests.recomputation.forgery import forge
from tests.studies import PROTOCOL, tiny_study
from workbench.display import to_text
from workbench.evaluation.comparison import Change, shown_no_worse
from workbench.evaluation.decision import DecisionRule
from workbench.evaluation.precision import Estimate, cautious_interval
from workbench.evaluation.scoring import Measured
from workbench.evaluation.statistics import permutation_p, quantise

ARMS = """
[[arms]]
name = "old"
kind = "external"
path = "../old.run"

[[arms]]
name = "new"
kind = "external"
builds_on = "old"
path = "../new.run"
"""


def run_of(root, old, new, decision='measure = "P@1"', judged="a1 b0"):
    """`old` and `new` have a word for each question, of the units that it ranks. Three questions share a document."""
    keys = [f"q{number}" for number in range(len(old.split()))]
    questions = "question_id,text,Document\n" + "".join(f"{key},about {key},d{n // 3}\n" for n, key in enumerate(keys))
    grades = "".join(f"{key},{unit},{grade}\n" for key in keys for unit, grade in judged.split())
    protocol = f"{PROTOCOL.partition('[[arms]]')[0]}{ARMS}[decision]\n{decision}\n"
    path = tiny_study(root, {unit: unit * 10 for unit in "abxyz"}, questions, "qid,unit,grade\n" + grades, protocol)
    for name, rankings in (("old", old), ("new", new)):
        hits = [(key, *hit) for key, units in zip(keys, rankings.split(), strict=True) for hit in enumerate(units, 1)]
        (root / f"{name}.run").write_text("".join(f"{k} Q0 {unit} {rank} {-rank} {name}\n" for k, rank, unit in hits))
    workbench.freeze(path)
    run = workbench.run(path, notebook=False)
    assert workbench.recompute(run).ok
    return run


def certainty_of(run):
    return run.record.analysis.comparison("new").certainty


def test_an_undecided_verdict_says_what_gain_would_show_and_how_many_questions_it_needs(tmp_path):
    run = run_of(tmp_path, "b " * 6 + "a " * 14, "a " * 6 + "b " * 3 + "a " * 11)
    spread = np.std([1] * 6 + [-1] * 3 + [0] * 11, ddof=1)

    def detectable(count):
        return (stats.t.ppf(0.975, count - 1) + stats.t.ppf(0.8, count - 1)) * spread / math.sqrt(count)

    found = certainty_of(run)
    assert found.detectable_gain == pytest.approx(detectable(20), abs=1e-4)
    assert detectable(20 + found.more_questions) < 0.15 < detectable(19 + found.more_questions)
    for shown in (" ".join(to_text(run, width=400).split()), run.read("brief.html").decode()):
        assert "4 times in 5, is 0.443" in shown and "about 140 more questions would show it" in shown


def test_five_questions_could_have_shown_nothing(tmp_path):
    run = run_of(tmp_path, "b " * 5, "a " * 5)
    assert (certainty_of(run).detectable_gain, certainty_of(run).more_questions) == (None, 1)
    assert "could not have shown a gain of any size" in run.read("brief.html").decode()


def test_a_gain_that_rests_on_unjudged_units_does_not_survive_and_a_pool_holds_just_those(tmp_path):
    run = run_of(tmp_path, "xaz " * 8 + "yaz " * 2, "axz " * 8 + "yaz " * 2)
    found = certainty_of(run)
    assert (run.record.analysis.decision("new").verdict, found.unjudged) == ("advances", 8)
    assert dict(found.judged_only) == dict(found.favouring_parent) == {"difference": 0, "verdict": "undecided"}
    assert dict(found.favouring_arm) == {"difference": 0.8, "verdict": "advances"}
    assert "On judged units alone it would be undecided (0)" in run.read("brief.html").decode()
    pool = workbench.make_pool(run, decisive=True).judging.pool
    assert {one.question_id: one.unit_ids for one in pool.questions} == {f"q{n}": ["x"] for n in range(8)}


def test_no_pool_is_drawn_where_the_unjudged_units_could_change_no_verdict(tmp_path):
    run = run_of(tmp_path, "b " * 9 + "x", "a " * 10)
    assert "between +0.900 and +1.000, without changing the verdict" in run.read("brief.html").decode()
    with pytest.raises(workbench.InputError, match="No unjudged unit could change a verdict"):
        workbench.make_pool(run, decisive=True)


@pytest.mark.parametrize(("measure", "unjudged"), [("nDCG@2", 2), ("R@2", 0), ("SpanR@10", 2), ("answer_delivered", 0)])
def test_a_swap_matters_only_where_the_measure_heeds_it(tmp_path, measure, unjudged):
    assert certainty_of(run_of(tmp_path, "xya a", "yxa a", f'measure = "{measure}"')).unjudged == unjudged


def test_near_twins_in_a_group_count_as_one(tmp_path):
    run = run_of(tmp_path, "b " * 9 + "a " * 3, "a " * 12, 'measure = "P@1"\ngroup_by = "document"')
    analysis = run.record.analysis
    change = analysis.comparison("new").difference_in("P@1")
    # Three of four groups gain 1. Ungrouped, nine wins would give p = 2 / 2^9.
    assert (change.p, analysis.decision("new").verdict, analysis.grouping.groups) == (2 / 2**3, "undecided", 4)
    # With an imagined loss the mean is 8/13. Leaving out each group in turn gives 5/10, 8/10, 9/12.
    error = math.sqrt(4 / 5 * sum((mean - 8 / 13) ** 2 for mean in (0.5, 0.5, 0.5, 0.8, 0.75)))
    assert change.low == pytest.approx(8 / 13 - 2.7764 * error)
    assert "rest on 4 independent groups" in run.read("brief.html").decode()
    workbench.export(run, "latex", tmp_path / "t.tex")
    latex = (tmp_path / "t.tex").read_text()
    assert "rest on 4 independent groups" in latex and "jackknife intervals" in latex and "bootstrap" not in latex


def test_an_unknown_column_cannot_group(tmp_path):
    with pytest.raises(workbench.InputError, match=r'no filled column "Documnet"\. Did you mean "Document"'):
        run_of(tmp_path, "a b", "b a", 'group_by = "Documnet"')


def test_recomputing_catches_a_forged_certainty(tmp_path):
    def reassure(lines):
        lines[0]["analysis"]["comparisons"][0]["certainty"]["favouring_parent"]["verdict"] = "advances"

    forged = forge(run_of(tmp_path, "xa " * 8, "ax " * 8), "run.json", reassure)
    assert [each.stage for each in workbench.recompute(forged, study=tmp_path).review.differing] == ["decision"]


def test_the_sample_with_its_several_comparisons_recomputes(sample_run):
    assert all(each.certainty for each in sample_run.record.analysis.comparisons)
    assert workbench.recompute(sample_run).agrees("decision")


def test_the_stated_number_of_questions_gives_the_stated_power():
    random = np.random.default_rng(0)
    seen = np.repeat([0.6, 0.3, 0, -0.3, -0.6], [8, 10, 20, 7, 5])
    count = len(seen) + Estimate.of(seen, np.arange(len(seen))).more_questions(0.05)
    p_values = permutation_p(quantise(random.choice(seen, (count, 1000))), 1999, 0)
    assert 0.75 <= np.mean(np.array(p_values) < 0.05) <= 0.85


@pytest.mark.parametrize(("count", "size"), [(30, 1), (60, 1), (100, 1), (100, 0.3), (300, 1)])
def test_the_gate_seldom_passes_a_loss_at_its_margin_even_where_it_is_rare_and_large(count, size):
    losses = (np.random.default_rng(0).random((1000, count)) < 0.05 / size) * size
    trials = [Measured(range(count), {"new": 1 - lost, "old": np.ones(count)}) for lost in losses]
    changes = {number: Change.of(trial, "new", "old") for number, trial in enumerate(trials)}
    assert np.mean(list(shown_no_worse(changes, 0.05, DecisionRule()).values())) <= 0.06


@pytest.mark.parametrize(("wins", "passes"), [(5, False), (6, True)])
def test_a_significant_gain_passes_the_gate_without_any_margin(wins, passes):
    change = Change.of(Measured(range(20), {"new": [1] * 20, "old": [0.9] * wins + [1] * (20 - wins)}), "new", "old")
    assert change.cautious_interval[0] < 0
    assert shown_no_worse({"new": change}, 0, DecisionRule(permutations=99_999)) == {"new": passes}


@pytest.mark.parametrize("groups", [7, 30])
def test_grouped_intervals_cover_the_truth(groups):
    random, covered = np.random.default_rng(0), 0
    for _ in range(1000):
        numbers = np.repeat(np.arange(groups), random.integers(1, 20, groups))
        differences = random.normal(0.1, 0.2, groups)[numbers] + random.normal(0, 0.1, len(numbers))
        low, high = cautious_interval(differences, numbers, 1)
        covered += low <= 0.1 <= high
    assert covered >= 930
