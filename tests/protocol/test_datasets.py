import pytest

import workbench
from tests.studies import PROTOCOL, tiny_study


@pytest.fixture
def protocol(tmp_path, monkeypatch):
    """A protocol on a data set that is registered from local files."""
    monkeypatch.setenv("IR_DATASETS_HOME", str(tmp_path / "ir_datasets"))
    import ir_datasets

    files = {
        "docs_tsv": "007\tSavings count as capital.\nb\tA stay abroad ends the award.\n",
        "queries_tsv": "01\tDo savings count?\n",
        "qrels_trec": "01 0 007 1\n",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    dataset = ir_datasets.create_dataset(**{name: str(tmp_path / name) for name in files})
    ir_datasets.registry.register(f"local/{tmp_path.name}", dataset)
    text = PROTOCOL
    for file in ("corpus.jsonl", "questions.csv", "judgments.csv"):
        text = text.replace(f"../data/{file}", f"irds:local/{tmp_path.name}")
    return tiny_study(tmp_path / "study", protocol=text)


def test_a_data_set_is_frozen_like_any_input_and_a_run_does_without_it(protocol, tmp_path):
    assert workbench.freeze(protocol).digest == workbench.freeze(protocol).digest
    (tmp_path / "docs_tsv").unlink()
    run = workbench.run(protocol, notebook=False)
    assert (run.rankings[0].question_id, run.rankings[0].unit_ids, run.arms["bm25"]["R@16"]) == ("01", ["007"], 1)


def test_a_data_set_whose_content_changed_needs_a_reason(protocol, tmp_path):
    workbench.freeze(protocol)
    (tmp_path / "docs_tsv").write_text("007\tSavings never count.\n")
    with pytest.raises(workbench.InputError, match=r"docs\.jsonl .* has changed"):
        workbench.freeze(protocol)


def test_another_id_is_drift_and_an_unknown_one_is_refused(protocol):
    workbench.freeze(protocol)
    protocol.write_text(protocol.read_text().replace("irds:local", "irds:loca", 1))
    with pytest.raises(workbench.InputError, match="drifted"):
        workbench.run(protocol, notebook=False)
    with pytest.raises(workbench.InputError, match=r"row 6: ir_datasets has no data set"):
        workbench.freeze(protocol)


def test_a_document_that_is_repeated_exactly_is_read_once_and_one_with_two_texts_is_refused(protocol, tmp_path, capsys):
    first = workbench.freeze(protocol)
    once = (tmp_path / "docs_tsv").read_text()
    (tmp_path / "docs_tsv").write_text(once + "007\tSavings count as capital.\n")
    assert workbench.freeze(protocol).digest == first.digest
    assert '1 exact repeat of a document left out. The first is "007"' in capsys.readouterr().err
    (tmp_path / "docs_tsv").write_text(once + "007\tSavings never count.\n")
    with pytest.raises(workbench.InputError, match='the id "007" is repeated'):
        workbench.freeze(protocol, reason="Corrected.")
