import pytest

from tests.ranking.benches import manuals as build_manuals


@pytest.fixture(scope="session")
def manuals(tmp_path_factory):
    return build_manuals(tmp_path_factory.mktemp("manuals"))
