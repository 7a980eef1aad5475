import shutil
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

import workbench
from tests.studies import files_of


@pytest.fixture
def mirror(data, tmp_path):
    """A copy of the sources, served on loopback under whatever folder is asked for."""
    folder = shutil.copytree(data / "dwp/sources", tmp_path / "served", copy_function=shutil.copyfile)
    folder.chmod(0o755)

    class Handler(SimpleHTTPRequestHandler):
        def translate_path(self, path):
            return str(folder / path.rpartition("/")[2])

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}", folder
        server.shutdown()


def test_the_example_downloads_its_sources_and_takes_the_vocabulary_only_from_a_folder(data, mirror, tmp_path):
    downloaded = files_of(workbench.init(tmp_path / "a", example="dwp", origin=mirror[0]).study.root / "data")
    copied = files_of(workbench.init(tmp_path / "b", example="dwp", origin=data / "dwp").study.root / "data")
    assert sum(path.parent.name == "sources" for path in downloaded) == 10
    assert downloaded.items() < copied.items()
    assert "vocabulary.csv" in {path.name for path in copied.keys() - downloaded.keys()}


def test_a_source_that_is_missing_or_not_the_pinned_one_is_refused_and_nothing_is_written(mirror, tmp_path):
    source = mirror[1] / "adm-chapter-p1.json"
    for spoil in (lambda: source.write_text("{}"), source.unlink):
        spoil()
        for origin in mirror:
            with pytest.raises(workbench.InputError, match=source.name):
                workbench.init(tmp_path / "study", example="dwp", origin=origin)
    assert not (tmp_path / "study").exists()


def test_a_download_that_is_refused_gives_the_status(mirror, tmp_path):
    (mirror[1] / "adm-chapter-c1.json").unlink()
    with pytest.raises(workbench.InputError, match="HTTP 404"):
        workbench.init(tmp_path / "study", example="dwp", origin=mirror[0])
