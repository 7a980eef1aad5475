"""Thirty questions, each with a short passage that BM25 ranks first and a long one that the baseline does."""

import json
import math
import shutil

import numpy as np
import pytest
from python_calamine import CalamineWorkbook
from scipy import stats

import workbench
from tests.studies import edit, tiny_study
from tests.widgets.reading import press, saved_state, words
from workbench.errors import InputError
from workbench.judging.assessors import Assessor, Opinion
from workbench.judging.auditing import draw_sample
from workbench.runs.analyses import analyses_in
from workbench.runs.sealing import staged
from workbench.widgets import judge

ANN, BEN, BOT = Assessor("Ann"), Assessor("Ben"), Assessor("bot", "model")
COUNT = 30
JUDGMENTS = '[judgments]\npath = "../data/judgments.csv"\nlabelled_by = "model"\n'


def a_run(root, judgments="", more=""):
    passages = {f"a{n}": f"topic{n} " + "and other words " * 20 for n in range(COUNT)}
    passages |= {f"b{n}": f"topic{n} here" for n in range(COUNT)}
    questions = "question_id,text,document\n" + "".join(f"q{n},topic{n},d{n // 3}\n" for n in range(COUNT))
    protocol = tiny_study(root, passages, questions, "question_id,unit_id,grade,labelled_by\n" + judgments)
    edit(protocol, '"nDCG@10", "R@16"]', '"P@1", "nDCG@10", "SpanR@64"]')
    edit(protocol, JUDGMENTS, f'{JUDGMENTS * bool(judgments)}[decision]\nmeasure = "P@1"\n{more}')
    workbench.freeze(protocol)
    return workbench.run(protocol, notebook=False)


def people_say(pair):
    """The short passage answers, except that every fifth question has no answer."""
    return 2 * (pair[1][0] == "b" and int(pair[0][1:]) % 5 > 0)


def model_says(pair):
    """It also takes the long passage for an answer to two questions in three."""
    return people_say(pair) or 2 * (pair[1][0] == "a" and int(pair[0][1:]) % 3 > 0)


def label(pool, assessor, says):
    pool.refresh()
    pool.label_all(assessor, {pair: Opinion(says(pair)) for pair in pool.pairs_for(assessor)})


def labelled_pool(run):
    label(pool := workbench.make_pool(run).judging, BOT, model_says)
    return pool


def finish(pool, size):
    ids = workbench.audit_pool(size, pool=pool).to_json()["question_ids"]
    label(pool, ANN, people_say)
    return ids, workbench.estimate_pool(pool)


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    return labelled_pool(a_run(tmp_path_factory.mktemp("audit"))).store.root.parent


@pytest.fixture
def pool(origin, tmp_path):
    return workbench.open_pool(study=shutil.copytree(origin, tmp_path / "study"))


def said(result):
    return " ".join(repr(result).split())


def gain(says, key):
    return (says((key, f"b{key[1:]}")) > 0) - (says((key, f"a{key[1:]}")) > 0)


def test_the_estimate_counts_every_question_and_agrees_with_ppi_python(pool):
    from ppi_py import ppi_mean_pointestimate

    ids, estimate = finish(pool, 20)
    found = estimate.to_json()
    rest = [key for key in pool.questions if key not in ids]
    people, model, others = (
        np.array([gain(says, key) for key in keys], float)
        for says, keys in ((people_say, ids), (model_says, ids), (model_says, rest))
    )
    first = found["comparisons"][0]
    assert (first["arm"], first["against"], first["measure"]) == ("bm25", "baseline", "P@1")
    assert first["model_only"]["difference"] == pytest.approx((24 - 20) / COUNT)
    assert first["weight"] > 0
    assert first["corrected"]["difference"] == pytest.approx(ppi_mean_pointestimate(people, model, others)[0])
    reach = stats.t.ppf(0.975, 19) * math.hypot(stats.sem(people), 1 / 20)
    assert list(first["people_only"].values()) == pytest.approx(people.mean() + np.array([0, -reach, reach]), abs=1e-4)
    wrong = sum(int(key[1:]) % 3 > 0 for key in ids)
    assert [found["agreement"][key] for key in ("pairs", "same_grade")] == [40, 40 - wrong]
    assert found["agreement"]["relevant_to_model_only"] == wrong
    assert found["decisions"][1]["verdict"] == "advances"
    assert found["provisional"] == ["the questions are not held out"]


def test_an_estimate_is_sealed_once_and_verifies_bundles_recomputes_and_exports(pool, tmp_path):
    workbench.audit_pool(12, pool=pool)
    label(pool, ANN, people_say)
    pair = pool.pairs_for(ANN)[0]
    pool.label(ANN, pair, people_say(pair), note="A remark that stays in the study.")
    estimate = workbench.estimate_pool(pool)
    study = estimate.study
    assert workbench.estimate_pool(pool).folder == estimate.folder
    assert workbench.verify(estimate.analysis_id, study=study).ok
    for without_text in (False, True):
        zipped = workbench.bundle(estimate, tmp_path / "audit.zip", without_text=without_text).path
        again = workbench.recompute(zipped, expect=estimate.seal_digest)
        assert again.ok and again.agrees("tests") and again.agrees("decision"), again
    workbench.export(estimate.analysis_id, "brief", tmp_path / "brief.html", study=study)
    brief = (tmp_path / "brief.html").read_text("utf-8")
    assert all(part in brief for part in ("model only", "people only", "corrected", "kappa", "Ann", "bot"))
    assert not any(b"A remark" in path.read_bytes() for path in estimate.folder.glob("data/*"))
    assert analyses_in(study) == [] and "audited" in repr(workbench.status(study=study))


@pytest.mark.parametrize(
    ("old", "new", "stage"),
    [('"advances"', '"fails"', "decision"), ('"weight":0.', '"weight":0.0', "tests"), (":40,", ":41,", "measures")],
)
def test_a_figure_that_was_changed_before_sealing_fails_both_checks(pool, old, new, stage):
    _, estimate = finish(pool, 20)
    seal = estimate.seal
    with staged(estimate.study) as staging:
        staging.write("labels.jsonl", estimate.read("labels.jsonl"))
        staging.write("estimate.json", estimate.read("estimate.json").replace(old.encode(), new.encode()))
        folder = staging.seal(
            estimate.folder.parent, kind="audit", name=seal.name, started_at=seal.started_at, inputs=seal.inputs
        )
    assert "its figures are not those" in workbench.verify(folder).why_failed()
    assert [each.stage for each in workbench.recompute(folder).review.differing] == [stage]


def test_people_get_just_the_audit_and_learn_nothing_of_the_model(pool, tmp_path):
    ids = workbench.audit_pool(5, pool=pool).to_json()["question_ids"]
    workbench.close_pool(pool)
    assert pool.next_pair(ANN)[0] in ids and pool.progress(ANN).left == 10 and pool.progress(BOT).graded == 60
    for for_model, rows in ((False, 10), (True, 60)):
        [sheet] = workbench.export_pool(tmp_path / f"{rows}.xlsx", for_model=for_model, pool=pool).files
        assert CalamineWorkbook.from_path(sheet).get_sheet_by_index(0).height == rows + 1
    pool.label(ANN, pool.next_pair(ANN), 1)
    status = workbench.pool_status(pool).to_json()
    assert status["agreement"] == status["differences"] == [] and not set(status["unanswered"]) & set(ids)

    label(pool, ANN, lambda pair: 1)
    closed = workbench.close_pool(pool).to_json()
    assert (closed["closed"], closed["differences"], closed["agreement"][0]["pairs"]) == (10, [], 10)


def test_an_unfinished_audit_is_refused(pool):
    with pytest.raises(InputError, match="no audit"):
        workbench.estimate_pool(pool)
    workbench.audit_pool(3, pool=pool)
    with pytest.raises(InputError, match="People have yet to grade 6 pairs"):
        workbench.estimate_pool(pool)
    label(pool, ANN, people_say)
    pool.label(ANN, pair := pool.pairs_for(ANN)[0], None)
    with pytest.raises(InputError, match="yet to grade 1 pair"):
        workbench.estimate_pool(pool)
    pool.label(ANN, pair, 0)
    pool.label(BEN, pair, 1)
    with pytest.raises(InputError, match="People differ on 1 pair"):
        workbench.estimate_pool(pool)
    assert workbench.pool_status(pool).to_json()["differences"][0]["labels"] == ["Ann: 0", "Ben: 1"]
    pool.settle(BEN, pair, 1)
    withdrawn = pool.undo(BOT)
    with pytest.raises(InputError, match="No model has labelled the whole pool: 1 pair"):
        workbench.estimate_pool(pool)
    pool.label(BOT, (withdrawn.question_id, withdrawn.unit_id), None)
    assert "The model was not sure of 1 pair" in said(workbench.estimate_pool(pool))


def test_a_sample_is_drawn_once_and_before_anyone_judges(pool):
    pool.label(ANN, pool.pairs[0], 1)
    with pytest.raises(InputError, match="already judged 1 question"):
        workbench.audit_pool(5, pool=pool)
    pool.undo(ANN)
    first = workbench.audit_pool(5, seed=7, pool=pool).audit
    assert workbench.audit_pool(5, pool=pool).audit == first
    for size, seed, refusal in ((4, 7, "made smaller"), (6, 8, "drawn again"), (1, 7, "from 2"), (31, 7, "the 30")):
        with pytest.raises(InputError, match=refusal):
            workbench.audit_pool(size, seed=seed, pool=pool)
    assert workbench.audit_pool(8, pool=pool).audit.question_ids[:5] == first.question_ids


def test_every_question_is_as_likely_to_be_drawn():
    keys = [f"q{n}" for n in range(10)]
    drawn = [key for seed in range(1000) for key in draw_sample(keys, {}, 3, seed)]
    assert stats.chisquare([drawn.count(key) for key in keys]).pvalue > 0.01


def test_it_says_when_an_audit_was_enlarged_or_relabelled_after_its_result(pool):
    workbench.audit_pool(4, pool=pool)
    _, first = finish(pool, 6)
    assert not first.to_json()["enlarged_after_result"] and "enlarged" not in said(first)
    shutil.rmtree(first.folder)
    _, second = finish(pool, 10)
    assert second.to_json()["seen_at"] == [6]
    assert "enlarged after its result was seen, at 6 questions" in second.read("brief.html").decode()
    assert "Labels were changed" not in said(second)
    pool.label(ANN, pool.pairs_for(ANN)[0], 1)
    assert "Labels were changed" in said(workbench.estimate_pool(pool))


def test_an_undecided_audit_says_what_it_could_have_shown_and_what_each_arm_is(pool):
    ids = workbench.audit_pool(9, pool=pool).to_json()["question_ids"]
    label(pool, ANN, lambda pair: 2 * (pair[1][0] == "ab"[pair[0] in ids[:6]]))
    estimate = workbench.estimate_pool(pool)
    figures = estimate.estimate.figures
    found = next(each.corrected for each in figures.comparisons if each.measure == "P@1")
    error = (found.high - found.low) / 2 / stats.t.ppf(0.975, 8)
    gain = error * (stats.t.ppf(0.975, 8) + stats.t.ppf(0.8, 8))
    assert figures.decisions[1].verdict == "undecided"
    for shown in (said(estimate), brief := estimate.read("brief.html").decode()):
        assert f"4 times in 5, is about {gain:.2f}." in shown and "more audited questions would show it" in shown
    assert "BM25 keyword search" in brief
    assert "How sure" not in said(finish(pool, COUNT)[1])


def test_a_unit_that_an_auditor_adds_counts_for_the_people_alone(pool):
    ids, before = finish(pool, 10)
    key = next(key for key in ids if gain(people_say, key))
    workbench.add_to_pool(ANN, key, 2, unit_id=f"a{(int(key[1:]) + 1) % COUNT}", pool=pool)
    after = workbench.estimate_pool(pool)
    was, now = (each.estimate.figures.comparisons[1] for each in (before, after))
    assert now.model_only == was.model_only and now.people_only.difference < was.people_only.difference
    assert workbench.recompute(after).ok


def test_whole_groups_are_drawn_and_widen_the_interval(tmp_path):
    ids, estimate = finish(labelled_pool(a_run(tmp_path, more='group_by = "document"\n')), 10)
    assert len(ids) == 12 and len({int(key[1:]) // 3 for key in ids}) == 4
    means = np.array([gain(people_say, key) for key in ids]).reshape(4, 3).mean(1)
    found = estimate.estimate.figures.comparisons[0].people_only
    reach = stats.t.ppf(0.975, 3) * math.hypot(stats.sem(means), 1 / 12)
    assert found.high - found.difference == pytest.approx(reach, abs=1e-4)
    assert '4 whole groups by "document"' in said(estimate) and workbench.recompute(estimate).ok


def test_people_also_check_a_models_earlier_labels_but_not_those_of_people(tmp_path):
    judgments = "".join(f"q{n},b{n},2,{'people' if n % 2 else 'model'}\n" for n in range(COUNT))
    pool = labelled_pool(a_run(tmp_path, judgments))
    ids, estimate = finish(pool, 20)
    assert {key for key, unit in pool.pairs_for(ANN) if unit[0] == "b"} == {key for key in ids if int(key[1:]) % 2 == 0}
    first = estimate.estimate.figures.comparisons[0]
    assert first.model_only.difference == pytest.approx((30 - 20) / COUNT)
    assert first.people_only.difference == pytest.approx(sum(int(key[1:]) % 10 > 0 for key in ids) / 20)
    assert workbench.recompute(estimate).ok


def test_an_audit_of_every_question_gives_the_peoples_figure(pool):
    _, estimate = finish(pool, COUNT)
    first = estimate.estimate.figures.comparisons[0]
    assert first.corrected == first.people_only and first.corrected.difference == pytest.approx(24 / COUNT)
    assert workbench.recompute(estimate).ok


def test_the_widget_draws_an_audit_and_writes_its_brief(pool):
    widget = judge(pool, assessor="Ann")
    press(widget, "Estimate from the audit")
    assert "has no audit yet" in words(widget.message)
    widget.audit.size.value = "3"
    press(widget, "Draw the audit")
    assert not pool.audited
    press(widget, "Draw it")
    assert "Left: 6" in words(widget.progress)
    while widget.pair:
        widget.grade(people_say(widget.pair))
    press(widget, "Estimate from the audit")
    press(widget, "Estimate")
    [brief] = widget.study.root.glob("brief-*.html")
    assert "3 of them were drawn at random" in brief.read_text("utf-8")
    assert not any(word in saved_state(widget) for word in ("bm25", "bot:"))


def test_the_labels_file_has_both_sides(pool):
    ids, estimate = finish(pool, 2)
    lines = list(map(json.loads, estimate.read("labels.jsonl").splitlines()))
    pairs = [(line["question_id"], line["unit_id"]) for line in lines]
    assert [line["model"] for line in lines] == list(map(model_says, pairs)) and len(lines) == 2 * COUNT
    assert [line["people"] for line in lines] == [people_say(pair) if pair[0] in ids else None for pair in pairs]
