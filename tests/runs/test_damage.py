"""Damage stops what depends on it, is named where it may matter, and stops nothing else."""

import shutil

import pytest

import workbench
from tests.debates.studies import record_review
from tests.studies import PROTOCOL, edit, tiny_study
from workbench.store.pools import Label
from workbench.store.references import REFERENCES, store_faults
from workbench.store.runs import find_run, runs_of
from workbench.store.store import object_file
from workbench.store.study import Study

OTHER = (
    PROTOCOL.replace('"tiny"', '"other"').replace("questions.csv", "asked.csv").replace("judgments.csv", "graded.csv")
)


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    """A study with the protocol `tiny`, and beside it `other`, which was run, judged, reviewed and disputed."""
    root = tmp_path_factory.mktemp("busy")
    workbench.freeze(tiny_study(root))
    tiny = workbench.run("tiny", notebook=False, study=root)
    own = set(root.glob("store/records/*/*"))
    (root / "data/asked.csv").write_text("question_id,text\na,capital abroad\n")
    (root / "data/graded.csv").write_text("question_id,unit_id,grade\na,007,2\n")
    (root / "protocols/other.toml").write_text(OTHER)
    workbench.freeze("other", study=root)
    other = workbench.run("other", notebook=False, study=root)
    workbench.ask("other", "Is a stay abroad allowed?", study=root)
    workbench.make_pool(other)
    workbench.open_pool(study=root).label(workbench.Assessor("Ada"), ("a", "1.10"), 1)
    workbench.close_pool(study=root)
    workbench.reanalyse(other, corrected_as_of="now")
    record_review(other)
    said = workbench.comment(other, author="Ada", text="This is wrong: see PMID:123.").comment_id
    workbench.confirm_label(said, author="Ada", label="refutation", study=root)
    workbench.comment(other, author="Bo", text="It is right.", reply_to=said)
    [debate] = workbench.run_once(study=root).debate_ids
    for text in ("One.", "Two."):
        workbench.speak(debate, text, author="Bo", study=root)
    return tiny, [path.relative_to(root) for path in sorted(set(root.glob("store/records/*/*")) - own)]


@pytest.fixture
def root(busy, tmp_path):
    return shutil.copytree(busy[0].study.root, tmp_path / "study")


def truncate(path):
    path.write_bytes(path.read_bytes()[:-9])


def test_with_every_other_record_damaged_a_protocol_runs_and_the_study_can_be_read(busy, root):
    tiny, others = busy
    assert {"labels", "batches", "protocols", "manifests", "turns", "sightings"} <= {
        path.parent.name for path in others
    }
    for path in others:
        truncate(root / path)
    again = workbench.run("tiny", notebook=False, study=root)
    assert again.results_digest == tiny.results_digest
    assert workbench.recompute(workbench.bundle(again, root / "run.zip").path).ok
    assert not workbench.freeze("tiny", study=root).created
    assert "cannot be read" in workbench.open_run(again).to_json()["standing"]["notices"][0]
    assert workbench.comments(study=root).damage
    assert workbench.debate_status(root).damage
    said = str(workbench.status(root).to_json()["damage"])
    assert all(path.name in said for path in others)
    with pytest.raises(workbench.CheckError, match="records/protocols"):
        workbench.run("other", notebook=False, study=root)


@pytest.mark.parametrize("file", ["runs/other/*/data/run.json", "runs/other/*/seal.json", "analyses/other/*/seal.json"])
def test_an_unreadable_run_stops_no_reading_of_the_others(busy, root, file):
    newest = workbench.run("tiny", notebook=False, study=root)
    truncate(next(root.glob(file)))
    [older] = root.glob("runs/other/*")
    older.rename(older.with_name("2001" + older.name[4:]))
    listed = workbench.comments(study=root)
    assert [posted.comment.author for posted in listed.comments] == ["Ada", "Bo"]
    assert busy[0].seal_digest in {artifact.digest for artifact in listed.artifacts}
    assert file.rpartition("/")[2] in listed.damage[0]
    assert "It is right." in str(listed)
    assert workbench.status(root).runs[-1].state == "sealed"
    assert workbench.verify(study=root, expect=newest.seal_digest).ok
    assert workbench.reanalyse(busy[0].run_id, corrected_as_of="now", study=root).record


def test_the_newest_run_is_not_passed_over_for_being_damaged(root):
    newest = workbench.run("tiny", notebook=False, study=root).folder
    newest = newest.rename(newest.with_name("2999" + newest.name[4:]))
    truncate(newest / "seal.json")
    assert find_run(None, root).folder == newest


def test_a_deleted_record_that_another_names_is_reported(busy, root):
    store = Study(root).store
    assert store_faults(store) == []
    unnoticed = set()
    for path in busy[1]:
        data = (root / path).read_bytes()
        (root / path).unlink()
        if not any(path.name[:12] in fault for fault in store_faults(store)):
            unnoticed.add(path.parent.name)
        (root / path).write_bytes(data)
    assert not unnoticed & {"protocols", "manifests", "pools", "labels"}
    assert {path.parent.name for path in busy[1]} <= REFERENCES.keys()


@pytest.mark.parametrize("folder", ["comments", "debates", "turns"])
def test_a_deleted_part_of_a_discussion_is_named_and_the_rest_is_shown(root, folder):
    found = workbench.comments(study=root).comments[0]
    digest = {"comments": found.digest, "turns": next(iter(found.debate.turns))}.get(folder, "sha256:*")
    next(root.glob(f"store/records/{folder}/{digest[7:]}.json")).unlink()
    listed = workbench.comments(study=root)
    assert listed.damage
    assert listed.comments[-1].comment.author == "Bo"


def test_a_damaged_label_is_left_out_only_by_those_who_ask_for_that(root):
    store = Study(root).store
    [digest] = store.digests(Label)
    truncate(store.record_path(Label, digest))
    assert (store.readable(Label), list(store.damage(Label))) == ({}, [digest])
    with pytest.raises(workbench.CheckError, match="has been changed"):
        store.records(Label)


def test_what_cannot_be_read_counts_against_a_claim_of_held_out(root):
    edit(root / "protocols/tiny.toml", "[questions]", '[questions]\nexposure = "held-out"')
    workbench.freeze("tiny", reason="Held out", study=root)
    for path in root.glob("store/records/sightings/*"):
        truncate(path)
    assert "cannot all be read" in workbench.run("tiny", notebook=False, study=root).record.exposure.reasons[-1]


@pytest.mark.parametrize("spoil", [truncate, lambda path: path.unlink()])
def test_a_run_with_any_damaged_object_is_refused_and_the_advice_repairs_it(tmp_path, spoil):
    frozen = workbench.freeze(protocol := tiny_study(tmp_path))
    for item in frozen.protocol.objects:
        path = tmp_path / "store" / object_file(item.digest)
        if path.stat().st_size and item.digest not in {each.entries for each in frozen.protocol.bindings}:
            spoil(path)
            with pytest.raises(workbench.CheckError, match=r"`workbench freeze protocols/tiny\.toml --refresh`"):
                workbench.run(protocol, notebook=False)
            assert not workbench.freeze(protocol, refresh=True).created
    assert runs_of(Study(tmp_path)) == []
    assert workbench.verify(workbench.run(protocol, notebook=False)).ok


@pytest.mark.parametrize("cause", ["a manifest", "the source has changed since"])
def test_refresh_is_not_advised_where_it_repairs_nothing(tmp_path, cause):
    frozen = workbench.freeze(tiny_study(tmp_path))
    if cause == "the source has changed since":
        edit(tmp_path / "data/corpus.jsonl", "four", "five")
    digest = frozen.protocol.bindings[1].entries if cause == "a manifest" else frozen.protocol.inputs[0].digest
    truncate(tmp_path / "store" / object_file(digest))
    with pytest.raises(workbench.CheckError, match="Restore it from a copy") as refused:
        workbench.run(frozen.digest, notebook=False, study=tmp_path)
    assert "--refresh" not in str(refused.value)


def test_a_changed_readable_copy_is_refused_also_by_digest(tmp_path):
    frozen = workbench.freeze(tiny_study(tmp_path))
    truncate(Study(tmp_path).frozen_copy("tiny", frozen.digest))
    with pytest.raises(workbench.CheckError, match="protocols/frozen/tiny"):
        workbench.run(frozen.digest, notebook=False, study=tmp_path)


def test_damage_between_computing_and_sealing_seals_nothing(tmp_path):
    frozen = workbench.freeze(protocol := tiny_study(tmp_path))
    results = workbench.compute(protocol)
    truncate(tmp_path / "store" / object_file(frozen.protocol.inputs[0].digest))
    with pytest.raises(workbench.CheckError, match="nothing is sealed"):
        results.seal()
    assert not any(run.seal for run in runs_of(Study(tmp_path)))
