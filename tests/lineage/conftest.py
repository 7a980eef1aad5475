import pytest

from tests.lineage.studies import Orchard, Stage


@pytest.fixture
def stage(tmp_path):
    return Stage(tmp_path / "stage")


@pytest.fixture
def orchard(tmp_path):
    return Orchard(tmp_path)
