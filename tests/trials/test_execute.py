import json

import orjson
import pytest

import workbench
from tests.models.scripted import ScriptedServer, completion, error
from tests.studies import edit, files_of
from workbench.errors import CheckError, InputError
from workbench.store.store import object_file
from workbench.trials.execute import trial
from workbench.trials.frozen import FrozenTrial
from workbench.trials.grading import Grading, grade_claim
from workbench.trials.report import show_trial

MODEL = '\n[[models]]\nname = "small"\ninput_price = 1\noutput_price = 10\n'
ARMS = 'arms = ["baseline", "theirs"]'


def claim(text, *citations):
    return {"text": text, "citations": [{"unit_id": unit_id, "quotation": words} for unit_id, words in citations]}


def answering(data):
    claims = {
        "Do": [
            claim("Savings count.", ("1.10", "count as capital")),
            claim("They count above 6,000.", ("1.10", "count as capital")),
            claim("Ask someone."),
        ],
        "Since": [claim("It ends.", ("Part 6.(a)", "ends the award"))],
    }
    return {"claims": claims.get(data["question"].split()[0], []), "false_premise": False}


def trial_file(run, settings=ARMS, models=MODEL):
    path = run.study.root / "answers.toml"
    path.write_text(f'name = "answers"\nhypothesis = "Ours helps."\nrun = "{run.run_id}"\n{settings}\n{models}')
    return path


@pytest.fixture
def server():
    with ScriptedServer(answering) as server:
        yield server


def test_every_count_is_reported_for_each_arm(run, server):
    ours, theirs = trial(trial_file(run), endpoint=server.url).rows
    expected = {
        "asked": (3, 3),
        "abstained": (1, 1),
        "claims": (4, 4),
        # "theirs" delivers nothing for q2, so there the model cites a unit that it was not given.
        "grounded": (2, 1),
        "unsupported": (1, 2),
        "uncited": (1, 1),
        "qualifications": (2, 2),
        "qualifications_lost": (2, 2),
        "lost_though_delivered": (1, 0),
        "false_premises_accepted": (1, 1),
        "insufficient_packages": (3, 3),
        "abstained_on_insufficient": (1, 1),
        "input_tokens": (300, 300),
        "cost": (0.0006, 0.0006),
    }
    assert {name: (ours[name], theirs[name]) for name in expected} == expected


def test_a_cited_qualification_is_kept_and_a_premise_that_is_challenged_is_not_accepted(run):
    careful = {"claims": [claim("There is a limit.", ("007", "above the limit"))], "false_premise": True}
    with ScriptedServer(lambda data: careful) as server:
        [row] = trial(trial_file(run, 'arms = ["baseline"]'), endpoint=server.url).rows
    assert (row["qualifications_kept"], row["false_premises"], row["false_premises_accepted"]) == (1, 1, 0)


def test_arms_differ_only_in_the_package_which_is_sent_and_recorded_exactly_as_delivered(run, server):
    report = trial(trial_file(run, f'{ARMS}\nquestions = ["01"]'), endpoint=server.url, workers=1)
    first, second = server.requests
    assert first["messages"][0] == second["messages"][0] and first | {"messages": 0} == second | {"messages": 0}
    for answer, request in zip(report.trial.answers, server.requests, strict=True):
        delivered = orjson.dumps(workbench.ask("tiny", "Do savings count?", arm=answer.arm, study=run.study).to_json())
        assert (
            run.store.get(answer.package, "") == delivered and delivered.decode() in request["messages"][1]["content"]
        )


def test_the_second_design_gives_one_package_to_each_model_and_repeat(run, server):
    file = trial_file(run, 'design = "models"\nrepeats = 2\nquestions = ["01"]', MODEL + '[[models]]\nname = "large"\n')
    report = trial(file, endpoint=server.url)
    assert [(r["model"], r["seed"]) for r in server.requests] == [
        ("small", 0),
        ("small", 1),
        ("large", 0),
        ("large", 1),
    ]
    assert len({request["messages"][1]["content"] for request in server.requests}) == 1
    assert [row["cost"] is None for row in report.rows] == [False, False, True, True]


def test_a_trial_is_frozen_before_any_answer_and_a_change_needs_a_reason(run, server):
    file = trial_file(run)
    first = trial(file, freeze_only=True)
    assert (first.frozen.version, server.requests) == (1, [])
    edit(file, 'name = "small"', f'name = "small"\nendpoint = "{server.url}"  # no part of the design')
    assert trial(file).trial.record.frozen_digest == first.digest
    edit(file, "Ours helps.", "Theirs helps.")
    with pytest.raises(InputError, match="differs from its frozen version 1 in hypothesis"):
        trial(file)
    second = trial(file, reason="Saw the answers").trial.record.frozen
    assert (second.version, second.parents, len(run.store.records(FrozenTrial))) == (2, [first.digest], 2)


def test_a_trial_is_sealed_apart_from_its_run_and_names_no_address(run, server):
    before = files_of(run.study.runs)
    report = trial(trial_file(run), endpoint=server.url)
    sealed = report.trial
    assert workbench.verify(report).ok
    assert files_of(run.study.runs) == before and workbench.verify(sealed.folder).ok
    assert not any(b"127.0.0.1" in data for data in files_of(run.study.root).values())
    edit(sealed.folder / "data/answers.jsonl", "unsupported", "grounded")
    (run.store.root / object_file(sealed.record.frozen.cases[0].package)).write_text("{}")
    assert [problem.holds for problem in workbench.verify(sealed.folder).problems] == ["", "a delivered package"]
    with pytest.raises(CheckError, match="changed since it was sealed"):
        show_trial(sealed.folder)


def test_a_failed_call_is_no_answer_and_no_abstention_and_a_second_trial_resumes(run):
    bad = {"greenfly": completion('{"claims": [', "length"), "Do savings count?": error(429)}
    file = trial_file(run, 'arms = ["baseline"]')
    with ScriptedServer(lambda data: bad.get(data["question"]) or answering(data)) as server:
        first = trial(file, endpoint=server.url, retries=0)
        bad.clear()
        second = trial(file, endpoint=server.url)
    assert [(each.ok, each.rows[0]["failed"], each.rows[0]["abstained"]) for each in (first, second)] == [
        (False, 2, 0),
        (True, 1, 0),
    ]
    assert len(server.requests) == 4 and first.trial.folder.is_dir()


def test_a_dry_run_sends_and_writes_nothing(run, server):
    file = trial_file(run, 'arms = ["baseline"]\nrepeats = 2\nmax_tokens = 100')
    before = files_of(run.study.root)
    estimate = trial(file, endpoint=server.url, dry_run=True)
    assert (estimate.calls, estimate.most_output_tokens, server.requests) == (6, 600, [])
    assert files_of(run.study.root) == before


@pytest.mark.parametrize(
    ("settings", "models", "message"),
    [
        ('arms = ["bm52"]', MODEL, 'row 4: "bm52" is not among the run\'s arms. Did you mean "bm25"'),
        ('questions = ["1"]', MODEL, '"1" is not among the run\'s questions'),
        ("repeat = 2", MODEL, 'Did you mean "repeats"'),
        ("", MODEL + '[[models]]\nname = "large"\n', "gives every arm the same model"),
        (f'design = "models"\nrepeats = 2\n{ARMS}', MODEL, "Name one arm"),
        ('design = "models"', MODEL, "needs two models"),
        ("temperature = 9", MODEL, "temperature"),
    ],
)
def test_a_wrong_or_confounded_file_is_refused_before_it_is_frozen(run, settings, models, message):
    with pytest.raises(InputError, match=message):
        trial(trial_file(run, settings, models), freeze_only=True)
    assert run.store.records(FrozenTrial) == {}


def test_there_is_no_default_endpoint(run):
    with pytest.raises(InputError, match='"small" has no endpoint'):
        trial(trial_file(run))


def test_a_grader_sees_neither_arm_nor_model_nor_check_and_grades_a_shared_claim_once(run, server):
    grading = Grading(trial(trial_file(run), endpoint=server.url).trial)
    shown = [grading.show(claim_id) for claim_id in grading.claim_ids]
    assert not any(
        word in json.dumps([c.to_json() for c in shown]) for word in ("baseline", "theirs", "small", "grounded")
    )
    [counting] = [each for each in shown if each.text == "Savings count."]
    assert counting.cited[0].text == "Savings count as capital."

    turn = grade_claim(grader="Ann", claim=counting.claim_id, grade="Partly-correct", study=run.study)
    assert (turn.graded, turn.claims) == (1, 5) and turn.next.claim_id != counting.claim_id
    assert [(row["partly_correct"], row["ungraded"]) for row in show_trial(study=run.study).rows] == [(1, 3), (1, 3)]


def test_graders_who_differ_are_shown_to_and_a_grade_can_be_changed_or_withdrawn(run, server):
    sealed = trial(trial_file(run), endpoint=server.url).trial
    first, outcomes = Grading(sealed).claim_ids[0], []
    for grader, grade in [("Ann", "correct"), ("Bo", "incorrect"), ("Bo", "not sure"), ("Ann", "withdrawn")]:
        Grading(sealed).grade(first, grade, grader)
        outcomes.append(Grading(sealed).outcome(first))
    assert outcomes == ["correct", "differing", "correct", "ungraded"] and workbench.verify(sealed.folder).ok


def test_the_commands_run_a_trial_and_grade_it(run, server, cli):
    done = cli("trial", trial_file(run), "--endpoint", server.url, "--json").json
    turn = cli("claims", "grade", done["trial"], "--grader", "Ann", "--json").json
    assert (done["conditions"][0]["grounded"], turn["claims"]) == (2, 5)
    assert "not that a claim is correct" in cli("claims", "show", cwd=run.study.root).stdout


def test_a_trial_keeps_the_claim_check_that_it_was_frozen_with(run, monkeypatch):
    file = trial_file(run, 'arms = ["baseline"]\nquestions = ["01"]')
    with monkeypatch.context() as released:
        released.setattr("workbench.trials.frozen.CHECKS", 1)
        trial(file, freeze_only=True)
    # The unit's label is 1.10, which is no sum of money.
    reply = {"claims": [claim("Savings of £1.10 count.", ("1.10", "count as capital"))], "false_premise": False}
    units = {"1.10": {"unit_id": "1.10", "label": "1.10", "text": "Savings count as capital."}}
    monkeypatch.setattr("workbench.trials.execute.delivered_units", lambda *_: units)
    with ScriptedServer(lambda data: reply) as server:
        old = trial(file, endpoint=server.url)
        edit(file, "Ours helps.", "It helps.")
        new = trial(file, endpoint=server.url, reason="The newer check")
    assert [each.rows[0]["grounded"] for each in (old, new)] == [1, 0]


def test_a_trial_can_leave_the_temperature_unsent(run, server):
    report = trial(trial_file(run, 'temperature = "none"\nquestions = ["01"]'), endpoint=server.url)
    assert report.ok and server.requests and not any("temperature" in request for request in server.requests)
    assert show_trial(study=run.study).trial.record.frozen.stated.temperature is None


def test_an_answer_to_a_cut_prompt_is_sealed_as_a_failure(run):
    (run.study.root / "long.md").write_text("Answer with care. " * 1300)
    cut = completion({"claims": [], "false_premise": False}, usage={"prompt_tokens": 2050})
    with ScriptedServer(lambda data: cut) as server:
        report = trial(trial_file(run, 'arms = ["baseline"]\nprompt = "long.md"'), endpoint=server.url)
    assert (report.ok, report.rows[0]["failed"], report.rows[0]["abstained"]) == (False, 3, 0)
    assert "3 prompt cut" in repr(report)
