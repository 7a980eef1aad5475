import json

import pytest

from tests.lineage.studies import JUDGMENTS, QUESTIONS, Orchard
from tests.studies import files_of
from workbench.errors import InputError
from workbench.judging.appending import Label, append_labels
from workbench.lineage.history import diff
from workbench.protocol.cohorts import pin_questions
from workbench.protocol.opened import OpenProtocol
from workbench.store.store import PendingStore

CORRECTED = JUDGMENTS.replace("q3,u4,1", "q3,u4,0")
OTHERS = "question_id,text\nq1,pear\nq2,plum\nq3,quince\nq4,sloe\n"


@pytest.fixture
def orchard(tmp_path):
    orchard = Orchard(tmp_path)
    orchard.first = orchard.freeze()
    return orchard


def labels(frozen):
    return frozen.protocol.judgments.binding


def versions(orchard, cohort="judgments.csv"):
    return [version.manifest.version for version in diff(cohort, study=orchard.root).versions]


def test_a_changed_file_shows_its_delta_asks_for_a_reason_and_appends_once(orchard):
    path = orchard.write("judgments.csv", CORRECTED.replace("q4,u4,1", "q4,u1,2"))
    before = files_of(orchard.root)
    with pytest.raises(InputError, match=r"(?s)1 added, 1 removed, 1 changed.*q3\|u4  \(1 -> 0\).*--reason"):
        orchard.freeze()
    assert files_of(orchard.root) == before
    assert labels(orchard.freeze("second look")).version == labels(orchard.freeze("second look", k1=1)).version == 2
    made = diff("judgments.csv", study=orchard.root)
    assert [change.reason for change in made.changes] == ["correction", "late-entry", "withdrawn"]
    assert [version.manifest.note for version in made.versions] == ["", "second look"]
    assert path.read_bytes() == before[path.relative_to(orchard.root)]


def test_free_text_that_opens_with_a_code_gives_that_code(orchard):
    orchard.write("questions.csv", QUESTIONS.replace("q4,elderberry\n", ""))
    orchard.freeze("Duplicate: asked twice")
    assert [change.reason for change in diff("questions", study=orchard.root).changes] == ["duplicate"]


def test_a_labellers_own_reason_column_is_not_taken_for_codes(orchard):
    orchard.write("judgments.csv", CORRECTED.replace("grade", "grade,reason").replace("u4,0", "u4,0,wrong fruit"))
    orchard.freeze("second look")
    assert [change.reason for change in diff("judgments", study=orchard.root).changes] == ["correction"]


def test_protocols_that_share_a_cohort_share_its_lineage(orchard):
    orchard.write("judgments.csv", CORRECTED)
    other = labels(orchard.freeze("second look", name="other"))
    assert (other.lineage_id, other.version) == (labels(orchard.first).lineage_id, 2)
    assert labels(orchard.freeze("catching up")).digest == other.digest
    assert versions(orchard) == [1, 2]


@pytest.mark.parametrize("name", ["fruit", "other"])
def test_a_stale_copy_pins_its_own_version_and_says_so(orchard, name):
    orchard.correct(CORRECTED)
    frozen = orchard.freeze("tuning", name=name, k1=1)
    assert (labels(frozen).version, versions(orchard)) == (1, [1, 2])
    assert any("has been superseded" in notice for notice in frozen.notices)


@pytest.mark.parametrize("name", ["fruit", "other"])
def test_an_edited_stale_copy_cannot_revert_a_correction(orchard, name):
    orchard.correct(CORRECTED)
    orchard.write("judgments.csv", JUDGMENTS + "q1,u2,1\n")
    with pytest.raises(InputError, match=r"(?s)stale copy.*q3\|u4"):
        orchard.freeze("one more", name=name)
    orchard.write("judgments.csv", CORRECTED + "q1,u2,1\n")
    assert labels(orchard.freeze("one more", name=name)).version == 3


def test_a_renamed_and_corrected_file_stays_in_its_lineage(orchard):
    orchard.write("final.csv", CORRECTED)
    binding = labels(orchard.freeze("second look", judged='path = "../data/final.csv"'))
    assert (binding.cohort, binding.version) == ("judgments.csv", 2)


@pytest.mark.parametrize("reason", [None, "another set"])
def test_another_file_of_the_same_name_is_never_taken_for_a_correction(orchard, reason):
    orchard.write("other/questions.csv", OTHERS)
    other = orchard.freeze(reason, name="other", questions="other/questions.csv")
    third = orchard.freeze(reason, name="third", questions="other/questions.csv")
    assert any("starts the new cohort" in notice for notice in other.notices)
    assert versions(orchard, "questions.csv") == [1]
    first, second, again = (one.protocol.questions.binding.lineage_id for one in (orchard.first, other, third))
    assert first != second == again


def test_a_file_that_could_be_a_correction_or_another_cohort_must_name_its_cohort(orchard):
    orchard.write("other/questions.csv", OTHERS.replace("pear", "apple"))
    with pytest.raises(InputError, match=r"`cohort = .*` under \[questions\]"):
        orchard.freeze("another set", name="other", questions="other/questions.csv")
    named = orchard.freeze(name="other", questions="other/questions.csv", asked='cohort = "hedgerow"')
    assert named.protocol.questions.binding.version == 1


def test_a_trimmed_copy_under_another_name_is_pointed_out(orchard):
    orchard.write("best.csv", JUDGMENTS.replace("q4,u4,1\n", ""))
    frozen = orchard.freeze(name="other", judged='path = "../data/best.csv"')
    assert any('much in common with "judgments.csv"' in notice for notice in frozen.notices)


def test_freeze_says_whose_name_it_records(orchard, monkeypatch):
    monkeypatch.setenv("WORKBENCH_AUTHOR", "Orchard team")
    orchard.write("judgments.csv", CORRECTED)
    assert any("given by Orchard team" in notice for notice in orchard.freeze("second look").notices)
    assert [change.by for change in diff("judgments", study=orchard.root).changes] == ["Orchard team"]


def test_other_questions_in_a_protocols_own_file_start_a_new_cohort(orchard):
    orchard.write("questions.csv", OTHERS)
    frozen = orchard.freeze("new questions")
    assert any("starts the new cohort" in notice for notice in frozen.notices)
    assert versions(orchard, "questions.csv") == [1]
    orchard.write("questions.csv", OTHERS + "q5,medlar\n")
    later = orchard.freeze("one more").protocol.questions.binding
    assert (later.lineage_id, later.version) == (frozen.protocol.questions.binding.lineage_id, 2)


def test_two_beir_folders_get_a_cohort_each(data):
    store = PendingStore()
    assert pin_questions(store, data / "obliqa" / "queries.jsonl").binding.entry_count == 2788
    second = pin_questions(store, data / "scifact" / "queries.jsonl").binding
    assert (second.cohort.partition("@")[0], second.version) == ("queries.jsonl", 1)


def test_a_new_regime_value_starts_a_new_regime_in_the_same_lineage(orchard):
    orchard.write("judgments.csv", JUDGMENTS.replace(",1\n", ",3\n"))
    binding = labels(orchard.freeze("four grades", judged='path = "../data/judgments.csv"\nregime = "0-3"'))
    assert (binding.lineage_id, binding.regime) == (labels(orchard.first).lineage_id, "0-3")
    assert {change.reason for change in diff("judgments", study=orchard.root).changes} == {"new-regime"}


def test_a_protocol_pins_pooled_labels_by_cohort_and_version(orchard):
    opened = OpenProtocol(orchard.study.store, orchard.first.digest)
    pins = {"questions": opened.frozen.questions.binding, "judgments": labels(orchard.first)}
    append_labels(opened.store, [Label("q3", "u3", 2, "", "model")], **pins, snapshot=opened.snapshot, by="pool")
    with pytest.raises(InputError, match="version"):
        orchard.freeze("pooled", judged='cohort = "judgments.csv"')
    pooled = OpenProtocol(opened.store, orchard.freeze("pooled", judged='cohort = "judgments.csv"\nversion = 2').digest)
    assert ("q3", "u3", 2, "") in pooled.judgments
    assert pooled.judgment_report.model_labelled("people")


def test_a_span_goes_stale_when_its_page_is_edited_until_the_file_states_the_new_digest(tmp_path):
    orchard = Orchard(tmp_path)

    def report(text, digest=""):
        orchard.write("corpus.jsonl", json.dumps({"_id": "u1", "text": text}))
        header = "question_id,document_id,page,start,end,grade,page_digest"
        orchard.write("judgments.csv", f"{header}\nq1,corpus,1,0,5,1,{digest}\n")
        return OpenProtocol(orchard.study.store, orchard.freeze("edit").digest).judgment_report

    assert report("apple orchard").notices() == []
    with pytest.raises(InputError, match=r"row 2: no positive judgment .* has been edited") as refusal:
        report("old apple orchard")
    assert report("old apple orchard", str(refusal.value).splitlines()[0].split()[-1].rstrip(".")).notices() == []
