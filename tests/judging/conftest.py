from tests.evaluation.conftest import a_binding, snapshot_of  # noqa: F401
