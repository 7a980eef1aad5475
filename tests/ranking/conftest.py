import pytest

from tests.ranking.benches import manuals as build_manuals
from tests.ranking.studies import Trial


@pytest.fixture(scope="session")
def manuals(tmp_path_factory):
    return build_manuals(tmp_path_factory.mktemp("manuals"))


@pytest.fixture
def trial(tmp_path):
    return Trial(tmp_path)
