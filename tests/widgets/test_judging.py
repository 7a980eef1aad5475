import re

import pandas as pd
from python_calamine import CalamineWorkbook

import workbench
from tests.studies import edit
from tests.widgets.reading import parsed, saved_state, words
from workbench.judging.assessing import Assessor
from workbench.widgets import judge, lineage, review_panel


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


def test_the_panel_leads_to_a_correction_which_only_the_corrected_view_shows(sample_run):
    panel = review_panel(sample_run, author="Ann")
    panel.text.value = "This is wrong: unit ism-chapter-12:12062 does not help with q01."
    panel.comment()
    panel.label.value = "refutation"
    panel.confirm()
    panel.emit()
    assert "It opened the debate" in words(panel.thread)
    assert "This is wrong" in words(panel.thread)
    assert "This is wrong" not in saved_state(panel) + panel.static_html()
    assert "Facts for the Expert" in parsed(panel.thread).find(".//details").text_content()
    for turn in ("It stands.", "It does not.", "The unit is about something else."):
        panel.text.value = turn
        panel.speak()
    root = sample_run.study.root
    edit(root / "data/sample/judgments.csv", "q01,ism-chapter-12:12062,1,helps", "q01,ism-chapter-12:12062,0,")
    workbench.freeze(root / "protocols/sample.toml", reason="It does not help.")
    panel.reanalyse()
    panel.verdict.value, panel.text.value = "corrected", "Regraded."
    panel.close()
    assert "Closed as corrected" in words(panel.thread)
    widget = lineage(sample_run)
    assert "12062" in words(widget.delta)
    assert "1 correction moved" in words(widget.measures)
    widget.view.value = "as-recorded"
    assert "No occurrence differs" in words(widget.delta)
    assert not widget.message.value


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


def test_the_panel_bundles_replies_and_tries_a_pass_without_opening_a_debate(sample_run):
    panel = review_panel(sample_run, author="Ann")
    panel.bundle()
    assert workbench.verify(sample_run.study.root / f"{sample_run.run_id}.zip").ok
    panel.text.value, panel.label.value = "Unit ism-chapter-12:12062 does not help with q01.", "refutation"
    panel.comment()
    refutation = panel.chosen.value
    panel.author.value, panel.text.value = "Ben", "I think so too."
    panel.comment(refutation)
    assert "I think so too." in words(panel.thread)
    assert [one.comment.reply_to is None for one in workbench.comments(study=panel.study).comments] == [True, False]
    panel.emit(dry_run=True)
    assert "1 would open a debate" in words(panel.outcome)
    assert not workbench.debate_status(panel.study).rows
