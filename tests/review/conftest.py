import pytest


@pytest.fixture
def run(sample_run, monkeypatch):
    """The sample's run, in a study of its own that is the current folder."""
    monkeypatch.chdir(sample_run.study.root)
    monkeypatch.delenv("WORKBENCH_CONSENSUS_THRESHOLD", raising=False)
    return sample_run


@pytest.fixture
def study(run):
    return run.study.root
