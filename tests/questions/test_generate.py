import csv

import pandas as pd
import pytest

import workbench
from tests.models.scripted import ScriptedServer, completion
from tests.studies import edit
from workbench.display import Table
from workbench.errors import InputError
from workbench.judging.first_pass import judgment_input
from workbench.protocol.opened import OpenProtocol
from workbench.questions.checks import Screen, Wording
from workbench.store.study import Study
from workbench.widgets import explorer, judge, question_review

RULES = {
    "heating": [
        "Payment of the heating grant stops after four weeks in hospital, and starts again on discharge.",
        "A claimant who moves into a care home keeps the heating grant until the end of that winter.",
        "Savings above the upper limit end the award, unless they come from the sale of a former home.",
    ],
    "travel": ["The travel pass is valid on every local bus after the morning peak, and all day at weekends."],
}
ASKED = {
    "hospital": "Will my payment stop while I am on a ward?",
    "care home": "Does Mum lose her fuel money in residential care?",
    "Savings": "Can I have too much in the bank?",
    "bus": "When can I ride for free?",
}
PROTOCOL = """name = "own"
[corpus]
sources = ["../sources"]
[[arms]]
name = "bm25"
kind = "length-aware"
[[arms]]
name = "cards"
kind = "cards"
builds_on = "bm25"
"""
INPUTS = '[questions]\npath = "../q.csv"\n[judgments]\npath = "../j.csv"\nlabelled_by = "model"\n'


def writer(data):
    return {"sentence": 1, "question": next(text for word, text in ASKED.items() if word in data["sentences"]["1"])}


@pytest.fixture
def study(tmp_path):
    for folder in ("sources", "protocols"):
        (tmp_path / folder).mkdir()
    for name, rules in RULES.items():
        text = "".join(f"{number} {rule}\n\n" for number, rule in enumerate(rules, 1001))
        (tmp_path / f"sources/{name}.md").write_text(f"# {name.title()}\n\n{text}")
    (tmp_path / "protocols/own.toml").write_text(PROTOCOL)
    return tmp_path


def generate(study, script=writer, **options):
    with ScriptedServer(script) as server:
        files = study / "q.csv", study / "j.csv"
        return workbench.generate_questions(study / "sources", server.endpoint(), *files, study=study, **options)


def review(study, **options):
    return workbench.review_questions(study / "q.csv", study / "j.csv", **options)


def ids(study):
    found = {row["text"]: row["question_id"] for row in review(study).rows}
    return {word: found.get(text) for word, text in ASKED.items()}


def frozen(study, **options):
    (study / "protocols/own.toml").write_text(PROTOCOL + INPUTS)
    return OpenProtocol(Study(study).store, workbench.freeze(study / "protocols/own.toml", **options).digest)


def test_the_command_writes_questions_whose_quotations_freeze_as_labels_of_their_passages(study, cli):
    with ScriptedServer(writer) as server:
        command = f"questions generate sources -o q.csv --judgments j.csv --endpoint {server.url} --model m --json"
        result = cli(*command.split(), cwd=study).json
    assert (result["kept"], result["written_by"], result["rejected"]) == (4, "model", [])
    opened = frozen(study)
    texts = {key: text for key, text, _ in opened.questions}
    labelled = {texts[one.question_id]: opened.snapshot.positions[one.unit_id] for one in opened.judgments}
    assert all(word in opened.snapshot.text(labelled[text]) for word, text in ASKED.items())
    assert {question.kind for question in opened.questions} == {"model-written"}
    # Of payment, stop and ward, the quotation has two.
    assert {row["text"]: row["shared_wording"] for row in result["questions"]}[ASKED["hospital"]] == 0.67


def test_passages_are_drawn_from_each_document_in_turn(study):
    assert {row["document"] for row in generate(study, count=2).held.rows} == {"heating", "travel"}


def test_a_sentence_that_a_document_repeats_labels_the_unit_that_the_model_saw(study):
    same, filler = (
        "The pass must be handed back " + "at once and in person, " * 12 + "to the office.",
        "and so on " * 15,
    )
    (study / "sources/heating.md").unlink()
    (study / "sources/travel.md").write_text(f"1001 Death {filler}ends. {same}\n\n1002 Fraud {filler}ends. {same}\n")
    generate(study, lambda data: {"sentence": 2, "question": f"Return pass upon {data['sentences']['1'].split()[1]}?"})
    opened = frozen(study)
    texts = {key: text for key, text, _ in opened.questions}
    assert {texts[one.question_id]: one.unit_id for one in opened.judgments} == {
        "Return pass upon Death?": "travel:1001",
        "Return pass upon Fraud?": "travel:1002",
    }


@pytest.mark.parametrize(
    ("question", "reason"),
    [
        ("Is it true that payment of the heating grant stops after four weeks?", "copies the passage"),
        ("Stops after four weeks?", "copies the passage"),
        ("What does this section say about hospital?", "points at the passage"),
        ("What does the document say about hospital?", "points at the passage"),
        ("According to the passage, when does it stop?", "points at the passage"),
        ("Will my payments stop while I am on the ward?", "repeats another"),
        ("Can I keep my permit if I sell my car?", "repeats another"),
        ("The grant stops.", "not a question"),
        ("?", "not a question"),
        ("Why " * 80 + "stop?", "too long"),
        ("Do I get the heating grant in hospital?", None),
        ("Is the text message from the office enough?", None),
    ],
)
def test_the_checks(question, reason):
    screen = Screen(Wording("english"))
    screen.keep("q1", ASKED["hospital"])
    assert (screen.fault(question, RULES["heating"][0]) or [None])[0] == reason


@pytest.mark.parametrize(
    ("reply", "reason"),
    [({"sentence": 7, "question": "Why pay?"}, "no quotation"), (completion("Why?"), "malformed")],
)
def test_where_nothing_passes_each_passage_is_listed_and_nothing_is_written(study, reply, reason):
    result = generate(study, lambda data: reply)
    assert (result.ok, [each.reason for each in result.rejected]) == (False, [reason] * 4)
    assert not (study / "q.csv").exists() and not (study / "j.csv").exists()


def test_a_review_reaches_the_next_version_of_the_protocol(study, cli):
    generate(study)
    key, first = ids(study), frozen(study)
    options = ["--accept", key["bus"], "--reject", key["Savings"], "--edit", key["hospital"], "--text", "=Am I paid?"]
    result = cli("questions", "review", "q.csv", "--judgments", "j.csv", *options, "--by", "Ann", "--json", cwd=study)
    assert result.json["reviews"] == {"unreviewed": 1, "accepted": 1, "edited": 1, "rejected": 1}
    opened = frozen(study, reason="Reviewed")
    assert {text for _, text, _ in opened.questions} == {"=Am I paid?", ASKED["bus"], ASKED["care home"]}
    assert len(opened.judgments) == 3 and not opened.judgment_report.notices()
    review(study, accept=key["Savings"])
    assert sorted(frozen(study, reason="Restored").judgments) == sorted(first.judgments)


def test_a_question_that_is_emptied_in_a_spreadsheet_is_rejected_and_not_asked(study):
    generate(study)
    edit(study / "q.csv", f"{ids(study)['bus']},{ASKED['bus']},", f"{ids(study)['bus']},,")
    assert review(study).to_json()["reviews"]["rejected"] == 1
    assert {text for _, text, _ in frozen(study).questions} == set(ASKED.values()) - {ASKED["bus"]}


def test_a_review_lists_every_question(study):
    generate(study)
    [table] = [block for block in review(study).blocks() if isinstance(block, Table)]
    assert table.whole


def test_assessors_and_readers_of_figures_are_told_that_a_model_wrote_the_questions(study, cli):
    generate(study)
    with (study / "q.csv").open("a") as file:
        file.write("own,Is the bus pass valid?" + "," * 10 + "\n")
    frozen(study)
    run, key = workbench.run(study / "protocols/own.toml", notebook=False), ids(study)["hospital"]
    pool = workbench.make_pool(run, rejudge=True, questions=[key, "own"]).judging
    marked = f"{ASKED['hospital']} (model-written)"
    workbench.export_pool(study / "ann.xlsx", pool=pool)
    assert set(pd.read_excel(study / "ann.xlsx", "Pool", engine="calamine").question) == {
        marked,
        "Is the bus pass valid?",
    }
    unit = pool.show(pool.pairs[0])
    assert marked in judge(pool, assessor="Ann").unit.value and b"model-written" not in judgment_input(unit)
    assert marked in repr(workbench.search_corpus(key, pool=pool))
    assert marked in cli("pool", "next", "--assessor", "Ann", cwd=study).stdout

    note = "A model wrote 4 of the questions."
    workbench.export(run, "latex", study / "t.tex")
    assert note in (study / "t.tex").read_text() and note in workbench.make_report(run).runs[0]["notes"]
    for name in ("r.csv", "r.svg"):
        workbench.make_report(run, output=study / name)
    assert pd.read_csv(study / "r.csv").model_written.all() and "model-written" in (study / "r.svg").read_text()
    assert note in workbench.gate(run, arm="cards", max_loss=0.1).notices


def test_a_second_run_adds_questions_and_keeps_reviews_and_added_columns(study):
    first, second = (row["question_id"] for row in generate(study, count=2).held.rows)
    review(study, reject=first, edit={second: "My own words?"})
    header, *lines = (study / "q.csv").read_text().splitlines()
    (study / "q.csv").write_text("\n".join([f"{header},topic", *(f"{line},money" for line in lines)]))
    result = generate(study)
    assert [row["review"] for row in result.held.rows] == ["rejected", "edited", "unreviewed", "unreviewed"]
    assert [row["topic"] for row in csv.DictReader((study / "q.csv").read_text().splitlines())][1:3] == ["money", ""]
    assert result.usage.reused == 2 and len(frozen(study).judgments) == 3


@pytest.mark.parametrize("name", ["q.csv", "j.csv"])
def test_a_file_of_ones_own_is_never_replaced(study, name):
    (study / name).write_text(own := "question_id,text\n1,Mine?\n")
    with pytest.raises(InputError, match="left alone"):
        generate(study)
    assert (study / name).read_text() == own and not (study / "store").exists()


def test_a_review_with_a_slip_saves_nothing(study):
    generate(study)
    key, before = ids(study)["bus"], (study / "q.csv").read_bytes()
    for slip in ({"accept": [key, "m-0"]}, {"accept": key, "reject": key}, {"edit": {key: " "}}):
        with pytest.raises(InputError):
            review(study, **slip)
    assert (study / "q.csv").read_bytes() == before


def test_a_question_whose_words_fit_another_sentence_than_the_named_one_is_rejected(study):
    (study / "sources/heating.md").unlink()
    (study / "sources/travel.md").write_text(f"1001 {RULES['travel'][0]} See {'regulation 12, ' * 24}and others.\n")
    result = generate(study, lambda data: {"sentence": 2, "question": "Is my travel pass valid on a Sunday?"})
    assert [each.reason for each in result.rejected] == ["wrong quotation"]


def test_a_protocol_without_questions_is_frozen_asked_and_explored_and_gets_them_later(study):
    protocol = study / "protocols/own.toml"
    assert "heating:1001" in repr(workbench.ask(protocol, "hospital", draft=True))
    assert workbench.freeze(protocol).created and not workbench.freeze(protocol).created
    assert not workbench.freeze(protocol, refresh=True).created
    assert "heating:1001" in repr(workbench.ask(protocol, "hospital"))
    assert workbench.check_manifests(study=study).ok
    assert workbench.status(study).next_steps[0].startswith("workbench ask")
    with pytest.raises(InputError, match="questions generate"):
        workbench.run(protocol, notebook=False)

    widget = explorer(workbench.explore(study=study))
    widget.arm.value = "bm25"
    assert "Type one" in widget.static_html()
    widget.typed.value = "hospital"
    assert "discharge" in widget.reasons.value and not widget.message.value

    generate(study)
    review(study, accept=ids(study)["bus"])
    assert frozen(study, reason="Questions").frozen.version == 2
    run = workbench.run(protocol, notebook=False)
    brief = (run.folder / "data/brief.html").read_text()
    assert "4 written by a model (scripted)" in brief and "accepted 1 and edited 0" in brief and "lexical arms" in brief
    assert "model-written" in explorer(workbench.explore(run)).heading.value
    assert workbench.verify(run).ok and workbench.recompute(run).ok


def test_judgments_without_questions_are_refused(study):
    generate(study)
    (study / "protocols/own.toml").write_text(PROTOCOL + INPUTS[INPUTS.index("[judgments]") :])
    with pytest.raises(InputError, match="no questions"):
        workbench.freeze(study / "protocols/own.toml")


def test_the_widget_saves_each_review_and_refuses_one_of_a_question_that_has_changed(study):
    first = generate(study).held.rows[0]["question_id"]
    widget = question_review("q.csv", "j.csv", reviewer="Ann", study=study)
    review(study, edit={first: "<b>Other</b> words?"}, by="Bob")
    widget.words.value = "My words?"
    widget.guarded(widget.edit)()
    assert "Nothing was saved" in widget.message.value and "&lt;b&gt;Other" in widget.question.value
    for action in (widget.edit, widget.reject, widget.accept):
        widget.guarded(action)()
    rows = review(study).rows
    assert [row["review"] for row in rows] == ["edited", "rejected", "accepted", "unreviewed"]
    assert (rows[0]["text"], rows[0]["reviewed_by"]) == ("My words?", "Ann")


def test_passages_are_drawn_from_the_newest_edition_alone(study):
    (study / "c.csv").write_text(
        "document_id,edition_of,effective\nheating,Rules,2020-01-01\ntravel,Rules,2024-01-01\n"
    )
    assert [row["document"] for row in generate(study, catalogue=study / "c.csv").held.rows] == ["travel"]
