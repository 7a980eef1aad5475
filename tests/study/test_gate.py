import pytest

import workbench
from tests.studies import PROTOCOL, edit, files_of, tiny_study

COUNT = 40
ARM = '[[arms]]\nname = "production"\nkind = "python"\ncall = "../systems/search.py:search"\n'
#: Question n asks for "word n", which passage n has. The search gets the first `BROKEN` wrong.
SEARCH = """
BROKEN, OTHER = 0, "spare"

def search(text):
    number = text.split()[-1]
    return [OTHER] if int(number) < BROKEN else [f"p{number}", OTHER]
"""


def study_in(root):
    passages = {f"p{n}": f"word {n}" for n in range(COUNT)} | {"spare": "nothing", "extra": "nothing else"}
    questions = "question_id,text\n" + "".join(f"q{n},word {n}\n" for n in range(COUNT))
    judgments = "question_id,unit_id,grade\n" + "".join(f"q{n},p{n},1\n" for n in range(COUNT))
    path = tiny_study(root, passages, questions, judgments, PROTOCOL + ARM)
    (root / "systems").mkdir()
    (root / "systems/search.py").write_text(SEARCH)
    return path.rename(path.with_name("search.toml"))


def run_after(path, file="systems/search.py", old="", new=""):
    edit(path.parents[1] / file, old, new)
    workbench.freeze(path, reason="A change")
    return workbench.run(path, notebook=False)


@pytest.fixture
def path(tmp_path):
    return study_in(tmp_path)


def test_a_small_loss_passes_a_wide_margin_and_has_too_little_evidence_for_a_narrow_one(path, tmp_path):
    first, second = run_after(path), run_after(path, old="= 0,", new="= 1,")
    before = files_of(tmp_path)
    wide, narrow, none = (
        workbench.gate(second, arm="production", baseline=first.run_id, max_loss=x) for x in (0.12, 0.05, 0)
    )
    # With the imagined question, 2 of 41 lose 1: the mean is -0.0488, its error 0.0341, and t for 40 degrees 2.0211.
    assert wide.to_json()["lower_bound"] == pytest.approx(-0.0488 - 2.0211 * 0.0341, abs=2e-4)
    assert [one.outcome for one in (wide, narrow, none)] == ["no worse", "too little evidence", "worse"]
    assert [one.to_json()["passed"] for one in (wide, narrow, none)] == [True, False, False]
    assert narrow.why_failed().startswith("There is too little evidence") and "0.118" in narrow.why_failed()
    assert wide.to_json()["worse"] == [{"question_id": "q0", "text": "word 0", "before": 1, "after": 0}]
    assert not narrow.to_frame()["ok"].any()
    assert files_of(tmp_path) == before


def test_the_baseline_may_be_a_runs_folder_in_another_study(tmp_path):
    first, second = (run_after(study_in(tmp_path / name)) for name in ("main", "branch"))
    assert workbench.gate(second, arm="production", baseline=str(first.folder), max_loss=0).outcome == "identical"


def test_equal_scores_from_other_hits_are_not_an_identical_ranking(path):
    first, second = run_after(path), run_after(path, old='"spare"', new='"extra"')
    assert workbench.gate(second, arm="production", baseline=first, max_loss=0.01).outcome == "too little evidence"
    assert workbench.gate(second, arm="production", baseline=first, max_loss=0, measure="P@1").outcome == "identical"


def test_both_are_scored_under_the_newer_judgments_and_a_reworded_question_is_left_out(path, tmp_path):
    workbench.bundle(run_after(path), tmp_path / "old.zip", without_text=True)
    edit(tmp_path / "data/judgments.csv", "q5,p5,1", "q5,p5,1\nq5,extra,1")
    second = run_after(path, "data/questions.csv", "q3,word 3", "q3,not word 4")
    found = workbench.gate(second, arm="production", baseline=tmp_path / "old.zip", max_loss=0)
    assert (found.outcome, found.questions) == ("identical", COUNT - 1)
    assert '1 question. The first: "q3"' in found.notices[0]


def test_a_question_that_was_dropped_since_the_baseline_is_named(path, tmp_path):
    first = run_after(path)
    edit(tmp_path / "data/judgments.csv", "q5,p5,1", "q5,p5,0")
    second = run_after(path, "data/questions.csv", "q3,word 3\n", "")
    found = workbench.gate(second, arm="production", baseline=first, max_loss=0)
    assert found.questions == COUNT - 2
    assert 'In the baseline, but no longer asked or scored: 2 questions. The first: "q3".' in found.notices


def test_the_newest_run_does_not_pass_for_a_change_that_was_not_run(path, tmp_path):
    first = run_after(path)
    stated = {"arm": "production", "baseline": first, "max_loss": 0.1, "study": tmp_path}
    assert workbench.gate(**stated).passed
    edit(tmp_path / "systems/search.py", "= 0,", "= 20,")
    with pytest.raises(workbench.InputError, match=r"out of date: search\.py .* has changed"):
        workbench.gate(**stated)
    workbench.freeze(path, reason="A change")
    with pytest.raises(workbench.InputError, match="out of date: a later version"):
        workbench.gate(**stated)
    assert workbench.gate(first, **stated).passed
    workbench.run(path, notebook=False)
    assert workbench.gate(**stated).outcome == "worse"


def test_within_a_run_the_other_arm_is_the_parent_or_a_named_one(path):
    run = run_after(path, old="= 0,", new="= 20,")
    assert workbench.gate(run, arm="bm25", max_loss=0.1).against == "baseline"
    assert workbench.gate(run, arm="bm25", against="production", max_loss=0).passed
    assert len(workbench.gate(run, arm="production", against="bm25", max_loss=0.1).worse) == 20


@pytest.mark.parametrize(
    ("stated", "message"),
    [
        ({"arm": "baseline"}, "builds on no other"),
        ({"arm": "stemmed", "against": "stemmed"}, "compared with itself"),
        ({"arm": "nothing"}, 'no arm "nothing"'),
        ({"arm": "stemmed", "max_loss": -0.05}, "cannot be negative"),
        ({"arm": "stemmed", "max_loss": float("nan")}, "cannot be negative"),
        ({"arm": "stemmed", "max_loss": 5}, "would allow any loss"),
        ({"arm": "stemmed", "measure": "R@5000"}, "not deep enough"),
        ({"arm": "stemmed", "measure": "SpanR@999999"}, "not deep enough"),
    ],
)
def test_what_cannot_be_tested_is_refused(sealed_sample, stated, message):
    with pytest.raises(workbench.InputError, match=message):
        workbench.gate(sealed_sample, **{"max_loss": 0.05} | stated)


def test_a_changed_run_does_not_pass(sample_run):
    edit(sample_run.folder / "data/brief.html", "</h1>", "!</h1>")
    with pytest.raises(workbench.CheckError, match="only intact runs"):
        workbench.gate(sample_run, arm="stemmed", max_loss=1)
