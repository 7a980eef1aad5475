"""A real small model behind a real server: `.ci/model-server pytest tests/models/test_real_model.py -s`.

This tests the path, and not the quality: whatever the model writes must end as a checked result or a counted failure.
"""

import os

import pytest

import workbench
from tests.conftest import needs
from workbench.cards.grounding import find_quotation
from workbench.models.calls import UNANSWERED, ModelCall
from workbench.protocol.card_review import open_card_review
from workbench.store.study import Study
from workbench.trials.sealed import find_trial

#: A busy processor writes a few tokens a second.
PATIENCE = ("--workers", 1, "--timeout", 900, "--retries", 0)


@pytest.fixture(scope="module")
def served():
    url = os.environ.get("WORKBENCH_TEST_ENDPOINT")
    needs(url, "no model is served: run this through .ci/model-server")
    return url, os.environ["WORKBENCH_TEST_MODEL"]


def test_a_real_model_writes_cards_for_ten_units_and_they_freeze(served, cli, tmp_path):
    protocol = workbench.init(tmp_path).protocol
    command = (
        *("cards", "generate", "data/sample/sources", "--catalogue", "data/sample/documents.csv", "--sample", 10),
        *("--endpoint", served[0], "--model", served[1], "-o", "data/cards.csv", *PATIENCE, "--json"),
    )
    result = cli(*command, cwd=tmp_path).json
    print({key: result[key] for key in ("units", "cards", "fields", "rejected_fields", "usage")})

    calls = Study(tmp_path).store.records(ModelCall).values()
    assert len(calls) == result["units"] == 10
    assert all(call.failure not in UNANSWERED and call.input_tokens > 300 and call.output for call in calls)
    assert result["cards"] + sum(not loss["field"] for loss in result["losses"]) == 10
    assert cli(*command, cwd=tmp_path).json["usage"]["reused"] == 10

    protocol.write_text(protocol.read_text() + '\n[cards]\npath = "../data/cards.csv"\nwritten_by = "model"\n')
    workbench.freeze(protocol)
    review = open_card_review(protocol)
    assert len(review.sample) == result["cards"] and not review.cards.report.notices
    for item in map(review.show, review.sample):
        assert item.card.producer.name == served[1]
        assert all(find_quotation(field.quotation, item.text) for field in item.card.fields.values() if field.quotation)


def test_a_real_model_answers_three_questions_in_a_sealed_trial(served, cli, tmp_path):
    protocol = workbench.init(tmp_path).protocol
    # The model reads 8,192 tokens at most.
    protocol.write_text(protocol.read_text().replace("package_bytes = 32768", "package_bytes = 4096"))
    workbench.freeze(protocol)
    run = workbench.run(protocol, notebook=False)
    (tmp_path / "small.toml").write_text(
        f'name = "small"\nhypothesis = "The path works."\nrun = "{run.run_id}"\narms = ["cards"]\n'
        f'questions = ["q01", "q24", "q28"]\nmax_tokens = 500\n[[models]]\nname = "{served[1]}"\n'
    )
    result = cli("trial", "small.toml", "--endpoint", served[0], *PATIENCE, "--json", cwd=tmp_path).json
    [row] = result["conditions"]
    print(row)

    answers = find_trial(result["trial"]).answers
    assert [answer.question_id for answer in answers] == ["q01", "q24", "q28"]
    assert row["failed"] < 3 and row["input_tokens"] > 900
    assert row["grounded"] + row["unsupported"] + row["uncited"] == sum(len(answer.claims) for answer in answers)
    assert cli("verify", result["trial"], "--json").json["ok"]
