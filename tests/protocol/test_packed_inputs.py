"""Collections as they are published: gzipped, or as a zipped BEIR folder."""

import gzip
import zipfile

import pytest

import workbench
from tests.studies import JUDGMENTS, QUESTIONS, edit, tiny_study
from workbench.tables import archive


@pytest.fixture
def protocol(tmp_path):
    return tiny_study(tmp_path / "study")


def results(protocol):
    workbench.freeze(protocol)
    run = workbench.run(protocol, notebook=False)
    return run.arms, [(each.arm, each.question_id, each.unit_ids) for each in run.rankings]


def zipped(protocol, splits=("test",)):
    data = protocol.parents[1] / "data"
    with zipfile.ZipFile(data / "tiny.zip", "w", zipfile.ZIP_DEFLATED) as packed:
        packed.write(data / "corpus.jsonl", "tiny/corpus.jsonl")
        rows = (line.split(",") for line in QUESTIONS.splitlines()[1:])
        packed.writestr("tiny/queries.jsonl", "".join(f'{{"_id": "{key}", "text": "{text}"}}\n' for key, text in rows))
        for split in splits:
            packed.writestr(f"tiny/qrels/{split}.tsv", JUDGMENTS.replace(",", "\t"))
            packed.writestr(f"__MACOSX/tiny/qrels/._{split}.tsv", b"\0\5\26\7")
    for name in ("corpus.jsonl", "questions.csv", "judgments.csv"):
        edit(protocol, name, "tiny.zip")
    return data / "tiny.zip"


def test_gzipped_inputs_give_the_same_results(protocol, tmp_path):
    for path in list((protocol.parents[1] / "data").iterdir()):
        path.with_name(f"{path.name}.gz").write_bytes(gzip.compress(path.read_bytes()))
        path.unlink()
        edit(protocol, path.name, f"{path.name}.gz")
    assert results(protocol) == results(tiny_study(tmp_path / "plain"))


def test_a_zipped_beir_folder_gives_the_same_results(protocol, tmp_path):
    zipped(protocol)
    assert results(protocol) == results(tiny_study(tmp_path / "plain"))
    assert not workbench.freeze(protocol).created


def test_one_of_several_splits_must_be_named(protocol):
    zipped(protocol, ("train", "test"))
    with pytest.raises(workbench.InputError, match=r'several .* "tiny.zip/tiny/qrels/test.tsv"'):
        workbench.freeze(protocol)
    edit(protocol, 'tiny.zip"\nlabelled', 'tiny.zip/qrels/test.tsv"\nlabelled')
    assert workbench.freeze(protocol).protocol.judgments.binding.entry_count == 3


def test_a_zip_that_is_cut_short_too_large_or_of_something_else_is_refused(protocol, monkeypatch):
    path = zipped(protocol)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as packed:
        packed.writestr("corpus.jsonl", " " * 5000)
    monkeypatch.setattr(archive, "MAX_TABLE_BYTES", 1000)
    with pytest.raises(workbench.InputError, match="unpacks to more than the limit"):
        workbench.units(path)
    path.write_bytes(path.read_bytes()[:-30])
    with pytest.raises(workbench.InputError, match=r"tiny\.zip: it is damaged"):
        workbench.units(path)
    with zipfile.ZipFile(path, "w") as packed:
        packed.writestr("rules.pdf", "")
    with pytest.raises(workbench.InputError, match=r"holds no corpus\.jsonl.* Unpack it"):
        workbench.units(path)


def test_a_protocol_is_drafted_for_judgments_under_any_name(protocol):
    root = protocol.parents[1]
    (root / "data/qrels.robust.gz").write_bytes(gzip.compress(b"01 0 1.10 2\n"))
    files = {"sources": "data/corpus.jsonl", "questions": "data/questions.csv", "judgments": "data/qrels.robust.gz"}
    drafted = workbench.draft_protocol("own", **files, labelled_by="people", study=root)
    assert workbench.freeze(drafted.path).protocol.judgments.binding.entry_count == 1
