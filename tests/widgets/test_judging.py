import re

import pandas as pd
import pytest
from python_calamine import CalamineWorkbook
from typer.testing import CliRunner

import workbench
from tests.judging.test_missed import PAIR, QUOTE, ann, entries, origin  # noqa: F401
from tests.widgets.reading import offered, press, saved_state, still_seeing, words
from workbench.cli.app import app
from workbench.judging.assessing import Assessor
from workbench.store.pools import Pool
from workbench.widgets import judge

ANN, BEN = Assessor("Ann"), Assessor("Ben")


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
    widget.write_brief()
    assert len(list(sample_run.study.root.glob("analyses/*/*"))) == 1
    (brief,) = sample_run.study.root.glob("brief-*.html")
    assert "stemmed" in brief.read_text()
    assert "stemmed" not in saved_state(widget) + widget.overview.value
    assert workbench.explore(
        re.search('run = "(.+?)"', words(widget.overview))[1], study=widget.study
    ).findings.reanalysis_id


@pytest.fixture
def widget(ann):  # noqa: F811
    return judge(ann.pool(), assessor="Ann")


def stored(widget):
    """Each standing label's assessor and grade, in the pool's order."""
    pool = workbench.open_pool(widget.judging.digest, widget.study)
    said = ((pair, label) for pair in pool.pairs for label in pool.labels(pair).values())
    return sorted((pool.pairs.index(pair), one.assessor, one.grade, bool(one.settles)) for pair, one in said)


def fill_sheet(widget, grade, name=""):
    """Writes a sheet, grades its first two rows, and names the file in the widget."""
    widget.sheet_for.value = name
    press(widget, "Write the sheet")
    path = widget.study.root / widget.sheet.value
    header, *rows = CalamineWorkbook.from_path(path).get_sheet_by_index(0).to_python()
    pd.DataFrame(rows[:2], columns=header).assign(grade=grade).to_csv(path.with_name("filled.csv"), index=False)
    widget.sheet.value = "filled.csv"
    return path.with_name("filled.csv")


def test_a_colleagues_sheet_says_whose_it_is_and_leaves_ones_own_labels(widget):
    widget.shortcuts.enter("22")
    fill_sheet(widget, 0, "Ben")
    press(widget, "Read the sheet")
    assert "The sheet is Ben's. Its 2 labels will be saved as given by Ben, a person." in words(widget.message)
    press(widget, "Save them as Ben's")
    assert [row[1:3] for row in stored(widget)] == [("Ann", 2), ("Ben", 0)] * 2


def test_a_sheet_replaces_labels_only_after_a_yes(widget):
    widget.shortcuts.enter("20")
    before = stored(widget)
    fill_sheet(widget, 0)
    press(widget, "Read the sheet")
    assert "does not say whose it is" in words(widget.message)
    assert "replaces 1 label that Ann gave before" in words(widget.message)
    press(widget, "Cancel")
    assert stored(widget) == before

    press(widget, "Read the sheet")
    workbench.open_pool(study=widget.study).label(ANN, widget.judging.pairs[1], 1)
    press(widget, "Replace 1 label")
    assert "Nothing was saved" in words(widget.message)
    press(widget, "Read the sheet")
    press(widget, "Replace 2 labels")
    assert [row[2] for row in stored(widget)] == [0, 0]


def test_only_the_unit_and_the_assessor_on_screen_are_graded(widget):
    lagging = still_seeing(widget)
    for _ in range(8):
        lagging()
        widget.shortcuts.enter("2")
    assert stored(widget) == [(0, "Ann", 2, False)]
    lagging = still_seeing(widget)
    widget.name.value = "Ben"
    lagging()
    press(widget, "Grade 0")
    assert "the assessor changed" in words(widget.message)
    assert stored(widget) == [(0, "Ann", 2, False)]


def test_a_grade_after_undoing_a_settlement_is_a_settlement_and_after_undoing_a_label_a_label(widget):
    pair = widget.pair
    widget.judging.label(BEN, pair, 0)
    press(widget, "Grade 2")
    widget.mode.value = "Settle differences"
    press(widget, "Grade 1")
    widget.mode.value = "Judge"
    press(widget, "Undo")
    assert (widget.mode.value, words(widget.others)) == ("Settle differences", "Ann: 2 Ben: 0")
    press(widget, "Grade 0")
    assert stored(widget) == [(0, "Ann", 0, True), (0, "Ann", 2, False), (0, "Ben", 0, False)]
    widget.shortcuts.enter("uu")
    assert (widget.mode.value, widget.pair, widget.others.value) == ("Judge", pair, "")
    press(widget, "Grade 1")
    assert stored(widget) == [(0, "Ann", 1, False), (0, "Ben", 0, False)]


@pytest.mark.parametrize("change", ["run", "depth"])
def test_an_unfinished_pool_is_offered_after_another_run_or_at_another_depth(widget, change):
    press(widget, "Grade 2")
    study, begun, depth = widget.study, widget.judging.digest, 1 if change == "depth" else 10
    if change == "run":
        protocol = study.protocols / "tiny.toml"
        protocol.write_text(protocol.read_text() + "k1 = 2.0\n")
        workbench.freeze(protocol, reason="Another k1.")
        workbench.run(protocol, notebook=False)
    again = judge(depth=depth, assessor="Ann", study=study)
    assert "Graded: 1." in words(again.progress) and study.store.digests(Pool) == [begun]

    # The released notebook draws the pool itself.
    released = judge(workbench.make_pool(depth=depth, study=study), assessor="Ann")
    press(again, "Draw the new pool")
    assert again.judging.digest == released.judging.digest != begun
    press(released, "Continue that pool")
    assert released.judging.digest == begun and "Graded: 1." in words(released.progress)


def test_a_finished_pool_does_not_stand_in_the_way_of_a_new_one(widget):
    while widget.pair:
        press(widget, "Grade 0")
    widget.close_batch()
    again = judge(depth=1, assessor="Ann", study=widget.study)
    assert again.judging.digest != widget.judging.digest
    assert "unfinished" not in words(again.pools)


def test_labels_imported_by_command_count_in_an_open_widget(widget):
    path = fill_sheet(widget, 1)
    command = ["pool", "import", str(path), "--assessor", "Ann", "--study", str(widget.study.root)]
    assert CliRunner().invoke(app, command).exit_code == 0
    press(widget, "Grade 2")
    assert "Nothing was saved" in words(widget.message) and "Graded: 2." in words(widget.progress)
    assert stored(widget) == [(0, "Ann", 1, False), (1, "Ann", 1, False)]
    assert not workbench.pool_status(study=widget.study).to_json()["differences"]


def test_a_name_in_lower_case_is_the_same_person_and_a_name_after_a_models_is_a_persons(widget):
    press(widget, "Grade 2")
    widget.name.value = "ann"
    assert "Graded: 1." in words(widget.progress)
    press(widget, "Grade 1")
    widget.name.value, widget.by_model.value = "bot", True
    widget.name.enter("bot")
    press(widget, "Grade 0")
    widget.name.value = "Ben"
    press(widget, "Grade 0")
    assert widget.judging.assessors == [ANN, BEN, Assessor("bot", "model")]


def test_undo_and_closing_apply_to_what_was_shown_when_another_kernel_labels(widget):
    other = judge(study=widget.study, assessor="Ann")
    press(widget, "Grade 2")
    press(other, "Undo")
    assert "Nothing was saved" in words(other.message) and len(stored(widget)) == 1
    press(widget, "Close the batch")
    assert "This closes 1 pair" in words(widget.message)
    press(other, "Grade 1")
    press(widget, "Close it")
    assert "Nothing was closed" in words(widget.message)
    press(widget, "Close the batch")
    press(widget, "Close it")
    assert "Closed 2 pairs" in words(widget.overview)


def test_a_missed_answer_is_found_and_quoted_and_no_answer_is_recorded(widget, ann):  # noqa: F811
    assert "There is no answer" not in offered(widget)
    widget.mode.value = "Find what was missed"
    assert "q3: greenfly" in words(widget.unit) and "nothing relevant yet: 2" in words(widget.progress)
    widget.finder.words.enter("aphids or savings")
    press(widget, "pests")
    widget.finder.quote.value = "Aphids must be recorded"
    press(widget, "Grade 2")
    assert "not in pests" in words(widget.message) and widget.finder.quote.value
    widget.finder.quote.value = QUOTE
    press(widget, "Grade 2")
    assert "you gave 2" in words(widget.finder.hits)

    press(widget, "Next with nothing relevant")
    press(widget, "There is no answer")
    press(widget, "Record no answer")
    assert "nothing relevant yet: 0. With no answer: 1." in words(widget.progress)
    press(widget, "Undo")
    assert "q4: zebras" in words(widget.unit) and "nothing relevant yet: 1" in words(widget.progress)
    press(widget, "There is no answer")
    press(widget, "Record no answer")
    widget.close_batch()
    assert (entries(ann), entries(ann, "q4")) == ({QUOTE: 2}, {"(no answer)": 0})
    assert PAIR in judge(study=widget.study, assessor="Ben").judging.pairs
    assert not any(word in saved_state(widget) for word in ("bm25", "baseline", "aphids or savings"))
