import shutil

import pytest

from tests.review.studies import sample_run
from workbench.store.runs import find_run


@pytest.fixture(scope="session")
def pristine(tmp_path_factory):
    return sample_run(tmp_path_factory.mktemp("review") / "study").study.root


@pytest.fixture
def study(pristine, tmp_path, monkeypatch):
    """A copy of the sample study with one run, as the current folder."""
    root = shutil.copytree(pristine, tmp_path / "study")
    monkeypatch.chdir(root)
    monkeypatch.delenv("WORKBENCH_CONSENSUS_THRESHOLD", raising=False)
    return root


@pytest.fixture
def run(study):
    return find_run(None, study)
