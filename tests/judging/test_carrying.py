"""A protocol's next version keeps its units, or its labels follow their text to the new ones."""

import shutil

import pytest

import workbench
from tests.cards.test_generate import card
from tests.models.scripted import ScriptedServer
from tests.widgets.reading import parsed, words
from workbench.cards.semantic import SemanticCards
from workbench.corpus.build import build_snapshot
from workbench.errors import CheckError, InputError
from workbench.judging.labelling import next_unit
from workbench.lineage.appending import changes_of
from workbench.lineage.ledger import Ledger
from workbench.protocol import derive
from workbench.protocol.opened import OpenProtocol
from workbench.runs.rescoring import preview
from workbench.store.carries import Carry
from workbench.store.objects import object_file
from workbench.store.runs import find_run
from workbench.store.study import open_study
from workbench.widgets import corpus_browser, judge

RULES = ["Every boat needs a permit.", "Dogs are not allowed on the quay.", "The fee is due in March."]
AMENDED = ["Swimming is forbidden.", "Every boat\nneeds a permit.", "Dogs are allowed on the quay.", RULES[2]]
JUDGMENTS = '[judgments]\npath = "../j.csv"\nlabelled_by = "people"\n'
PROTOCOL = """name = "p"
[corpus]
sources = ["../law.txt"]
[questions]
path = "../q.csv"
[[arms]]
name = "bm25"
kind = "length-aware"
"""


def numbered(rules):
    return "".join(f"{number}. {rule}\n\n" for number, rule in enumerate(rules, 1))


@pytest.fixture
def protocol(tmp_path):
    (tmp_path / "protocols").mkdir()
    (tmp_path / "law.txt").write_text(numbered(RULES))
    (tmp_path / "q.csv").write_text("question_id,text\nq1,permit\nq2,dogs\nq3,fee\n")
    (tmp_path / "j.csv").write_text(
        "question_id,unit_id,document_id,page,start,end,grade\nq1,law:1,,,,,2\nq2,,law,1,35,45,1\n"
    )
    path = tmp_path / "protocols" / "p.toml"
    path.write_text(PROTOCOL + JUDGMENTS)
    workbench.freeze(path)
    return path


@pytest.fixture
def upgraded(monkeypatch):
    """Stands for a release that names the same text otherwise: it counts from 2."""

    def build(store, *arguments, **options):
        snapshot = build_snapshot(store, *arguments, **options)
        ids = store.put_json(["law:2", "law:3", "law:4"], "snapshot unit_id")
        index = snapshot.index.model_copy(update={"parts": snapshot.index.parts | {"unit_id": ids}})
        return type(snapshot)(store, store.put(index.to_bytes(), "snapshot"))

    return lambda: monkeypatch.setattr(derive, "build_snapshot", build)


def test_a_new_arm_keeps_the_units_after_an_upgrade(protocol, upgraded):
    first = workbench.freeze(protocol).protocol
    upgraded()
    protocol.write_text(PROTOCOL + 'analyzer = "english"\n' + JUDGMENTS)
    second = workbench.freeze(protocol, reason="stems")
    assert (second.version, second.protocol.corpus.snapshot, second.moves) == (2, first.corpus.snapshot, [])
    assert workbench.verify(workbench.run(protocol, notebook=False)).ok


def test_a_refresh_that_would_lose_labels_is_refused_and_carrying_loses_none(protocol, upgraded):
    pool = workbench.make_pool(workbench.run(protocol, notebook=False)).judging
    pool.label(workbench.Assessor("Ann"), ("q3", "law:3"), 2)
    upgraded()
    with pytest.raises(InputError, match=r"(?s)2 labels would name no unit.*law:1 -> law:2.*3 lie on unchanged words"):
        workbench.freeze(protocol, refresh=True)
    with pytest.raises(InputError, match="1 graded pair that a pool has not closed"):
        workbench.carry(protocol)
    workbench.close_pool(pool)
    carried = workbench.carry(protocol)
    assert [label.unit_ids for label in carried.labels] == [["law:2"], ["law:3"], ["law:4"]]
    assert "--refresh" in carried.notices[-1]
    frozen = workbench.freeze(protocol, refresh=True, reason="new units")
    assert frozen.to_json()["units"][2] == {"old_unit_id": "law:3", "unit_ids": ["law:4"]}
    assert frozen.protocol.judgments.binding.entry_count == 3


def amend(protocol, rules=AMENDED):
    (protocol.parent.parent / "law.txt").write_text(numbered(rules))


def judged(protocol):
    home = open_study(protocol.parent.parent)
    return {each[:3] for each in OpenProtocol(home.store, workbench.freeze(protocol).digest).judgments}


def states(carried):
    return [(row["old_unit_id"], row["state"], row["unit_id"]) for row in carried.to_json()["labels"]]


def test_carrying_makes_a_version_that_the_next_freeze_pins_and_no_earlier_run_sees(protocol, tmp_path):
    first, file = workbench.run(protocol, notebook=False), (tmp_path / "j.csv").read_bytes()
    amend(protocol)
    with pytest.raises(InputError, match="Of 2 labels, 1 lie on unchanged words, 1 on words that have changed"):
        workbench.freeze(protocol, reason="amended")
    assert workbench.carry(protocol, dry_run=True).version is None
    carried = workbench.carry(protocol)
    assert states(carried) == [("law:1", "same", "law:2"), ("law:2", "changed", "law:3")]
    assert (carried.unanswered, carried.version.version) == (["q2"], 2)
    assert workbench.carry(protocol).version == carried.version
    assert workbench.freeze(protocol, reason="amended").protocol.judgments.binding.digest == carried.version.digest
    assert judged(protocol) == {("q1", "law:2", 2)}
    assert (tmp_path / "j.csv").read_bytes() == file
    view = workbench.view_manifest("j.csv", corrected_as_of="now", study=tmp_path)
    assert view.version.manifest.version == 1
    assert preview(find_run(first), corrected_as_of="now").record.manifests[1].version == 1
    store = open_study(tmp_path).store
    changes = changes_of(store, Ledger(store).lineages[carried.version.lineage_id].versions[carried.version.digest])
    assert sorted(change.reason for change in changes) == ["carried", "carried", "text-changed"]
    assert workbench.recompute(workbench.run(protocol, notebook=False)).ok


def test_advice_names_the_protocol_by_its_path_from_the_current_folder(protocol, upgraded, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    upgraded()
    with pytest.raises(InputError, match=r"`workbench carry protocols/p\.toml`"):
        workbench.freeze(protocol, reason="Upgraded.", refresh=True)
    assert 'Next: workbench freeze protocols/p.toml --refresh --reason "…"' in workbench.carry().notices


def test_carried_labels_last_through_a_new_arm_and_a_third_edition(protocol):
    amend(protocol)
    workbench.carry(protocol)
    workbench.freeze(protocol, reason="amended")
    protocol.write_text(PROTOCOL + 'analyzer = "english"\n' + JUDGMENTS)
    workbench.freeze(protocol, reason="stems")
    assert judged(protocol) == {("q1", "law:2", 2)}
    amend(protocol, ["Flags are flown at noon.", *AMENDED])
    assert states(workbench.carry(protocol)) == [("law:2", "same", "law:3")]
    workbench.freeze(protocol, reason="amended again")
    assert judged(protocol) == {("q1", "law:3", 2)}


def test_labels_can_be_carried_after_a_freeze_that_left_them_stale(protocol):
    amend(protocol, [*RULES[:2], "The fee is due in April."])
    assert "1 label went stale" in "".join(workbench.freeze(protocol, reason="amended").notices)
    assert states(workbench.carry(protocol)) == [("law:1", "same", "law:1"), ("law:2", "same", "law:2")]
    workbench.freeze(protocol, reason="carried")
    assert judged(protocol) == {("q1", "law:1", 2), ("q2", "law:2", 1)}


def test_an_edit_of_the_old_file_is_refused_and_one_of_the_written_file_is_a_correction(protocol, tmp_path):
    amend(protocol)
    carried = workbench.carry(protocol, tmp_path / "new.csv")
    with pytest.raises(InputError, match="does not exist yet"):
        workbench.carry(protocol, tmp_path / "new.csv")
    with (tmp_path / "j.csv").open("a") as file:
        file.write("q3,law:4,,,,,2\n")
    with pytest.raises(InputError, match="still written for the old"):
        workbench.freeze(protocol, reason="more")
    protocol.write_text(PROTOCOL + JUDGMENTS.replace("j.csv", "new.csv"))
    assert workbench.freeze(protocol, reason="amended").protocol.judgments.binding.digest == carried.version.digest
    with (tmp_path / "new.csv").open("a") as file:
        file.write("2,q3,law:4,,,,,,,\n")
    binding = workbench.freeze(protocol, reason="more").protocol.judgments.binding
    assert (binding.version, binding.regime) == (3, carried.version.regime)


def test_a_quotation_follows_its_words_into_a_renamed_file_and_an_amended_unit(protocol, tmp_path):
    (tmp_path / "quotes.csv").write_text(
        "question_id,document_id,quote,grade\nq1,law,boat needs a permit,2\nq2,law,Dogs are not allowed,2\n"
        "q3,law,The fee is due,2\n"
    )
    protocol.write_text(PROTOCOL + JUDGMENTS.replace("j.csv", "quotes.csv"))
    workbench.freeze(protocol, reason="quotes")
    (tmp_path / "act.txt").write_text(numbered(["The fee is\n*due* in May.", RULES[0], AMENDED[2]]))
    protocol.write_text(protocol.read_text().replace("law.txt", "act.txt"))
    with pytest.raises(InputError, match="2 lie on unchanged words"):
        workbench.freeze(protocol, reason="renamed")
    assert [state[1:] for state in states(workbench.carry(protocol))] == [
        ("same", "act:2"),
        ("changed", "act:3"),
        ("same", "act:1"),
    ]
    workbench.freeze(protocol, reason="renamed")
    assert judged(protocol) == {("q1", "act:2", 2), ("q3", "act:1", 2)}


def test_pooled_labels_are_carried_where_the_protocol_has_no_judgments(protocol, tmp_path):
    other = protocol.with_name("o.toml")
    other.write_text(PROTOCOL.replace('"p"', '"o"').replace("q.csv", "o.csv"))
    (tmp_path / "o.csv").write_text("question_id,text\nx1,boat permit\n")
    workbench.freeze(other)
    first = workbench.run(other, notebook=False)
    pool = workbench.make_pool(first).judging
    pool.label(workbench.Assessor("Ann"), ("x1", "law:1"), 2)
    workbench.close_pool(pool)
    amend(protocol)
    workbench.carry(other)
    workbench.freeze(other, reason="amended")
    runs = (first, workbench.run(other, notebook=False))
    records = [preview(find_run(run), corrected_as_of="now").record for run in runs]
    assert [record.manifests[1].version for record in records] == [1, 2]
    assert records[0].analysis.means == records[1].analysis.means


def test_a_changed_label_is_judged_beside_its_old_text_and_one_key_keeps_the_grade(protocol, tmp_path):
    first = workbench.run(protocol, notebook=False)
    amend(protocol)
    workbench.carry(protocol)
    workbench.freeze(protocol, reason="amended")
    second = workbench.run(protocol, notebook=False)
    with pytest.raises(InputError, match="No label of this run waits"):
        workbench.make_pool(first, changed=True)
    pool = workbench.make_pool(second, changed=True)
    assert "Dogs are [-not-] allowed" in repr(next_unit(workbench.Assessor("Ann"), pool=pool))
    widget = judge(pool, assessor="Ann")
    assert [mark.text for mark in parsed(widget.unit).iter("mark")] == ["2", "not", "3"]
    widget.shortcuts.enter("k")
    workbench.close_pool(pool)
    labels = workbench.view_manifest("j.csv", corrected_as_of="now", regime=pool_regime(second), study=tmp_path)
    assert {key: state[0] for key, state in labels.entries.states.items()} == {"q1|law:2": "2", "q2|law:3": "1"}
    assert preview(find_run(first), corrected_as_of="now").record.manifests[1].version == 1


def pool_regime(run):
    return find_run(run).record.manifests[1].regime


def test_changes_are_listed_with_their_questions_and_shown_in_the_browser(protocol):
    amend(protocol, AMENDED[:3])
    listed = workbench.changes(protocol=protocol).changes
    assert [(each.change, each.place, each.question_ids) for each in listed] == [
        ("added", "1", []),
        ("renumbered", "1 → 2", ["q1"]),
        ("changed", "2 → 3", ["q2"]),
        ("removed", "3", []),
    ]
    browser = corpus_browser(workbench.open_corpus(protocol))
    browser.changes.other.value = "the frozen text"
    browser.changes.change.pick(2)
    assert "It touches q2" in words(browser.changes.view)
    assert "not" in [mark.text for mark in parsed(browser.changes.view).iter("mark")]


def test_two_editions_in_one_corpus_are_compared_by_their_ids(protocol, tmp_path):
    (tmp_path / "new.txt").write_text(numbered(AMENDED))
    (tmp_path / "c.csv").write_text("document_id,edition_of,effective\nlaw,Act,2020-01-01\nnew,Act,2024-01-01\n")
    protocol.write_text(PROTOCOL.replace('"]', '", "../new.txt"]\ncatalogue = "../c.csv"') + JUDGMENTS)
    listed = workbench.changes("law", "new", protocol=protocol)
    assert (
        listed.summary()
        == "Units: 1 changed, 2 renumbered, 1 added, 0 removed, 0 unchanged. The changes touch 2 questions."
    )
    assert workbench.open_corpus(protocol).changes("new", "law") == listed
    assert workbench.changes(tmp_path / "law.txt", tmp_path / "new.txt", protocol=protocol) == listed
    with pytest.raises(InputError, match="neither a file nor a document"):
        workbench.changes("law", "neu", protocol=protocol)


def test_reviews_and_cards_follow_unchanged_words_and_only_the_rest_go_to_a_model(protocol, tmp_path):
    corpus = workbench.open_corpus(protocol)
    old = corpus.report.units
    for unit in old[:2]:
        corpus.review(unit, "right", "Ann")
    rows = "".join(f"{unit.unit_id},About rule {unit.label},{unit.digest}\n" for unit in old)
    (tmp_path / "cards.csv").write_text("unit_id,subject,unit_digest\n" + rows)
    protocol.write_text(PROTOCOL + JUDGMENTS + '[cards]\npath = "../cards.csv"\nwritten_by = "model"\n')
    workbench.freeze(protocol, reason="cards")
    amend(protocol)
    assert [piece.standing for piece in workbench.open_corpus(protocol).page(0).pieces] == [None, "right", None, None]
    workbench.carry(protocol)
    frozen = workbench.freeze(protocol, reason="amended").protocol
    cards = SemanticCards(corpus.study.store, frozen.corpus.semantic_cards)
    assert cards.field("subject") == ["", "About rule 1", "", "About rule 3"]
    with ScriptedServer(card) as server:
        made = workbench.generate_cards(
            tmp_path / "law.txt", server.endpoint(), tmp_path / "new.csv", keep=tmp_path / "cards.csv", study=tmp_path
        )
    assert (made.kept, made.units) == (2, 2)


def test_a_regraded_pair_is_closed_before_carrying_and_a_late_label_is_told_why_it_cannot_be(protocol):
    root, ann = protocol.parents[1], workbench.Assessor("Ann")
    pool = workbench.open_pool(workbench.make_pool(workbench.run(protocol, notebook=False), rejudge=True, study=root))
    pool.label(ann, ("q1", "law:1"), 1)
    (root / "law.txt").write_text(numbered(AMENDED))
    with pytest.raises(InputError, match="1 graded pair that a pool has not closed"):
        workbench.carry(protocol)
    workbench.close_pool(pool)
    assert [label.grade for label in workbench.carry(protocol).labels if label.question_id == "q1"] == [1]

    pool.label(ann, ("q1", "law:1"), 2)
    assert "has been carried to a new text" in " ".join(str(workbench.pool_status(pool)).split())
    with pytest.raises(InputError, match="has been carried to a new text"):
        workbench.close_pool(pool)


def test_the_gate_knows_a_renumbered_hit_and_takes_no_new_label_for_a_gain(protocol):
    root = protocol.parents[1]
    (root / "j.csv").write_text("question_id,unit_id,grade\nq1,law:1,2\nq2,law:2,1\nq3,law:3,1\nq3,law:1,1\n")
    workbench.freeze(protocol, reason="More labels")
    first = workbench.run(protocol, notebook=False)
    (root / "law.txt").write_text(numbered(["Swimming is forbidden.", *RULES]))
    workbench.carry(protocol, root / "new.csv")
    protocol.write_text(PROTOCOL + JUDGMENTS.replace("j.csv", "new.csv"))

    def run_with(*lines):
        (root / "new.csv").write_text("\n".join(["question_id,unit_id,grade", "q1,law:2,2", *lines]))
        workbench.freeze(protocol, reason="New text")
        return workbench.run(protocol, notebook=False)

    same = workbench.gate(run_with("q2,law:3,1", "q3,law:4,1", "q3,law:2,1"), arm="bm25", baseline=first, max_loss=0)
    assert (same.outcome, same.questions) == ("identical", 3)

    second = run_with("q2,law:3,1", "q3,law:4,1")
    fewer = workbench.gate(second, arm="bm25", baseline=first, max_loss=0)
    assert (fewer.difference, fewer.questions) == (0, 2)
    assert 'labels differ between the runs: 1 question. The first: "q3"' in fewer.notices[-1]
    assert "These differ for 1 question" in workbench.compare(first, second).notices[0]
    with pytest.raises(InputError, match="2 of 3 questions also have other labels"):
        workbench.gate(run_with("q2,law:3,2", "q3,law:4,1"), arm="bm25", baseline=first, max_loss=0)


@pytest.mark.parametrize("lost", ["record", "labels", "version"])
def test_the_check_fails_when_a_part_of_a_carry_is_damaged(protocol, lost):
    root = protocol.parents[1]
    (root / "law.txt").write_text(numbered(AMENDED))
    before = set(root.glob("store/records/manifests/*"))
    workbench.carry(protocol)
    assert workbench.check_manifests(study=root).ok
    store = open_study(root).store
    [(digest, carry)] = store.records(Carry).items()
    if lost == "record":
        store.record_path(Carry, digest).unlink()
        store.record_path(Carry, digest).write_text("{}")
    elif lost == "labels":
        (store.root / object_file(carry.labels)).unlink()
    else:
        (set(root.glob("store/records/manifests/*")) - before).pop().unlink()
    assert not workbench.check_manifests(study=root).ok


def test_a_bundle_without_text_serves_a_grouped_report_and_says_what_it_cannot_serve(protocol):
    root = protocol.parents[1]
    (root / "q.csv").write_text("question_id,text,topic\nq1,permit,a\nq2,dogs,b\nq3,fee,b\n")
    protocol.write_text(PROTOCOL + JUDGMENTS + '[decision]\ngroup_by = "topic"\n')
    workbench.freeze(protocol, reason="Groups")
    run = workbench.run(protocol, notebook=False)
    path = workbench.bundle(run, root / "run.zip", without_text=True).path
    assert workbench.make_report(path).tables()[0].rows == workbench.make_report(run).tables()[0].rows
    with pytest.raises(InputError, match=r"leaves out the source text, .* \(columns of questions\)"):
        workbench.make_report(path, by="topic")


def test_without_the_record_of_a_carry_the_old_labels_are_not_laid_on_the_new_text(protocol):
    root = protocol.parents[1]
    (root / "law.txt").write_text(numbered(AMENDED))
    workbench.carry(protocol)
    [record] = root.glob("store/records/carries/*")
    record.unlink()
    assert "the record of that carry is missing" in workbench.check_manifests(study=root).problems[0].problem
    workbench.carry(protocol)
    workbench.freeze(protocol, reason="New text")
    run = workbench.run(protocol, notebook=False)
    shutil.unpack_archive(workbench.bundle(run, root / "run.zip").path, root / "unpacked")
    assert workbench.check_manifests(study=root / "unpacked").ok

    record.unlink()
    protocol.write_text(PROTOCOL + 'analyzer = "english"\n' + JUDGMENTS)
    with pytest.raises(CheckError, match="the record of that carry is missing"):
        workbench.freeze(protocol, reason="Stems")


def test_where_both_editions_are_kept_a_hit_is_the_same_as_its_counterpart_in_force(protocol):
    root, first = protocol.parents[1], workbench.run(protocol, notebook=False)
    (root / "new.txt").write_text(numbered(["Swimming is forbidden.", *RULES]))
    (root / "c.csv").write_text("document_id,edition_of,effective\nlaw,Law,2020-01-01\nnew,Law,2024-01-01\n")
    protocol.write_text(PROTOCOL.replace('.txt"]', '.txt", "../new.txt"]\ncatalogue = "../c.csv"') + JUDGMENTS)
    workbench.carry(protocol)
    workbench.freeze(protocol, reason="Both editions")
    second = workbench.run(protocol, notebook=False)
    assert workbench.compare(first, second).agreement[0]["identical"] == 3
    assert workbench.gate(second, arm="bm25", baseline=first, max_loss=0).outcome == "identical"


def test_a_fork_between_a_carry_and_a_pool_of_the_old_text_says_that_its_labels_were_not_carried(
    protocol, tmp_path_factory
):
    root, clone = protocol.parents[1], tmp_path_factory.mktemp("clone")
    workbench.run(protocol, notebook=False)
    shutil.copytree(root, clone, dirs_exist_ok=True)
    pool = workbench.open_pool(workbench.make_pool(study=clone), clone)
    pool.label(workbench.Assessor("Ben"), ("q3", "law:3"), 2)
    workbench.close_pool(pool)
    (root / "law.txt").write_text(numbered(AMENDED))
    regime = workbench.carry(protocol).version.regime
    for folder in ("records", "objects"):
        shutil.copytree(clone / "store" / folder, root / "store" / folder, dirs_exist_ok=True)
    warning, command = workbench.export_manifest("j.csv", root / "m.csv", merged=True, study=root).notices
    assert "the other side's labels were not" in warning
    assert command.endswith(f"--regime '{regime}'")
