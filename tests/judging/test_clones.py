"""Two assessors in two clones, and two pools over one pair: no label is lost."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test

import workbench
from tests.judging.test_pools import ABROAD, ANN, BEN, JUDGMENTS, run_of
from tests.studies import PROTOCOL, edit, files_of
from tests.widgets.reading import press, words
from workbench.errors import CheckError, InputError
from workbench.lineage.manifest import Version
from workbench.store.pools import Label, Undo
from workbench.store.study import Study
from workbench.study.manifest_tables import export_manifest
from workbench.widgets import judge

SAVINGS, CAPITAL, AWARD = ("01", "007"), ("01", "1.10"), ("q4", "007")
FILED = {CAPITAL: 2, ABROAD: 2, ("q3", "007"): 1}


class Clone:
    """A study with two pools of the same pairs. `filed` are the judgments that it began with."""

    def __init__(self, root, pools, filed):
        self.root, self.pools, self.filed, self.store = root, pools, filed, Study(root).store
        self.cohort = "judgments.csv" if filed else "questions.csv-judgments"

    def copy(self, root):
        return Clone(shutil.copytree(self.root, root), self.pools, self.filed)

    def pool(self, number=0):
        return workbench.open_pool(self.pools[number], self.root)

    def close(self, assessor=None, grades=None, number=0):
        judging = self.pool(number)
        for pair, grade in (grades or {}).items():
            judging.label(assessor, pair, grade)
        return workbench.close_pool(judging)

    def grades(self):
        rows = workbench.view_manifest(self.cohort, corrected_as_of="now", study=self.root).entries.rows()
        return {(row["question_id"], row["unit_id"]): int(row["outcome"]) for row in rows}

    def differences(self, number=0):
        rows = workbench.pool_status(self.pool(number)).to_json()["differences"]
        return {(row["question_id"], row["unit_id"]): row["labels"] for row in rows}

    def take(self, other):
        """What a merge in git comes to, since no file of a store ever changes."""
        shutil.copytree(other.store.root / "records", self.store.root / "records", dirs_exist_ok=True)
        shutil.copytree(other.store.root / "objects", self.store.root / "objects", dirs_exist_ok=True)

    def git(self, *arguments):
        identity = ["-c", "user.name=A", "-c", "user.email=a@example.org", "-c", "commit.gpgsign=false"]
        subprocess.run(["git", *identity, *map(str, arguments)], cwd=self.root, check=True, capture_output=True)

    def commit(self):
        self.git("add", "--all")
        self.git("commit", "--message", "Judge")

    def sides(self):
        versions = workbench.diff_manifest(self.cohort, study=self.root).versions
        return [version.digest for version in versions[-2:]]


def start(root, filed):
    run = run_of(root, PROTOCOL if filed else PROTOCOL.replace("[judgments]\n" + JUDGMENTS, ""))
    return Clone(root, [workbench.make_pool(run, seed=seed, rejudge=True).pool_id for seed in (0, 1)], filed)


@pytest.fixture(scope="module")
def with_judgments(tmp_path_factory):
    return start(tmp_path_factory.mktemp("judged"), FILED)


@pytest.fixture(scope="module")
def without_judgments(tmp_path_factory):
    return start(tmp_path_factory.mktemp("unjudged"), {})


@pytest.fixture(params=["with_judgments", "without_judgments"])
def origin(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def ann(with_judgments, tmp_path):
    return with_judgments.copy(tmp_path / "ann")


def fork(ann, hers, his):
    ben = ann.copy(ann.root.with_name("ben"))
    ann.close(ANN, hers)
    ben.close(BEN, his)
    ann.take(ben)
    return ben


def test_after_a_merge_in_git_status_names_the_fork_and_pool_close_keeps_both_sides(origin, tmp_path):
    ann, ben = origin.copy(tmp_path / "ann"), Clone(tmp_path / "ben", origin.pools, origin.filed)
    ann.git("init")
    ann.commit()
    ann.git("clone", ann.root, ben.root)
    for clone, assessor, grades in ((ann, ANN, {SAVINGS: 1, AWARD: 2}), (ben, BEN, {ABROAD: 1, AWARD: 0})):
        clone.close(assessor, grades)
        clone.commit()
    ann.git("pull", "--no-rebase", "--no-edit", ben.root)

    status = workbench.status(ann.root)
    assert "It has a fork" in str(status)
    assert status.next_steps[0] == f"workbench pool close --pool {ann.pools[0]}"
    closed = ann.close()
    assert (closed.merged, closed.disputed) == (2, [AWARD])
    assert ann.grades() == origin.filed | {SAVINGS: 1, ABROAD: 1}
    assert ann.differences() == {AWARD: ["Ann: 2", "Ben: 0"]}
    assert "1 difference to settle" in str(workbench.status(ann.root))

    ann.pool().settle(ANN, AWARD, 2)
    ann.close()
    ann.commit()
    ben.git("pull", "--no-rebase", "--no-edit", ann.root)
    assert ben.grades() == origin.filed | {SAVINGS: 1, ABROAD: 1, AWARD: 2}
    assert workbench.check_manifests(study=ben.root).ok
    assert not workbench.status(ben.root).unresolved


def test_two_clones_that_each_merge_the_same_sides_make_the_same_version(ann):
    ben = fork(ann, {SAVINGS: 1}, {AWARD: 0})
    ben.take(ann)
    assert ann.close().binding.digest == ben.close().binding.digest
    changes = workbench.diff_manifest(ann.cohort, 1, study=ann.root).changes
    assert {change.occurrence_id: change.by for change in changes} == {"01|007": "Ann", "q4|007": "Ben"}


def test_a_pair_that_each_clone_settled_its_own_way_goes_back_to_its_first_grade(ann):
    ben = fork(ann, {ABROAD: 1}, {ABROAD: 0})
    ben.take(ann)
    for clone, assessor, grade in ((ann, ANN, 1), (ben, BEN, 0)):
        clone.pool().settle(assessor, ABROAD, grade)
        clone.close()
    ann.take(ben)
    assert (ann.close().disputed, ann.grades(), list(ann.differences())) == ([ABROAD], FILED, [ABROAD])


@pytest.mark.parametrize("reason", [None, "merge", "correction", "late-entry"])
def test_resolving_with_the_old_file_cannot_drop_both_sides(ann, reason):
    fork(ann, {SAVINGS: 1}, {AWARD: 0})
    before, old = files_of(ann.store.root), ann.root / "data/judgments.csv"
    with pytest.raises(InputError, match=r"(?s)(?=.*01\|007)(?=.*q4\|007).*needs a reason.*--merged"):
        workbench.replace_manifest(ann.cohort, old, supersedes=ann.sides(), reason=reason, study=ann.root)
    assert files_of(ann.store.root) == before


def test_an_entry_that_was_dropped_with_a_reason_stays_out(ann):
    fork(ann, {SAVINGS: 1}, {AWARD: 0})
    (table,) = export_manifest(ann.cohort, ann.root / "merged.csv", merged=True, study=ann.root).files
    edit(table, "people,,0,", "people,,,withdrawn")
    workbench.replace_manifest(ann.cohort, table, supersedes=ann.sides(), study=ann.root)
    closed = ann.close()
    assert (closed.binding, closed.to_json()["corrected_since"]) == (None, [list(AWARD)])
    assert ann.grades() == FILED | {SAVINGS: 1}


def test_labels_that_a_stored_resolving_version_dropped_without_a_reason_are_closed_again(ann, monkeypatch):
    fork(ann, {SAVINGS: 1}, {AWARD: 0})
    with monkeypatch.context() as format_1:
        format_1.setattr("workbench.lineage.reasons.Grounds.require_fitting", lambda *_, **__: None)
        format_1.setattr(
            "workbench.lineage.reasons.Grounds.explain_dropping", lambda _, one: one._replace(reason="merge", by="ada")
        )
        workbench.replace_manifest(ann.cohort, ann.root / "data/judgments.csv", supersedes=ann.sides(), study=ann.root)
    assert workbench.check_manifests(study=ann.root).ok
    assert ann.close().closed == 2
    assert ann.grades() == FILED | {SAVINGS: 1, AWARD: 0}


def test_a_conflict_with_a_correction_is_a_difference_and_nothing_is_merged_until_it_is_settled(ann):
    ben = ann.copy(ann.root.with_name("ben"))
    edit(ben.root / "data/judgments.csv", "(a),2\nq3,007,1", "(a),0\nq3,007,2")
    workbench.freeze(ben.root / "protocols/tiny.toml", reason="A second look.")
    ann.close(ANN, {ABROAD: 1})
    ann.take(ben)
    with pytest.raises(InputError, match=r"(?s)outside the pools.*q2 Part 6.*pool settle"):
        ann.close()
    assert "0 in version 2" in ann.differences()[ABROAD][-1]
    widget = judge(ann.pool(), assessor="Cy")
    widget.mode.value = "Settle differences"
    assert "0 in version 2" in words(widget.others)
    widget.grade(1)
    widget.close_batch()
    assert ann.grades() == FILED | {ABROAD: 1, ("q3", "007"): 2}


@pytest.mark.parametrize("second", [ANN, BEN])
def test_two_pools_with_two_grades_for_one_pair_are_a_difference_in_both(ann, second):
    ann.close(ANN, {SAVINGS: 2})
    assert ann.pool(1).next_pair(ANN) == ann.pool(1).pairs[0]
    assert ann.close(second, {SAVINGS: 0, AWARD: 1}, number=1).closed == 1
    assert ann.grades() == FILED | {SAVINGS: 2, AWARD: 1}
    assert ann.differences(0) == {SAVINGS: sorted(["Ann: 2", f"{second.name}: 0 in the pool {ann.pools[1]}"])}
    assert list(ann.differences(1)) == [SAVINGS]

    ann.pool(1).settle(BEN, SAVINGS, 1)
    ann.close(number=1)
    assert (ann.grades()[SAVINGS], ann.differences(0), ann.close(number=0).binding) == (1, {}, None)


def test_the_widget_does_not_settle_labels_that_it_has_not_shown(ann):
    ann.pool(0).label(ANN, SAVINGS, 2)
    ann.pool(1).label(BEN, SAVINGS, 0)
    widget = judge(ann.pool(), assessor="Cy")
    widget.mode.value = "Settle differences"
    ann.pool(1).label(BEN, SAVINGS, 1)
    press(widget, "Grade 0")
    assert "the set of labels changed" in words(widget.message)
    assert "Ben: 1 in the pool" in words(widget.others)
    widget.grade(1)
    assert ann.differences() == {}


def test_a_closed_version_whose_record_is_gone_is_noticed_everywhere(origin, tmp_path):
    ann = origin.copy(tmp_path / "ann")
    closed = ann.close(ANN, {SAVINGS: 1}).binding
    (digest,) = (digest for digest, version in ann.store.records(Version).items() if version.digest == closed.digest)
    ann.store.record_path(Version, digest).unlink()

    assert "which is missing" in workbench.check_manifests(study=ann.root).problems[0].problem
    assert "which is missing" in workbench.status(ann.root).unresolved[0].problem
    run_id = workbench.status(ann.root).runs[0].run_id
    for refused in (ann.grades, ann.close, lambda: workbench.reanalyse(run_id, corrected_as_of="now", study=ann.root)):
        with pytest.raises(CheckError, match="which is missing"):
            refused()
    assert workbench.verify(run_id, study=ann.root).ok


def test_a_pool_is_not_closed_while_a_label_that_a_record_names_is_gone(ann):
    ann.close(ANN, {SAVINGS: 1})
    ann.store.record_path(Label, *ann.store.digests(Label)).unlink()
    assert not workbench.check_manifests(study=ann.root).ok
    with pytest.raises(CheckError, match="Nothing was closed"):
        ann.close(BEN, {AWARD: 0})


def standing_labels(store):
    """From the records alone, by the rule of docs/spec/judging.md."""
    undone = {undo.label for undo in store.records(Undo).values()}
    live = {digest: label for digest, label in store.records(Label).items() if digest not in undone}
    return {digest: label for digest, label in live.items() if all(digest not in one.replaces for one in live.values())}


WHO, POOL = st.sampled_from([0, 1]), st.sampled_from([0, 0, 1])
PAIR, GRADE = st.sampled_from([SAVINGS, ABROAD]), st.sampled_from([0, 1, 2])
#: Steps that follow at once make forks common in a short run.
THEN = st.sampled_from([["merge", "close"], ["close"], ["merge"], []])


class TwoClones(RuleBasedStateMachine):
    def __init__(self, origin):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.clones = [origin.copy(Path(self.folder.name, name)) for name in ("ann", "ben")]

    @rule(who=WHO, number=POOL, pair=PAIR, grade=GRADE, then=THEN)
    def label(self, who, number, pair, grade, then):
        self.clones[who].pool(number).label((ANN, BEN)[who], pair, grade)
        self.go_on(who, number, then)

    @rule(number=POOL, pairs=st.tuples(PAIR, PAIR), grades=st.tuples(GRADE, GRADE), who=WHO, then=THEN)
    def both_label_and_close(self, number, pairs, grades, who, then):
        for each in (0, 1):
            self.label(each, number, pairs[each], grades[each], ["close"])
        self.go_on(who, number, then)

    @rule(who=WHO, number=POOL, then=THEN)
    def undo(self, who, number, then):
        self.clones[who].pool(number).undo((ANN, BEN)[who])
        self.go_on(who, number, then)

    @rule(who=WHO, number=POOL, grade=GRADE, then=THEN)
    def settle(self, who, number, grade, then):
        judging = self.clones[who].pool(number)
        for pair in judging.differences()[:1]:
            judging.settle((ANN, BEN)[who], pair, grade)
        self.go_on(who, number, then)

    def go_on(self, who, number, then):
        if "merge" in then:
            self.merge(who)
        if "close" in then:
            self.close(who, number)

    @rule(who=WHO)
    def merge(self, who):
        self.clones[who].take(self.clones[1 - who])

    @rule(who=WHO, number=POOL)
    def close(self, who, number):
        clone = self.clones[who]
        status = clone.close(number=number).status
        standing, differences = standing_labels(clone.store), clone.differences(number)
        own = {digest: label for digest, label in standing.items() if label.pool == status.judging.digest}
        assert workbench.check_manifests(study=clone.root).ok
        for digest, label in own.items():
            pair = label.question_id, label.unit_id
            others = [one for one in standing.values() if (one.question_id, one.unit_id) == pair]
            if pair in differences:
                assert len({one.grade for one in others}) > 1
            else:
                assert clone.grades()[pair] in {label.grade, *(one.grade for one in others if digest in one.settles)}
        if clone.filed:
            assert clone.grades().keys() >= FILED.keys()

    def teardown(self):
        with self.folder:
            for who in (0, 1):
                self.merge(who)
                for number in (0, 1):
                    self.close(who, number)


def test_whatever_two_clones_label_close_and_merge_each_standing_label_counts_or_is_a_listed_difference(origin):
    run_state_machine_as_test(lambda: TwoClones(origin), settings=settings(max_examples=10, stateful_step_count=10))
