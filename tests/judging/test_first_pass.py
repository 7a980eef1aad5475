# ruff: noqa: F811
import pytest

from tests.models.scripted import ScriptedServer, completion, in_turn
from tests.trials.conftest import run  # noqa: F401
from workbench.judging.assessing import Assessor
from workbench.judging.first_pass import model_judges
from workbench.judging.pools import make_pool, open_pool


def test_a_model_is_one_more_assessor_marked_as_such_whose_agreement_is_shown(run, cli):
    judging = make_pool(run, questions=["01"], rejudge=True).judging
    judging.label(Assessor("Ann"), ("01", "1.10"), 2)
    judging.label(Assessor("Ann"), ("01", "007"), 1)
    with ScriptedServer(lambda data: {"sentence": 1, "grade": 2}) as server:
        result = cli("model", "judge", "--endpoint", server.url, "--model", "m", "--json", cwd=run.study.root).json
        assert model_judges(None, server.endpoint("m"), study=run.study).usage.calls == 0
    assert [(one["assessor"], one["kind"]) for one in result["assessors"]] == [("Ann", "person"), ("m", "model")]
    assert [(found["pairs"], found["same_grade"]) for found in result["agreement"]] == [(2, 1)]
    assert [set(data) for data in server.inputs] == [{"document", "headings", "sentences", "question"}] * 2


@pytest.mark.parametrize(
    ("reply", "grades"),
    [
        ({"sentence": 0, "grade": 0}, [0, 0]),
        ({"sentence": 9, "grade": 2}, [None, None]),
        ({"sentence": 1, "grade": 7}, [None, None]),
        (completion("Two."), []),
    ],
)
def test_a_grade_that_fails_the_checks_is_not_sure_and_a_failed_call_is_no_label(run, reply, grades):
    pool = make_pool(run, questions=["01"], rejudge=True)
    with ScriptedServer(lambda data: reply) as server:
        model_judges(pool, server.endpoint())
    assert [label.grade for label in open_pool(study=run.study).labels().values()] == grades


def test_a_model_that_gives_every_pair_one_grade_is_pointed_out(run, monkeypatch):
    monkeypatch.setattr("workbench.judging.first_pass._MANY_PAIRS", 2)
    pool = make_pool(run, questions=["01"], rejudge=True)
    with ScriptedServer(in_turn(*({"sentence": 1, "grade": grade} for grade in (0, 2)))) as server:
        assert model_judges(pool, server.endpoint("tells")).only_grade is None
        assert "every pair the grade 2" in repr(model_judges(pool, server.endpoint("agrees")))
