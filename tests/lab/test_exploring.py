"""The notebooks for the corpus, the protocol and exploring, and their widgets, in a real JupyterLab."""

import csv

from playwright.sync_api import expect

import workbench
from tests.lab.test_reviewing import box, button, enter, hold, see, type_in
from tests.questions.test_generate import RULES, generate, review
from tests.studies import PASSAGES, PROTOCOL, tiny_study
from tests.widgets.reading import AWKWARD
from workbench.cards.review import FieldReview
from workbench.corpus.boundaries import BoundaryReview
from workbench.lineage.sightings import Sighting
from workbench.store.study import Study
from workbench.widgets import question_review


def test_the_corpus_browser_jumps_to_a_defect_and_its_review_survives_a_restart(lab, lab_study):
    def jump():
        lab.outputs.get_by_title("Next defect").click()
        expect(chosen).to_contain_text(defect.kind.lower())
        lab.settle()

    defect = workbench.open_corpus(study=lab_study).defects[0]
    lab.run(lab_study / "notebooks/1-corpus.ipynb")
    chosen = lab.outputs.locator(".wb-chosen").first
    lab.outputs.get_by_title("Next page").click()
    expect(lab.outputs.get_by_text("page 2 of")).to_be_visible()
    jump()
    lab.outputs.get_by_role("button", name="Boundaries are wrong").click()
    expect(lab.outputs.get_by_role("alert")).to_contain_text("Give your name")
    lab.outputs.get_by_label("Reviewer").fill("Ada")
    lab.outputs.get_by_role("button", name="Boundaries are wrong").click()
    expect(chosen).to_contain_text("reviewed: wrong")
    lab.restart_kernel()
    lab.run_all()
    jump()
    expect(chosen).to_contain_text("reviewed: wrong")
    [review] = Study(lab_study).store.records(BoundaryReview).values()
    assert (review.unit_id, review.reviewer) == (defect.unit_id, "Ada")


def test_the_protocol_notebook_freezes_and_its_cards_are_reviewed(lab, lab_study):
    tiny_study(lab_study, protocol=PROTOCOL + '[cards]\npath = "../data/cards.csv"\nwritten_by = "model"\n')
    with (lab_study / "data/cards.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("unit_id", "subject"), ("007", AWKWARD), ("1.10", AWKWARD)])
    lab.run(lab_study / "notebooks/2-protocol.ipynb", protocol="tiny", reviewer="Ada")
    expect(lab.outputs.get_by_text("Froze tiny version 1")).to_be_visible()
    expect(lab.outputs.get_by_text(AWKWARD)).to_be_visible()
    lab.outputs.get_by_title("Reject subject").click()
    expect(lab.outputs.get_by_text("1 of 2 sampled cards reviewed")).to_be_visible()
    lab.outputs.get_by_role("button", name="Write the reviewed card set").click()
    expect(lab.outputs.get_by_role("status")).to_contain_text("Wrote data/cards-reviewed-")
    assert [review.verdict for review in Study(lab_study).store.records(FieldReview).values()] == ["reject"]


def test_the_explorer_answers_a_typed_question_and_keeps_its_text_as_text(lab, lab_study):
    protocol = tiny_study(lab_study, passages=PASSAGES | {"odd": AWKWARD})
    workbench.freeze(protocol)
    workbench.run(protocol, notebook=False)
    lab.run(lab_study / "notebooks/4-explore.ipynb")
    unit = lab.outputs.locator(".wb-unit .wb-text")
    expect(unit).to_have_text(PASSAGES["Part 6.(a)"])
    lab.outputs.get_by_role("button", name="row 2").last.click()
    expect(unit).to_have_text(PASSAGES["007"])
    lab.outputs.get_by_label("Or type one").fill("What costs $5 and $6?")
    lab.page.keyboard.press("Enter")
    expect(unit).to_have_text(AWKWARD)
    expect(unit.locator("mark")).to_have_text("costs")
    expect(lab.outputs.locator(".wb-question")).to_contain_text("What costs $5 and $6?")
    expect(lab.outputs.locator("mjx-container, img")).to_have_count(0)
    assert [sighting.how for sighting in Study(lab_study).store.records(Sighting).values()] == ["explorer"]


def test_the_explorer_a_bundle_and_a_review_of_questions_work_by_keyboard_alone(lab, lab_study):
    workbench.bundle(workbench.open_run(study=lab_study), lab_study / "run.zip")
    (lab_study / "sources").mkdir()
    (lab_study / "sources/heating.md").write_text(
        "".join(f"{at}. {rule}\n\n" for at, rule in enumerate(RULES["heating"], 1))
    )
    generate(lab_study)
    lab.run_code(
        lab_study,
        "from workbench.widgets import *\nexplorer()",
        "review_panel('run.zip')",
        "question_review('q.csv', 'j.csv')",
    )
    cells, question = lab.cell_types(), lab.outputs.locator(".wb-question").first
    box(lab, "Arm").focus()
    type_in(lab, "Order", "a")
    expect(question).to_contain_text("q01")
    lab.tab_to(lab.outputs.get_by_title("Next question").first)
    lab.keys("Enter")
    expect(question).to_contain_text("q02")
    type_in(lab, "Or type one", "Do savings count?\n")
    expect(question).to_contain_text("Do savings count?")
    unit = lab.outputs.locator(".wb-unit .wb-text").first
    first = unit.inner_text()
    enter(lab, "row 9")
    expect(unit).not_to_have_text(first)

    box(lab, "Your name").focus()
    type_in(lab, "Published seal", "0" * 64)
    enter(lab, "Recompute")
    see(lab, "failed its check")

    # A second reviewer rejects the question on screen.
    other = question_review("q.csv", "j.csv", reviewer="Bo", study=lab_study)
    other.reject()
    box(lab, "Reviewer").focus()
    lab.page.keyboard.type("Ann")
    type_in(lab, "New words", "May I keep it?")
    enter(lab, "Save edit")
    see(lab, "rejected by Bo")
    expect(box(lab, "New words")).to_have_value("May I keep it?")
    lab.keys("Enter")
    lab.tab_to(button(lab, "Reject"))
    hold(lab, "Enter")
    assert [row["review"] for row in review(lab_study).rows] == ["edited", "rejected", "unreviewed"]
    assert lab.cell_types() == cells


def test_a_results_frame_keeps_its_text_as_text(lab, lab_study):
    ask = 'workbench.explore().ask("capital", ["cards"]).to_frame().assign(why="$5 and $6").head(1)'
    lab.run_code(lab_study, f"import workbench\n{ask}", "import pandas\npandas.DataFrame(['$x$'])")
    expect(lab.outputs.last.locator("mjx-container")).to_have_count(1)
    expect(lab.outputs.get_by_role("cell", name="$5 and $6")).to_be_visible()
    expect(lab.outputs.locator("mjx-container")).to_have_count(1)


def test_a_saved_notebook_shows_a_static_view_once_its_kernel_has_gone(lab, lab_study):
    static, path = lab.page.locator(".wb-static"), lab_study / "notebooks/4-explore.ipynb"
    lab.run(path, question="Is it $5 and $6 for the ferry?")
    expect(lab.outputs.get_by_label("Or type one")).to_be_visible()
    expect(static).to_be_hidden()
    lab.command("docmanager:save")
    lab.close_all()
    lab.command("docmanager:open", path=path.relative_to(lab.root).as_posix())
    expect(static.get_by_text("Is it $5 and $6 for the ferry?")).to_be_visible()
    expect(lab.page.get_by_text("model not found")).to_be_attached()
    expect(lab.page.get_by_text("model not found")).to_be_hidden()
    expect(static.locator("mjx-container")).to_have_count(0)


def test_a_fresh_study_is_told_what_to_do_and_a_refused_freeze_is_no_traceback(lab):
    notebooks = workbench.init(lab.root / "fresh").study.root / "notebooks"
    lab.run(notebooks / "4-explore.ipynb")
    expect(lab.outputs.get_by_text("Freeze a protocol in 2-protocol.ipynb")).to_be_visible()
    lab.close_all()
    lab.run(notebooks / "2-protocol.ipynb", sources="data/sample/sources")
    expect(lab.outputs.get_by_text("A new protocol needs a name")).to_be_visible()
