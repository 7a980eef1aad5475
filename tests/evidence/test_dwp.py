"""Packages on real guidance, with the cards arm and the default budget."""

import csv
import re
from collections import defaultdict
from statistics import mean, median

import orjson
import pytest

from tests.evidence.corpora import FIRST, Corpus, gaps_of
from workbench.store.questions import Question


def rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


@pytest.fixture(scope="module")
def dwp(data):
    return Corpus(data / "dwp")


@pytest.fixture(scope="module")
def pack(data, dwp):
    questions = [Question(row["question_id"], row["text"]) for row in rows(data / "dwp/questions.csv")]
    rankings = dwp.rankers.rank("cards", questions, 24)
    return lambda **settings: dwp.records(dwp.packer(**settings), "cards", questions, rankings)


@pytest.fixture(scope="module")
def judged(data, dwp):
    units = defaultdict(set)
    for row in rows(data / "dwp/judgments.csv"):
        position = dwp.snapshot.position_at(row["document_id"], int(row["page"]), int(row["start"]))
        units[row["question_id"], row["role"]].add(dwp.snapshot.unit_ids[position])
    return units


def test_packages_keep_the_budget_and_are_mostly_source_text(dwp, pack):
    packer, shares = dwp.packer(), []
    for record in pack():
        delivered = packer.hydrate(record).to_json()
        assert record.bytes == len(orjson.dumps(delivered)) < 32768
        assert delivered["units"] or not record.omissions
        assert all(0 < len(unit["rationale"]) <= 200 for unit in delivered["units"])
        shares.append(sum(len(unit["text"].encode()) for unit in delivered["units"]) / record.bytes)
    assert median(shares) >= 0.70


def test_answers_are_delivered_and_closure_raises_the_retained_qualifications(pack, judged):
    def found(records, role):
        wanted = ((judged[record.question_id, role], record) for record in records)
        return [len(units.intersection(record.unit_ids)) for units, record in wanted if units]

    records = pack()
    assert mean(map(bool, found(records, "answers"))) >= 0.72
    assert sum(found(records, "requires")) > sum(found(pack(closure_depth=0), "requires"))


def test_filling_the_room_delivers_more_answers_and_related_units(pack, judged):
    def found(records, role):
        return sum(len(judged[record.question_id, role].intersection(record.unit_ids)) for record in records)

    first, newest = pack(stages=FIRST), pack()
    assert all(found(newest, role) > found(first, role) for role in ("answers", "helps"))
    assert found(newest, "requires") >= found(first, "requires")


def test_medical_treatment_abroad_brings_the_whole_rule_and_its_update(dwp):
    package = dwp.ask("Can I keep Universal Credit while having medical treatment abroad?", arm="cards")
    [rule] = [unit for unit in package.units if unit["label"] == "C1988"]
    assert re.findall(r"Example (\d)", rule["text"]) == ["1", "2", "3"]
    updates = [unit for unit in package.units if unit["path"] == [(rule["unit_id"], "update", "machine-found")]]
    assert "adm-memo-09-25:11" in [unit["unit_id"] for unit in updates]


@pytest.mark.parametrize(
    ("question_id", "words"),
    [("staff-008", "is ambiguous"), ("staff-018", "names no benefit")],
)
def test_what_a_staff_question_leaves_unsaid_is_a_gap(data, dwp, question_id, words):
    [text] = [row["text"] for row in rows(data / "dwp/staff-questions.csv") if row["question_id"] == question_id]
    assert any(words in gap.get("detail", "") for gap in dwp.ask(text, arm="cards").to_json()["gaps"])


def test_a_misleading_pointer_is_machine_found_until_a_review_marks_it(dwp, tmp_path):
    source, target = "adm-chapter-p4:P4019", "adm-chapter-p4:P4051"
    assert dwp.ask("mobility in a care home", [source]).record.steps[target] == (source, "references", "machine-found")
    (tmp_path / "links.csv").write_text("source,target,relation\nP4019,P4051,scope-mismatch\n")
    package = dwp.ask("mobility in a care home", [source], links=dwp.find_links(tmp_path / "links.csv"))
    assert target not in package.record.unit_ids
    assert [gap.subject for gap in gaps_of(package, "scope-mismatch")] == [source]


def test_greenfly_gets_no_evidence_and_a_gap_that_names_it(dwp):
    package = dwp.ask("How do I get rid of greenfly?", arm="cards")
    assert (package.status, package.units) == ("insufficient", [])
    assert "greenfly" in gaps_of(package, "unknown-words")[0].items
