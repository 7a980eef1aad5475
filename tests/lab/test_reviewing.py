"""What the review, lineage, claims, cards and corpus widgets need a browser for: keys, focus and a second kernel."""

import csv

from playwright.sync_api import expect

import workbench
from tests.models.scripted import ScriptedServer
from tests.studies import PROTOCOL, edit, tiny_study
from tests.widgets.reading import AWKWARD
from workbench.cards.review import FieldReview
from workbench.corpus.boundaries import BoundaryReview
from workbench.store.study import Study
from workbench.trials.execute import trial
from workbench.trials.grading import ClaimGrade, Grading
from workbench.trials.sealed import find_trial

BACK = "Shift+Tab"


def see(lab, text):
    expect(lab.outputs.get_by_text(text).first).to_be_visible()


def box(lab, label):
    return lab.outputs.get_by_label(label, exact=True)


def button(lab, name):
    return lab.outputs.get_by_role("button", name=name, exact=True).first


def type_in(lab, label, text, key="Tab"):
    lab.tab_to(box(lab, label), key)
    lab.page.keyboard.type(text)


def enter(lab, name, key="Tab"):
    lab.tab_to(button(lab, name), key)
    lab.keys("Enter")


def hold(lab, key):
    """Each repeat comes after the kernel has answered the one before, so the view is never stale."""
    for _ in range(4):
        lab.page.keyboard.down(key)
        lab.settle()
    lab.page.keyboard.up(key)


def switch_to(lab, path):
    lab.command("docmanager:open", path=path.relative_to(lab.root).as_posix())


def test_two_kernels_take_a_refutation_to_its_correction_by_keyboard_alone(lab, lab_study):
    ann, ben = lab_study / "notebooks/7-review.ipynb", lab_study / "cells.ipynb"
    objection = f"Unit ism-chapter-12:12062 does not help. {AWKWARD}"
    lab.run(ann)
    cells = lab.cell_types()
    box(lab, "Your name").focus()
    lab.page.keyboard.type("Ann")
    type_in(lab, "Comment", objection)
    lab.tab_to(box(lab, "Label"))
    lab.keys("r")
    enter(lab, "Post the comment")
    see(lab, objection)
    expect(lab.outputs.locator(".wb mjx-container, .wb img")).to_have_count(0)
    enter(lab, "Reply to Ann", BACK)
    expect(box(lab, "Comment")).to_be_focused()
    lab.page.keyboard.type("An unsent reply")
    enter(lab, "Show the debate", BACK)
    expect(lab.outputs.locator(".wb-debate")).to_be_focused()
    type_in(lab, "Your words", "It stands.")

    lab.run_code(lab_study, "from workbench.widgets import *\ndisplay(review_panel(author='Ben'), lineage())")
    box(lab, "Your words").fill("It holds.")
    lab.press("Speak as the Theorist")
    switch_to(lab, ann)
    box(lab, "Your words").focus()
    enter(lab, "Speak as the Theorist")
    expect(lab.outputs.get_by_role("alert")).to_contain_text("Nothing was saved")
    expect(box(lab, "Your words")).to_have_value("It stands.")
    expect(button(lab, "Speak as the Skeptic")).to_be_focused()
    hold(lab, "Enter")
    expect(lab.outputs.get_by_role("alert")).to_have_count(0)
    type_in(lab, "Your words", "It is about something else.", BACK)
    enter(lab, "Speak as the Expert")

    edit(lab_study / "data/sample/judgments.csv", "q01,ism-chapter-12:12062,1,helps", "q01,ism-chapter-12:12062,0,")
    workbench.freeze(lab_study / "protocols/sample.toml", reason="It does not help.")
    enter(lab, "Refresh", BACK)
    enter(lab, "Reanalyse", BACK)
    # That button has gone, and the focus must still be in the widget.
    lab.keys("r", "m", "x")
    type_in(lab, "Your words", "Regraded.")
    lab.tab_to(box(lab, "Verdict"))
    lab.keys(*["ArrowDown"] * 3)
    enter(lab, "Close the debate…")
    expect(lab.outputs.get_by_role("alertdialog")).to_be_focused()
    enter(lab, "Close as corrected")
    lab.keys("r")
    lab.outputs.get_by_text("Closed as corrected:").click()
    lab.keys("r", "m", "x")
    assert lab.cell_types() == cells
    [debate] = workbench.debate_status(lab_study).debates
    assert ([turn.author for turn in debate.turns.values()], debate.state) == (
        ["Ben", "Ann", "Ann", "Ann"],
        "corrected",
    )

    switch_to(lab, ben)
    box(lab, "Cutoff").press("Enter")
    see(lab, "1 correction moved")
    expect(lab.outputs.locator(".wb circle")).to_have_count(2)
    box(lab, "Cutoff").fill("yesterday")
    lab.keys("Enter")
    expect(lab.outputs.get_by_role("alert")).to_contain_text("yesterday")
    type_in(lab, "View", "a", BACK)
    see(lab, "No occurrence differs.")

    def saved_state():
        return lab.save(ben).metadata.widgets["application/vnd.jupyter.widget-state+json"].state

    box(lab, "Comment").fill("An unsent comment")
    lab.press("Write a bundle")
    first = saved_state()
    assert "Post the comment" in str(first)
    assert not any(words in str(first) for words in ("does not help. ", "It holds.", "An unsent comment"))
    lab.run_all()
    expect(box(lab, "Comment")).to_have_value("")
    assert len(saved_state()) == len(first)


def test_claims_are_graded_by_keyboard_and_never_unseen(lab, lab_study):
    run = workbench.open_run(study=lab_study)
    file = lab_study / "answers.toml"
    file.write_text(
        f'name = "answers"\nhypothesis = "It helps."\nrun = "{run.run_id}"\narms = ["stemmed"]\n'
        '[[models]]\nname = "small-model"\n'
    )
    answer = {"claims": [{"text": "It stops.", "citations": []}], "false_premise": False}
    with ScriptedServer(lambda _: answer) as model:
        trial(file, endpoint=model.url)
    lab.run_code(lab_study, "from workbench.widgets import judge_claims\njudge_claims(assessor='Ann')")
    box(lab, "Assessor").focus()
    enter(lab, "Correct")
    expect(box(lab, "Keys")).to_be_focused()
    lab.keys(*"pui")
    hold(lab, "n")
    grading = Grading(find_trial(None, lab_study))
    grades = [grading.grades(claim).get("Ann") for claim in grading.claim_ids[:4]]
    assert grades == ["correct", "incorrect", "not sure", None]
    assert not any(word in lab.outputs.inner_html() for word in ("stemmed", "small-model"))
    see(lab, "It stops.")
    saved = str(lab.save(lab_study / "cells.ipynb"))
    assert "You have graded 3 of" in saved and "It stops." not in saved

    # Another process grades the claim on screen.
    grading.grade(grading.claim_ids[3], "correct", "Ann")
    box(lab, "Note").fill("Mine.")
    lab.keys("Enter", "i")
    see(lab, "Nothing was saved: the claim changed")
    # The note stays with the claim that it was typed for.
    expect(box(lab, "Note")).to_have_value("")

    # The kernel has the time to show Ben's first claim before the mouse comes up.
    box(lab, "Assessor").fill("Ben")
    button(lab, "Correct").hover()
    lab.page.mouse.down()
    see(lab, "You have graded 0 of")
    button(lab, "Correct").hover()
    lab.page.mouse.up()
    see(lab, "Nothing was saved: the assessor changed")
    assert [grade.grader for grade in Study(lab_study).store.records(ClaimGrade).values()] == ["Ann"] * 6


def test_a_frame_is_chosen_by_a_click_and_units_and_cards_are_reviewed_by_keyboard(lab, lab_study):
    protocol = tiny_study(lab_study, protocol=PROTOCOL + '[cards]\npath = "../data/cards.csv"\nwritten_by = "model"\n')
    with (lab_study / "data/cards.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("unit_id", "subject"), ("007", "Savings"), ("1.10", "Gifts")])
    workbench.freeze(protocol)
    (lab_study / "manual.md").write_text("# Savings\n\n1. Savings count.\n\n2. Gifts count.\n\n3. Loans do not.\n")
    lab.run_code(
        lab_study,
        "import workbench\nfrom workbench.widgets import *",
        "corpus_browser(workbench.open_corpus(sources='manual.md'), reviewer='Ada')",
        "card_review('tiny', reviewer='Ada')",
    )
    store = Study(lab_study).store
    lab.outputs.locator(".wb-piece").get_by_text("Loans do not.").click()
    enter(lab, "Boundaries are wrong")
    lab.tab_to(lab.outputs.get_by_title("Previous unit"), BACK)
    lab.keys("Space")
    enter(lab, "Boundaries are right")
    reviews = {review.unit_id: review.verdict for review in store.records(BoundaryReview).values()}
    assert reviews == {"manual:3": "wrong", "manual:2": "right"}

    note = box(lab, "Note").last
    note.fill("About the first card.")
    lab.tab_to(lab.outputs.get_by_title("Next card"), BACK)
    lab.keys("Enter", "r")
    expect(note).to_have_value("")
    lab.tab_to(lab.outputs.get_by_title("Reject subject"))
    hold(lab, "Enter")
    assert [(review.verdict, review.note) for review in store.records(FieldReview).values()] == [("reject", "")]
    assert lab.cell_types() == ["code"] * 3
