"""The notebook for judging, and its widget, in a real JupyterLab."""

from playwright.sync_api import expect

import workbench
from tests.lab.driver import NOTEBOOK
from tests.lab.test_reviewing import BACK, box, button, enter, hold, see, switch_to, type_in
from tests.studies import edit


def test_two_kernels_judge_a_first_pool_by_keyboard_alone_and_never_an_unseen_unit(lab, lab_study):
    def labels():
        pool = workbench.open_pool(study=lab_study)
        said = sorted(pool.labels().values(), key=lambda label: label.labelled_at)
        return [(one.assessor, one.grade, one.role, one.note) for one in said]

    protocol, ann = lab_study / "protocols/sample.toml", lab_study / "notebooks/5-judge.ipynb"
    text = protocol.read_text()
    edit(protocol, text[text.index("[judgments]") : text.index("[budget]")], "")
    workbench.freeze(protocol, reason="Start without judgments.")
    workbench.run(protocol, notebook=False)
    lab.run(ann, depth=2)
    cells = lab.cell_types()
    box(lab, "Assessor").focus()
    lab.page.keyboard.type("Ann")
    type_in(lab, "Note", "plainly so\n")
    hold(lab, "2")
    lab.keys(*"t0nuh1")
    given = [("Ann", 2, "", "plainly so"), ("Ann", 0, "trap", ""), ("Ann", 1, "helps", "")]
    assert labels() == given

    # The click lands after the name has changed the unit, but it was aimed at the one before.
    box(lab, "Assessor").fill("Ben")
    lab.press("Grade 0")
    expect(lab.outputs.get_by_role("alert")).to_contain_text("the assessor changed")
    assert labels() == given
    box(lab, "Assessor").fill("ann")
    lab.keys("Enter")
    see(lab, "Graded: 3. Not sure: 0.")

    lab.run_code(lab_study, "from workbench.widgets import judge\njudge(depth=3, assessor='Ann')")
    see(lab, "This pool was left unfinished")
    button(lab, "Grade 1").dblclick()
    see(lab, "Graded: 4.")
    switch_to(lab, ann)
    box(lab, "Keys").focus()
    lab.keys("0")
    expect(lab.outputs.get_by_role("alert")).to_contain_text("Nothing was saved")
    assert labels() == [*given, ("Ann", 1, "", "")]

    lab.tab_to(box(lab, "Task"), BACK)
    lab.keys("f")
    type_in(lab, "Search", "ism-chapter-12:12062\n")
    type_in(lab, "Note", "found\n")
    lab.keys("2")
    see(lab, "grade 2 for ism-chapter-12:12062")
    enter(lab, "Next with nothing relevant", BACK)
    enter(lab, "There is no answer")
    enter(lab, "Record no answer")
    see(lab, "With no answer: 1.")
    enter(lab, "Close the batch", BACK)
    enter(lab, "Close it")
    see(lab, "Closed 6 pairs")
    assert lab.cell_types() == cells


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
    button(lab, "Grade 1").click()
    note.fill("see ")
    (lab_study / "go").touch()
    see(lab, "Graded: 1.")
    lab.page.keyboard.type("1.20 under it\n")
    lab.keys("2")
    see(lab, "Graded: 2.")
    pool = workbench.open_pool(study=lab_study)
    labels = [label for pair in pool.pairs for label in pool.labels(pair).values()]
    assert [(one.grade, one.note) for one in labels] == [(1, "first"), (2, "see 1.20 under it")]
    lab.perform(f"await {NOTEBOOK}.sessionContext.restartKernel()")
    expect(lab.page.get_by_text("A static view")).to_be_visible()
    expect(note).to_be_hidden()
