import hashlib

import pytest

from workbench.errors import CheckError
from workbench.store.records import Record
from workbench.store.store import PendingStore, Store, object_file


class Note(Record):
    folder = "notes"
    text: str


def test_a_record_is_named_by_the_digest_of_its_canonical_form(tmp_path):
    digest = Store(tmp_path).append(Note(text="é"))
    expected = '{"format":1,"text":"é"}'.encode()
    assert digest == "sha256:" + hashlib.sha256(expected).hexdigest()
    assert (tmp_path / "records/notes" / f"{digest[7:]}.json").read_bytes() == expected


def test_a_changed_object_is_refused_by_name_and_mended_by_storing_it_again(tmp_path):
    store = Store(tmp_path)
    digest = store.put(b"rule", "a source")
    (store.root / object_file(digest)).write_bytes(b"rulf")
    with pytest.raises(CheckError, match=rf"{digest[7:]} \(a source\) has been changed"):
        store.get(digest, "a source")
    store.put(b"rule", "a source")
    assert store.get(digest, "a source") == b"rule"


def test_stray_files_among_the_records_are_not_records(tmp_path):
    store = Store(tmp_path)
    digest = store.append(Note(text="a"))
    for name in (".DS_Store", f"{digest[7:]} copy.json", ".abc.partial"):
        (tmp_path / "records/notes" / name).write_text("junk")
    assert store.records(Note) == {digest: Note(text="a")}


def test_pending_work_writes_nothing_until_it_is_committed(tmp_path):
    pending = PendingStore(Store(tmp_path))
    digest = pending.append(Note(text="a"))
    assert list(pending.records(Note)) == [digest]
    assert not any(tmp_path.iterdir())
    assert pending.commit()
    assert list(Store(tmp_path).records(Note)) == [digest]


def test_pending_work_is_not_committed_over_records_that_it_never_saw(tmp_path):
    store = Store(tmp_path)
    pending = PendingStore(store)
    pending.records(Note)
    pending.append(Note(text="mine"))
    theirs = store.append(Note(text="theirs"))
    assert not pending.commit()
    assert list(store.records(Note)) == [theirs]
