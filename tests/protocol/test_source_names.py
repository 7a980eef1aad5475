"""A source's name gives its id and its reader, so a change of name is a change."""

import gzip
import json
import shutil
import unicodedata

import pytest

import workbench
from tests.studies import PROTOCOL, edit, files_of, tiny_study
from workbench.protocol import draft
from workbench.protocol.opened import OpenProtocol
from workbench.recomputation.replay import cuts_the_same
from workbench.store.protocols import InputFile
from workbench.store.study import open_study

FEES, PERMITS = "1. Fees are paid first.\n\n2. Savings count.\n", "1. A boat needs a permit.\n\n2. It lasts a year.\n"


@pytest.fixture
def study(tmp_path):
    """Gives the protocol, and the folder of its sources. The judged passages are a source too."""

    def study(files):
        text = PROTOCOL.replace('"../data/corpus.jsonl"', '"../data/corpus.jsonl", "../data/rules"')
        protocol, folder = tiny_study(tmp_path / "study", protocol=text), tmp_path / "study/data/rules"
        for name, content in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(content)
        return protocol, folder

    return study


def opened(protocol, frozen):
    return OpenProtocol(open_study(protocol.parents[1]).store, frozen.digest)


def ids(protocol, frozen):
    return [document.document_id for document in opened(protocol, frozen).snapshot.documents]


def freeze_as_the_first_release(protocol, monkeypatch):
    """It stored each input's bare name, and nothing of how it was read."""

    def digested(files):
        return [InputFile(key=key, name=path.name, digest=draft.digest_file(path)) for key, path in files]

    with monkeypatch.context() as patch:
        patch.setattr(draft, "_digested", digested)
        return workbench.freeze(protocol)


def swap(one, other):
    first, second = one.read_bytes(), other.read_bytes()
    one.write_bytes(second)
    other.write_bytes(first)


@pytest.mark.parametrize("first_release", [False, True])
@pytest.mark.parametrize(
    ("change", "lines"),
    [
        (lambda at: (at / "fees.txt").rename(at / "dues.txt"), ["fees.txt was renamed dues.txt"]),
        (lambda at: (at / "fees.txt").rename(at / "fees.md"), ["fees.txt was renamed fees.md"]),
        (lambda at: shutil.copy(at / "fees.txt", at / "dues.txt"), ["dues.txt was added"]),
        (lambda at: swap(at / "fees.txt", at / "new/permits.txt"), ["fees.txt has changed", "permits.txt has changed"]),
        (lambda at: shutil.copy(at / "fees.txt", at / "new"), ["new/fees.txt was added"]),
        (lambda at: shutil.copy(at / "new/permits.txt", at), ["new/permits.txt was added"]),
    ],
)
def test_a_renamed_copied_or_swapped_source_is_a_change(study, monkeypatch, change, lines, first_release):
    protocol, folder = study({"fees.txt": FEES, "new/permits.txt": PERMITS})
    freeze_as_the_first_release(protocol, monkeypatch) if first_release else workbench.freeze(protocol)
    change(folder)
    with pytest.raises(workbench.InputError, match="has drifted"):
        workbench.run(protocol, notebook=False)
    with pytest.raises(workbench.InputError, match="Say why"):
        workbench.freeze(protocol)
    frozen = workbench.freeze(protocol, reason="Tidied.")
    assert [line.replace(" (corpus.sources)", "") for line in frozen.changes] == lines


def test_removing_one_of_two_identical_sources_is_a_change(study):
    protocol, folder = study({"fees.txt": FEES, "dues.txt": FEES})
    workbench.freeze(protocol)
    (folder / "dues.txt").unlink()
    assert workbench.freeze(protocol, reason="A copy.").changes == ["dues.txt (corpus.sources) was removed"]


def test_a_move_or_another_spelling_of_an_accent_that_keeps_the_id_is_no_change(study):
    protocol, folder = study({"café.txt": FEES, "a/index.md": FEES, "b/index.md": PERMITS})
    workbench.freeze(protocol)
    (folder / "café.txt").rename(folder / "a" / unicodedata.normalize("NFD", "café.txt"))
    folder.rename(folder.with_name("moved"))
    edit(protocol, "data/rules", "data/moved")
    assert not workbench.freeze(protocol).created


def test_namesakes_get_ids_from_their_folders_which_then_count(study):
    protocol, folder = study({"index.md": FEES, "en/fees/index.md": FEES, "en/permits/index.md": PERMITS})
    frozen = workbench.freeze(protocol)
    assert ids(protocol, frozen) == ["fees/index", "index", "permits/index", "corpus"]
    assert cuts_the_same(opened(protocol, frozen))
    (folder / "en/fees").rename(folder / "en/dues")
    frozen = workbench.freeze(protocol, reason="Tidied.")
    assert frozen.changes == ["fees/index.md (corpus.sources) was renamed dues/index.md"]


def test_the_order_of_tables_counts_and_that_of_documents_does_not(study):
    protocol, _ = study({"fees.txt": FEES, "more.csv": "id,text\nx,Savings count.\n"})
    edit(protocol, '"../data/rules"', '"../data/rules/more.csv", "../data/rules/fees.txt"')
    workbench.freeze(protocol)
    edit(protocol, '"../data/corpus.jsonl"', '"../data/rules/fees.txt", "../data/corpus.jsonl"')
    assert not workbench.freeze(protocol).created
    edit(protocol, '"../data/rules/fees.txt"', '"../data/rules/more.csv"')
    [change] = workbench.freeze(protocol, reason="Sorted.").changes
    assert change == "the tables of passages (corpus.sources) are in another order"


def test_namesakes_that_the_first_release_could_read_keep_their_ids(study, monkeypatch):
    stating = json.dumps({"document_id": "charges", "pages": [FEES]})
    protocol, folder = study({"a/rules.json": stating, "b/rules.txt": PERMITS})
    first = freeze_as_the_first_release(protocol, monkeypatch)
    assert b"read_as" not in first.protocol.to_bytes()
    assert ids(protocol, first) == ["charges", "rules", "corpus"]
    before = files_of(protocol.parents[1])
    assert not workbench.freeze(protocol).created
    assert not workbench.freeze(protocol, refresh=True).created
    assert files_of(protocol.parents[1]) == before
    (folder / "b/rules.txt").write_text(FEES)
    assert workbench.freeze(protocol, reason="Amended.").changes == ["rules.txt (corpus.sources) has changed"]


def test_a_file_that_only_an_upgrade_made_readable_is_a_notice_until_a_refresh(study, monkeypatch):
    protocol, folder = study({"fees.txt": FEES})
    freeze_as_the_first_release(protocol, monkeypatch)
    (folder / "more.csv.gz").write_bytes(gzip.compress(b"id,text\nx,Savings count.\n"))
    again = workbench.freeze(protocol)
    assert not again.created
    assert "leaves out more.csv.gz" in again.notices[-1]
    assert ids(protocol, workbench.freeze(protocol, refresh=True)) == ["fees", "corpus", "more"]
    (folder / "most.csv.gz").write_bytes(gzip.compress(b"id,text\ny,Stays count.\n"))
    with pytest.raises(workbench.InputError, match=r"most\.csv\.gz .* was added"):
        workbench.freeze(protocol)


def test_naming_such_a_file_is_a_change(study, monkeypatch):
    protocol, folder = study({"fees.txt": FEES})
    freeze_as_the_first_release(protocol, monkeypatch)
    (folder.parent / "more.csv.gz").write_bytes(gzip.compress(b"id,text\nx,Savings count.\n"))
    edit(protocol, '"../data/rules"', '"../data/rules", "../data/more.csv.gz"')
    with pytest.raises(workbench.InputError, match=r"more\.csv\.gz .* was added"):
        workbench.freeze(protocol)
