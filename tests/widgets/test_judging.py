import re

import pandas as pd
from python_calamine import CalamineWorkbook

import workbench
from tests.widgets.reading import saved_state, words
from workbench.judging.assessing import Assessor
from workbench.widgets import judge


def pool_of(run):
    return workbench.make_pool(run, depth=2, questions=["q01", "q02"], rejudge=True)


def test_keys_label_and_undo_and_the_saved_state_is_blind(sample_run):
    widget = judge(pool_of(sample_run), assessor="Ann")
    widget.note.value = "a private note"
    assert "a private note" not in saved_state(widget)
    widget.shortcuts.enter("a2n0u")
    stored = workbench.open_pool(study=sample_run.study)
    labels = [stored.label_by(Assessor("Ann"), pair) for pair in stored.pairs[:3]]
    assert [one and (one.grade, one.role) for one in labels] == [(2, "answers"), (None, ""), None]
    assert labels[0].note == "a private note"
    assert not any(word in saved_state(widget) for word in ("stemmed", "length-aware", "baseline", "a private note"))


def test_a_difference_is_settled_and_closed_and_the_sheet_goes_out_and_back(sample_run):
    widget = judge(pool_of(sample_run), assessor="Ann")
    widget.note.value = "plainly"
    widget.grade(2)
    widget.name.value = "Ben"
    widget.grade(0)
    assert "Ann" not in saved_state(widget)
    widget.mode.value = "Settle differences"
    assert words(widget.others) == "Ann: 2 (plainly) Ben: 0"
    assert "plainly" not in saved_state(widget) + widget.static_html()
    widget.grade(1)
    widget.close_batch()
    assert "Closed 1 pair" in words(widget.overview)
    widget.write_sheet()
    (sheet,) = sample_run.study.root.glob("pool-*.xlsx")
    rows = CalamineWorkbook.from_path(sheet).get_sheet_by_index(0).to_python()
    filled = pd.DataFrame(rows[1:], columns=rows[0]).head(2).assign(grade=1)
    filled.to_csv(sheet.with_name("filled.csv"), index=False)
    widget.name.value, widget.sheet.value = "Cy", "filled.csv"
    widget.by_model.value = True
    widget.read_sheet()
    assert Assessor("Cy", "model") in widget.judging.assessors
    assert "Saved 2 labels" in words(widget.overview)
    assert judge(widget.judging, assessor="Cy").by_model.value


def test_undo_gives_back_the_role_and_the_note(sample_run):
    widget = judge(pool_of(sample_run), assessor="Ann")
    widget.note.value = "see the exception"
    widget.shortcuts.enter("h1u")
    assert (widget.pair, widget.role.value, widget.note.value) == (
        widget.judging.pairs[0],
        "helps",
        "see the exception",
    )


def test_units_marked_not_sure_come_round_until_they_are_graded(sample_run):
    widget = judge(pool_of(sample_run), assessor="Ann")
    for grade in (None, 0, None):
        widget.grade(grade)
    first, _, third = widget.judging.pairs[:3]
    widget.mode.value = "Revisit not sure"
    seen = []
    for grade in (None, 1, 1):
        seen.append(widget.pair)
        widget.grade(grade)
    assert seen == [first, third, first]
    assert widget.pair is None


def test_a_brief_is_written_without_naming_an_arm_in_the_widget(sample_run):
    widget = judge(pool_of(sample_run), assessor="Ann")
    widget.grade(1)
    widget.guarded(widget.write_brief)()
    assert "Close the batch first" in words(widget.message)
    widget.close_batch()
    widget.write_brief()
    (brief,) = sample_run.study.root.glob("brief-*.html")
    assert "stemmed" in brief.read_text()
    assert "stemmed" not in saved_state(widget) + widget.overview.value
    assert workbench.explore(
        re.search('run = "(.+?)"', words(widget.overview))[1], study=widget.study
    ).findings.reanalysis_id
