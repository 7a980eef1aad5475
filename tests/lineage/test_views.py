import errno
import shutil
from datetime import UTC, datetime, timedelta
from unittest.mock import Mock

import pytest

from tests.lineage.studies import FIRST, Stage, outcomes
from workbench.errors import InputError
from workbench.lineage import ledger
from workbench.lineage.checking import check
from workbench.lineage.history import diff, later_versions
from workbench.lineage.manifest import Version
from workbench.store.store import Store


@pytest.mark.parametrize(
    ("cutoff", "cause"),
    [
        ("2999-01-01T00:00:00Z", "in the future"),
        ("2001-01-01T00:00:00+02:00", "before the first version"),
        ("2025-01-01T12:00:00", "no time zone"),
        ("2025-01-01", "no time zone"),
        (datetime(2025, 1, 1), "no time zone"),
    ],
)
def test_a_cutoff_must_be_one_instant_between_the_first_version_and_now(stage, cutoff, cause):
    stage.close()
    for answer in (stage.corrected, stage.recorded):
        with pytest.raises(InputError, match=cause):
            answer(cutoff)


def test_now_is_recorded_as_an_instant(stage):
    first = stage.close()
    assert first.recorded_at <= datetime.fromisoformat(stage.corrected().to_json()["cutoff"]) <= datetime.now(UTC)


def test_a_version_does_not_count_before_it_takes_effect(stage):
    stage.close()
    stage.replace(FIRST | {"c2": "advanced"}, 1, effective="2999-01-01T00:00:00Z")
    assert stage.corrected().binding.version == stage.recorded("now").binding.version == 1


def test_recorded_time_never_runs_backwards_when_the_clock_does(stage, monkeypatch):
    first = stage.close()
    monkeypatch.setattr(ledger, "now", lambda: first.recorded_at - timedelta(days=1))
    assert stage.replace(FIRST | {"c2": "advanced"}, 1).recorded_at > first.recorded_at
    assert stage.corrected().binding.version == 2


def test_two_clones_that_close_the_same_file_agree_and_merge_without_a_fork(stage, tmp_path):
    other = Stage(tmp_path / "other")
    mine, theirs = stage.close(), other.close()
    assert (mine.manifest.lineage_id, mine.digest) == (theirs.manifest.lineage_id, theirs.digest)
    other.replace(FIRST | {"c2": "advanced"}, 1)
    stage.merge(other)
    assert check(study=stage.root).ok
    assert stage.corrected().binding.version == 2


def test_a_fork_ends_when_one_version_supersedes_both_sides(stage):
    mine, theirs = stage.fork()
    both = FIRST | {"c2": "advanced", "c3": "advanced"}
    first = diff("stage", study=stage.root).versions[0]
    assert later_versions(stage.store, stage.recorded(first.recorded_at).binding) == [mine, theirs]
    with pytest.raises(InputError, match="by its digest"):
        stage.replace(both, 2)
    with pytest.raises(InputError, match="fork"):
        stage.replace(both, mine.digest)
    with pytest.raises(InputError, match="needs a reason"):
        stage.replace(both | {"c4": "advanced"}, [mine.digest, theirs.digest], None)
    resolved = stage.replace(both, [mine.digest, theirs.digest[7:19]], None)
    assert (resolved.manifest.version, outcomes(stage.corrected())) == (3, both)
    assert {change.reason for change in diff("stage", study=stage.root).changes if change.version == 3} == {"merge"}
    assert check(study=stage.root).ok
    with pytest.raises(InputError, match="resolved since"):
        stage.corrected(theirs.recorded_at)


def test_a_regime_that_has_ended_takes_no_more_versions(stage):
    stage.close()
    stage.replace(FIRST, 1, None, regime="rules-2")
    with pytest.raises(InputError, match="has ended"):
        stage.replace(FIRST | {"c2": "advanced"}, 2, regime="rules-1")


def test_only_the_named_columns_are_stored(stage):
    stage.close("occurrence_id,name,outcome,office\nc1,Grace Private,advanced,Leeds\n", keep=["office"])
    assert stage.corrected().entries.rows() == [{"occurrence_id": "c1", "outcome": "advanced", "office": "Leeds"}]
    assert not any(b"Private" in path.read_bytes() for path in stage.store.root.rglob("*") if path.is_file())


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("occurrence_id,outcome\nc1,\n", r'row 2: "outcome" is empty'),
        ("occurrence_id,outcome,reason\nc1,advanced,\nc2,,too slow\n", r'row 3: "outcome" is empty'),
        ("occurrence_id,outcome,reason\nc1,advanced,\nc2,,withdrawn\n", r'row 3: "outcome" is empty'),
        ("occurrence_id,outcome\n", "lists no occurrence"),
        ("occurrence_id,result\nc1,advanced\n", 'no column "outcome"'),
    ],
)
def test_every_occurrence_has_exactly_one_outcome(stage, table, message):
    with pytest.raises(InputError, match=message):
        stage.close(table)


def test_closing_again_or_reordering_appends_nothing(stage):
    assert stage.close() == stage.close(dict(reversed(FIRST.items())))
    with pytest.raises(InputError, match="nothing to replace"):
        stage.replace(dict(reversed(FIRST.items())), 1)


def test_diff_gives_each_change_its_reason_and_author(stage):
    stage.close()
    table = "occurrence_id,outcome,reason,by\nc1,rejected,,\nc2,rejected,,\nc3,,Duplicate,bo\nc4,advanced,late entry,\n"
    stage.replace(table, 1)
    stage.replace({"c1": "advanced", "c2": "rejected", "c4": "waiting"}, 2, by="cy")

    def changes(*versions):
        return [
            tuple(change.model_dump().values())[1:] for change in diff("stage", *versions, study=stage.root).changes
        ]

    assert changes(1, 2) == [
        (2, "c1", "changed", "advanced", "rejected", "correction", "ada"),
        (2, "c4", "added", None, "advanced", "late-entry", "ada"),
        (2, "c3", "removed", "rejected", None, "duplicate", "bo"),
    ]
    assert changes(1, 3)[0] == (3, "c4", "added", None, "waiting", "late-entry, correction", "ada, cy")
    assert (len(changes(1, 3)), len(changes())) == (2, 5)


def test_check_names_each_file_that_is_changed(stage):
    stage.close()
    stage.replace(FIRST | {"c2": "advanced"}, 1)
    files = [path for path in stage.store.root.rglob("*") if path.is_file() and "cache" not in path.parts]
    assert len(files) == 5
    for path in files:
        original = path.read_bytes()
        path.write_bytes(original + b" ")
        assert any(path.name in problem.problem for problem in check(study=stage.root).problems)
        path.write_bytes(original)


def test_check_notices_that_a_pinned_version_was_deleted(orchard):
    orchard.freeze()
    store = orchard.study.store
    store.record_path(Version, store.digests(Version)[0]).unlink()
    assert "which is missing" in check(study=orchard.root).problems[0].problem


def test_a_stray_copy_among_the_records_is_no_damage(stage):
    stage.close()
    [record] = stage.root.glob("store/records/manifests/*")
    shutil.copy(record, record.with_stem(f"{record.stem} copy"))
    assert check(study=stage.root).ok


def test_a_view_needs_no_lock_on_a_read_only_disk(stage, monkeypatch):
    first = stage.close()
    monkeypatch.setattr(Store, "lock", Mock(side_effect=OSError(errno.EROFS, "Read-only file system")))
    assert stage.corrected().version == first
