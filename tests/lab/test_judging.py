"""The notebooks for judging, lineage and review, and their widgets, in a real JupyterLab."""

from playwright.sync_api import expect

import workbench
from tests.lab.driver import NOTEBOOK
from tests.models.scripted import ScriptedServer
from tests.studies import edit
from tests.widgets.reading import AWKWARD
from workbench.trials.execute import trial
from workbench.trials.grading import Grading
from workbench.trials.sealed import find_trial


def press(lab, name):
    lab.outputs.get_by_role("button", name=name, exact=True).first.click()


def see(lab, text):
    expect(lab.outputs.get_by_text(text).first).to_be_visible()


def test_three_labels_survive_a_restart_and_close_as_the_first_judgments_of_a_run(lab, lab_study):
    protocol = lab_study / "protocols/sample.toml"
    text = protocol.read_text()
    edit(protocol, text[text.index("[judgments]") : text.index("[budget]")], "")
    workbench.freeze(protocol, reason="Start without judgments.")
    workbench.run(protocol, notebook=False)
    lab.run(lab_study / "notebooks/5-judge.ipynb", assessor="Ann", depth=2)
    lab.outputs.get_by_label("Note").fill("plainly so")
    lab.outputs.get_by_role("button", name="Grade 2").dblclick()
    expect(lab.outputs.get_by_label("Keys")).to_be_focused()
    lab.page.keyboard.type("t0nuh1")
    see(lab, "Saved grade 1")
    lab.restart_kernel()
    lab.run_all()
    see(lab, "Graded: 3. Not sure: 0.")
    pool = workbench.open_pool(study=lab_study)
    labels = [label for pair in pool.pairs for label in pool.labels(pair).values()]
    assert [(one.assessor, one.grade, one.role, one.note) for one in labels] == [
        ("Ann", 2, "", "plainly so"),
        ("Ann", 0, "trap", ""),
        ("Ann", 1, "helps", ""),
    ]
    press(lab, "Close the batch")
    see(lab, "Closed 3 pairs")


def test_a_note_typed_while_the_kernel_is_busy_stays_a_note_and_a_restart_leaves_the_static_view(lab, lab_study):
    lab.run_code(
        lab_study,
        """
import pathlib, time, workbench
from workbench.widgets import judge
widget = judge(workbench.make_pool(depth=2), assessor="Ann")
advance = widget.advance
def slowly():
    while not pathlib.Path("go").exists():
        time.sleep(0.05)
    advance()
widget.advance = slowly
widget""",
    )
    note = lab.outputs.get_by_label("Note")
    note.fill("first")
    press(lab, "Grade 1")
    note.fill("see ")
    (lab_study / "go").touch()
    see(lab, "Graded: 1.")
    lab.page.keyboard.type("1.20 under it\n2")
    see(lab, "Graded: 2.")
    pool = workbench.open_pool(study=lab_study)
    labels = [label for pair in pool.pairs for label in pool.labels(pair).values()]
    assert [(one.grade, one.note) for one in labels] == [(1, "first"), (2, "see 1.20 under it")]
    lab.perform(f"await {NOTEBOOK}.sessionContext.restartKernel()")
    expect(lab.page.get_by_text("A static view")).to_be_visible()
    expect(note).to_be_hidden()


def test_claims_are_graded_by_keyboard_without_sight_of_arm_or_model(lab, lab_study):
    run = workbench.open_run(study=lab_study)
    file = lab_study / "answers.toml"
    file.write_text(
        f'name = "answers"\nhypothesis = "It helps."\nrun = "{run.run_id}"\narms = ["stemmed"]\n'
        '[[models]]\nname = "small-model"\n'
    )
    with ScriptedServer(
        lambda _: {"claims": [{"text": "It stops.", "citations": []}], "false_premise": False}
    ) as model:
        trial(file, endpoint=model.url)
    lab.run_code(lab_study, "from workbench.widgets import judge_claims\njudge_claims(assessor='Ann')")
    press(lab, "Correct")
    expect(lab.outputs.get_by_label("Keys")).to_be_focused()
    lab.page.keyboard.type("puin")
    see(lab, "You have graded 3 of")
    grading = Grading(find_trial(None, lab_study))
    assert [grading.grades(claim)["Ann"] for claim in grading.claim_ids[:3]] == ["correct", "incorrect", "not sure"]
    assert not any(word in lab.outputs.inner_html() for word in ("stemmed", "small-model"))
    see(lab, "It stops.")
    saved = str(lab.save(lab_study / "cells.ipynb"))
    assert "You have graded 3 of" in saved and "It stops." not in saved
    lab.restart_kernel()
    lab.run_all()
    press(lab, "Undo")
    see(lab, "You have graded 2 of")


def test_the_saved_state_holds_no_comment_and_does_not_grow_when_a_cell_runs_again(lab, lab_study):
    def saved_state():
        return lab.save(lab_study / "cells.ipynb").metadata.widgets["application/vnd.jupyter.widget-state+json"].state

    lab.run_code(lab_study, "from workbench.widgets import review_panel\nreview_panel(author='Ann')")
    text = lab.outputs.get_by_label("Text", exact=True)
    text.fill(f"A posted comment {AWKWARD}")
    press(lab, "Comment")
    see(lab, f"A posted comment {AWKWARD}")
    expect(lab.outputs.locator("mjx-container, img")).to_have_count(0)
    text.fill("An unsent comment")
    press(lab, "Bundle")
    see(lab, "Wrote")
    first = saved_state()
    assert "Open debates" in str(first)
    assert not any(words in str(first) for words in ("A posted comment", "An unsent comment"))
    lab.run_all()
    expect(text).to_have_value("")
    assert len(saved_state()) == len(first)


def test_a_refutation_in_the_panel_ends_in_a_correction_that_the_lineage_shows(lab, lab_study):
    def write(text, button):
        lab.outputs.get_by_label("Text", exact=True).fill(text)
        press(lab, button)
        expect(lab.outputs.get_by_label("Text", exact=True)).to_have_value("")

    run = workbench.open_run(study=lab_study)
    lab.run(lab_study / "notebooks/7-review.ipynb", author="Ann")
    press(lab, "Recompute")
    see(lab, "Every stage that was checked agrees.")
    write("This is wrong: unit ism-chapter-12:12062 does not help with q01.", "Comment")
    see(lab, "refutation? (suggested)")
    press(lab, "Confirm the label")
    press(lab, "Open debates")
    see(lab, "It opened the debate")
    for turn in ("It stands.", "It does not.", "It is about something else."):
        write(turn, "Speak")
    edit(lab_study / "data/sample/judgments.csv", "q01,ism-chapter-12:12062,1,helps", "q01,ism-chapter-12:12062,0,")
    workbench.freeze(lab_study / "protocols/sample.toml", reason="It does not help.")
    press(lab, "Reanalyse")
    lab.outputs.get_by_label("Verdict").select_option("corrected")
    write("Regraded.", "Close")
    assert [row["state"] for row in workbench.debate_status(run.study).rows] == ["corrected"]

    lab.close_all()
    lab.run(lab_study / "notebooks/6-lineage.ipynb")
    expect(lab.outputs.locator(".wb circle")).to_have_count(2)
    see(lab, "1 correction moved")
    lab.outputs.get_by_label("Cutoff").fill("yesterday")
    lab.page.keyboard.press("Enter")
    expect(lab.outputs.get_by_role("alert")).to_contain_text("yesterday")
    lab.outputs.get_by_label("View", exact=True).select_option("as-recorded")
    see(lab, "No occurrence differs.")
