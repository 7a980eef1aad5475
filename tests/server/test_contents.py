import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
from tornado.web import HTTPError

from tests.studies import files_of
from workbench.server.contents import SealedContents

TEXT = {"type": "file", "format": "text", "content": "x"}


def awaited(coroutine):
    """In a thread of its own, since the browser tests leave an event loop running in this one."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(asyncio.run, coroutine).result()


def test_jupyter_writes_nothing_into_a_sealed_folder_or_the_store(run, study):
    contents, before = SealedContents(root_dir=str(study)), files_of(study)
    for path in (run.folder / "data/brief.html", next(study.glob("store/records/seals/*"))):
        name = path.relative_to(study).as_posix()
        assert awaited(contents.get(name))["writable"] is False
        assert awaited(contents.list_checkpoints(name)) == []
        for write in (contents.create_checkpoint(name), contents.save(TEXT, name), contents.save(TEXT, name + "2")):
            with pytest.raises(HTTPError, match="never change"):
                awaited(write)
    assert files_of(study) == before
    assert not any(study.rglob(".ipynb_checkpoints"))


def test_other_files_are_saved_and_have_checkpoints(study):
    contents = SealedContents(root_dir=str(study))
    assert awaited(contents.save(TEXT, "notebooks/notes.txt"))["writable"]
    awaited(contents.create_checkpoint("notebooks/notes.txt"))
    assert (study / "notebooks/.ipynb_checkpoints/notes-checkpoint.txt").is_file()
