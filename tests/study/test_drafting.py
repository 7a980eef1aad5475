import tomllib

import pytest

import workbench
from tests.studies import edit, files_of, tiny_study

FILES = {"sources": "data/corpus.jsonl", "questions": "data/questions.csv"}


@pytest.fixture
def study(tmp_path):
    tiny_study(tmp_path).unlink()
    return tmp_path


@pytest.mark.parametrize("judged", [{}, {"judgments": "data/judgments.csv", "labelled_by": "people"}])
def test_a_written_protocol_keeps_its_words_names_its_files_relatively_and_freezes(study, judged):
    hypothesis = 'It\'s "better" \\ at\n£5.'
    draft = workbench.draft_protocol("mine", hypothesis=hypothesis, study=study, **FILES, **judged)
    written = tomllib.loads((study / "protocols/mine.toml").read_text("utf-8"))
    assert (written["hypothesis"], written["corpus"]["sources"]) == (hypothesis, ["../data/corpus.jsonl"])
    assert bool(workbench.freeze(draft).protocol.judgments) == bool(judged)


def test_an_edited_protocol_is_kept(study):
    edit(workbench.draft_protocol("mine", study=study, **FILES).path, "candidates = 16", "candidates = 12")
    before = files_of(study)
    assert "is kept as it is" in workbench.draft_protocol("mine", study=study, **FILES).outcome
    assert files_of(study) == before


@pytest.mark.parametrize(
    ("slip", "message"),
    [
        ({"protocol": None}, "needs a name"),
        ({"protocol": "a:b"}, "cannot be the name"),
        ({"questions": "data/question.csv"}, 'Did you mean "questions.csv"'),
        ({"judgments": "data/judgments.csv"}, "Say who made the judgments"),
    ],
)
def test_a_slip_is_refused_and_nothing_is_written(study, slip, message):
    before = files_of(study)
    with pytest.raises(workbench.InputError, match=message):
        workbench.draft_protocol(**{"protocol": "mine", **FILES, **slip}, study=study)
    assert files_of(study) == before
