"""The notebook for judging, and its widget, in a real JupyterLab."""

from playwright.sync_api import expect

import workbench
from tests.lab.driver import NOTEBOOK
from tests.studies import edit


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
