"""A real small model behind a real server: `.ci/model-server pytest tests/models/test_real_model.py -s`.

This tests the path, and not the quality: whatever the model writes must end as a checked result or a counted failure.
"""

import os
import re

import pytest

import workbench
from workbench.cards.generate import generate_cards
from workbench.models.calls import ModelCall
from workbench.models.endpoint import Endpoint
from workbench.protocol.card_review import open_card_review
from workbench.store.study import Study
from workbench.trials.execute import trial

#: A busy processor writes a few tokens a second.
TIMEOUT = 900
#: The model tends to repeat itself until it is stopped.
MAX_TOKENS = 300


@pytest.fixture(scope="module")
def served():
    url = os.environ.get("WORKBENCH_TEST_ENDPOINT")
    if not url:
        pytest.skip("no model is served: .ci/run runs this through .ci/model-server")
    return url, os.environ["WORKBENCH_TEST_MODEL"]


def test_a_real_model_is_asked_for_ten_cards_and_each_reply_is_kept_or_counted(served, tmp_path):
    protocol, data = workbench.init(tmp_path).protocol, tmp_path / "data"

    def generate():
        endpoint = Endpoint(*served, workers=1, timeout=TIMEOUT, retries=0, max_tokens=MAX_TOKENS)
        options = {"catalogue": data / "sample/documents.csv", "sample": 10, "study": tmp_path}
        return generate_cards([data / "sample/sources"], endpoint, data / "cards.csv", **options)

    print(result := generate())
    calls = Study(tmp_path).store.records(ModelCall).values()
    assert len(calls) == result.units == 10 and result.usage.answered
    assert all(call.input_tokens > 200 and call.output and call.served_by == served[1] for call in calls)
    assert result.cards + sum(not loss.field for loss in result.losses) == 10
    assert generate().usage.reused == 10

    # So small a model may well have no card that passes.
    assert (data / "cards.csv").exists() == (result.cards > 0)
    if result.cards:
        protocol.write_text(protocol.read_text() + '\n[cards]\npath = "../data/cards.csv"\nwritten_by = "model"\n')
        workbench.freeze(protocol)
        report = open_card_review(protocol).cards.report
        assert (report.coverage.cards, report.notices) == (result.cards, [])


def test_a_real_model_answers_three_questions_in_a_sealed_trial(served, tmp_path):
    protocol = workbench.init(tmp_path).protocol
    # The model reads 8,192 tokens at most.
    protocol.write_text(protocol.read_text().replace("package_bytes = 32768", "package_bytes = 4096"))
    workbench.freeze(protocol)
    run = workbench.run(protocol, notebook=False)
    (tmp_path / "small.toml").write_text(
        f'name = "small"\nhypothesis = "The path works."\nrun = "{run.run_id}"\narms = ["cards"]\n'
        f'questions = ["q01", "q24", "q28"]\nmax_tokens = {MAX_TOKENS}\n[[models]]\nname = "{served[1]}"\n'
    )
    print(report := trial(tmp_path / "small.toml", endpoint=served[0], workers=1, timeout=TIMEOUT, retries=0))

    [row], answers = report.rows, report.trial.answers
    calls = [run.store.record(ModelCall, answer.call) for answer in answers]
    assert [answer.question_id for answer in answers] == ["q01", "q24", "q28"]
    # The server applied the schema, even to a reply that ran on until it was cut off.
    assert all(call.failure in (None, "cut off") and re.match(r'\{\s*"claims"', call.output) for call in calls)
    assert row["failed"] == sum(bool(call.failure) for call in calls) and row["input_tokens"] > 900
    assert row["grounded"] + row["unsupported"] + row["uncited"] == sum(len(answer.claims) for answer in answers)
    assert workbench.verify(report.trial.folder).ok
