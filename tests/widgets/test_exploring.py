import pytest

import workbench
from tests.studies import PASSAGES, PROTOCOL, tiny_study
from tests.widgets.reading import AWKWARD, parsed, saved_state, texts, words
from workbench.widgets import explorer

JUDGED = "question_id,unit_id,grade\nq1,big,2\n"


def explorer_of(folder, **files):
    protocol = tiny_study(folder, **files)
    workbench.freeze(protocol)
    return explorer(workbench.explore(workbench.run(protocol, notebook=False)))


@pytest.fixture
def widget(sample_run):
    return explorer(workbench.explore(sample_run))


def test_it_opens_on_the_last_arms_greatest_gain_and_can_turn_to_its_greatest_loss(widget, sample_run):
    assert [side.arm for side in widget.answer.sides] == ["headings", "cards"]
    assert widget.answer.question.question_id == sample_run.record.analysis.comparison("cards").gained[0]
    widget.arm.value = "length-aware"
    widget.order.value = "losses"
    assert [side.arm for side in widget.answer.sides] == ["baseline", "length-aware"]
    assert widget.answer.question.question_id == sample_run.record.analysis.comparison("length-aware").lost[0]


def test_a_chosen_row_shows_its_unit_beside_a_card_that_says_what_it_is(widget):
    widget.columns[0].choice.value = 2
    unit = widget.exploration.unit(widget.answer.sides[0].placings[2].unit_id)
    assert texts(widget.reasons, "text") == [" ".join(unit.text.split())]
    assert "It is not evidence." in texts(widget.reasons, "card")[0]
    assert "In headings: rank 3" in words(widget.reasons)
    assert unit.unit_id in texts(widget.columns[0].rows, "chosen")[0]


def test_a_superseded_hit_a_linked_unit_an_omission_and_a_gap_each_say_why(tmp_path):
    edition = "# Fares\n\n1. The ferry fare is refunded {}, but see paragraph 2.\n\n2. Nobody is paid twice.\n"
    long = "sails on and on " * 900
    files = {
        "manual/old.md": edition.format("by cheque"),
        "manual/new.md": edition.format("in cash") + f"\n3. A ferry {long}.\n\n4. No ferry {long}.\n",
        "links.csv": "source,target,relation\nnew:1,new:4,update\n",
        "documents.csv": "document_id,title,family,effective\nold,Fares,F,2020-01-01\nnew,Fares,F,2024-01-01\n",
    }
    (tmp_path / "data/manual").mkdir(parents=True)
    for name, text in files.items():
        (tmp_path / "data" / name).write_text(text)
    corpus = 'manual"]\ncatalogue = "../data/documents.csv"\nlinks = "../data/links.csv"'
    judged = "question_id,unit_id,grade\n01,new:1,2\n"
    protocol = PROTOCOL.replace('corpus.jsonl"]', corpus) + "[budget]\npackage_bytes = 8192\n"
    widget = explorer_of(tmp_path, protocol=protocol, judgments=judged)
    widget.typed.value = "ferry fare for zebras"
    foot = words(widget.columns[1].foot)
    assert "old:1, by new:1 (guidance/1: newer)" in foot
    assert "new:4: too large for any package" in foot
    assert "The corpus lacks these words of the question (zebras)" in foot
    reasons = {
        "old:1": "Superseded by new:1",
        "new:1": "Supersedes old:1",
        "new:2": "Path: new:1 → exception (machine-found) → new:2",
        "new:3": "Only a part of this unit is delivered",
        "new:4": "Left out: too large",
    }
    for unit_id, reason in reasons.items():
        widget.choose(unit_id)
        assert reason in words(widget.reasons)


def test_a_typed_question_is_marked_in_the_unit_and_stays_when_the_arms_change(tmp_path):
    widget = explorer_of(tmp_path, passages=PASSAGES | {"x": AWKWARD})
    widget.typed.value = "net costs $5 and $6?"
    assert [mark.text for mark in parsed(widget.reasons).iter("mark")] == ["costs", "net"]
    assert texts(widget.reasons, "text") == [AWKWARD]
    widget.arm.value = "baseline"
    assert widget.answer.question.text == "net costs $5 and $6?"
    widget.question.next.click()
    assert (widget.typed.value, widget.answer.question.question_id) == ("", "01")


def test_a_question_that_matches_nothing_and_one_that_is_too_long_say_so(tmp_path):
    widget = explorer_of(tmp_path)
    widget.typed.value = "zebras"
    assert (words(widget.columns[0].rows), words(widget.reasons)) == ("Nothing matches this question.", "")
    widget.typed.value = "x" * 100_001
    assert "100,001 characters" in words(widget.message)


def test_one_arm_and_no_judgments_are_enough(tmp_path):
    head, rest = PROTOCOL.split("[judgments]")
    widget = explorer_of(tmp_path, protocol=head + "[[arms]]" + rest.split("[[arms]]")[1])
    assert widget.question.list.label == "not scored · 01 · Do savings count?"
    assert "Savings count as capital." in words(widget.static_html())


def test_the_saved_state_stays_under_a_megabyte_with_huge_units_and_many_questions(tmp_path):
    questions = "question_id,text\n" + "".join(f"q{number},savings {'word' * 700}\n" for number in range(400))
    widget = explorer_of(tmp_path, passages={"big": "savings " * 200_000}, questions=questions, judgments=JUDGED)
    assert "more characters]" in words(widget.reasons)
    assert len(saved_state(widget).encode()) < 1_000_000
    assert str(tmp_path) not in saved_state(widget)
