import pytest

from workbench.corpus.boundaries import BoundaryReview, boundary_verdicts, review_boundary
from workbench.corpus.structure import units
from workbench.errors import InputError
from workbench.store.study import Study


def snapshot_of(folder, text):
    (folder / "m.txt").write_text(text)
    return units(folder / "m.txt").snapshot


@pytest.fixture
def snapshot(tmp_path):
    return snapshot_of(tmp_path, "1. All pay.\n\n2. Dogs swim.\n")


def test_a_reviewers_later_word_replaces_the_earlier_and_both_are_kept(tmp_path, snapshot):
    for verdict in ("right", "wrong"):
        review_boundary(tmp_path, snapshot.unit(1), verdict, "first", "The note is missing.")
    store = Study(tmp_path).store
    assert boundary_verdicts(store, snapshot) == {1: "wrong"}
    assert len(store.records(BoundaryReview)) == 2


def test_reviewers_who_disagree_leave_a_unit_disputed(tmp_path, snapshot):
    review_boundary(tmp_path, snapshot.unit(0), "right", "first")
    review_boundary(tmp_path, snapshot.unit(0), "wrong", "second")
    assert boundary_verdicts(Study(tmp_path).store, snapshot) == {0: "disputed"}


def test_a_review_is_stale_once_its_units_text_changes(tmp_path, snapshot):
    for position in (0, 1):
        review_boundary(tmp_path, snapshot.unit(position), "right", "first")
    edited = snapshot_of(tmp_path, "1. Most pay.\n\n2. Dogs swim.\n")
    assert boundary_verdicts(Study(tmp_path).store, edited) == {0: "stale", 1: "right"}


@pytest.mark.parametrize(("verdict", "reviewer"), [("fine", "first"), ("right", " ")])
def test_a_review_needs_a_verdict_and_a_reviewer(tmp_path, snapshot, verdict, reviewer):
    with pytest.raises(InputError):
        review_boundary(tmp_path, snapshot.unit(0), verdict, reviewer)
    assert not Study(tmp_path).store.records(BoundaryReview)
