"""A hit that is too large for a package is delivered in part."""

import json

import pytest

import workbench
from tests.evidence.corpora import FIRST, gaps_of, passages
from tests.evidence.test_packing import link
from tests.recomputation.test_packages import write
from tests.recomputation.test_recompute import differing, run_of
from tests.report.test_brief import page_of
from tests.widgets.reading import words
from workbench.errors import CheckError
from workbench.store.packages import Omission
from workbench.widgets import explorer

ROWS = [f"| Route {n} | ferry fare from quay {n % 7} | €{n % 90} |\n" for n in range(2200)]
ROWS[1500] = "| Route 1500 | ferry fare from Tobermory | €14 |\n"
TEXTS = {"fares": "".join(ROWS), "dogs": "Dogs travel free.", "bikes": "A bicycle needs a ticket."}
QUESTION = "What is the ferry fare from Tobermory?"


@pytest.fixture
def corpus(tmp_path):
    vocabulary = "concept,label\nferry,Ferry\n"
    profiles = [{"id": "p", "when_all": ["ferry"], "requires": [{"unit_id": "fares"}]}]
    return passages(tmp_path, TEXTS, {"vocabulary.csv": vocabulary, "profiles.json": profiles}).link()


def test_a_table_of_100_kb_gives_the_part_with_the_row_from_protocol_to_recompute(tmp_path):
    assert len(TEXTS["fares"].encode()) > 100_000
    protocol = """
        name = "p"
        corpus.sources = "corpus.jsonl"
        questions.path = "q.csv"
        judgments = {path = "j.csv", labelled_by = "model"}
        arms = [{name = "bm25", kind = "length-aware"}, {name = "other", kind = "external", path = "other.run"}]
    """
    files = {
        "corpus.jsonl": "\n".join(json.dumps({"_id": name, "text": text}) for name, text in TEXTS.items()),
        "q.csv": f"question_id,text\nq,{QUESTION}\n",
        "j.csv": "question_id,unit_id,grade\nq,fares,2\n",
        "other.run": "q Q0 dogs 1 2 x\nq Q0 fares 2 1 x\n",
    }
    path = write(tmp_path, protocol, files)
    run = run_of(path)
    assert workbench.verify(run).ok
    checked = workbench.recompute(run)
    assert (differing(checked), checked.agrees("packages")) == ({}, True)

    package = workbench.ask(path, QUESTION, arm="bm25")
    [unit] = package.to_json()["units"]
    [(page, start, end)] = unit["spans"]
    assert unit["partial"] is True
    assert ROWS[1500] in unit["text"]
    assert unit["text"].encode() == TEXTS["fares"].encode()[start:end]
    assert [record.parts for record in run.packages] == [{"fares": (page, start, end)}] * 2
    [gap] = gaps_of(package, "partial-unit")
    assert gap.items == (f"delivered: page {page}, bytes {start} to {end}", "read: --part 1 to 4")
    assert "".join(workbench.read(path, "fares", part=n).text for n in range(1, 5)) == TEXTS["fares"]
    assert [row["answer_delivered"] for row in run.lines("measures.jsonl")] == [0, 0]

    assert "Hit 1, in part: fares" in repr(package)
    assert "in part, passage fares" in page_of(run).text_content()
    assert gap.items[0] in words(explorer(workbench.explore(run)).columns[0].foot)


def test_without_a_matching_word_the_first_part_is_delivered(corpus):
    assert corpus.ask("zebras", ["fares"]).units[0]["text"].startswith(ROWS[0])


def test_a_part_brings_the_links_of_its_unit_and_does_not_satisfy_a_profile(corpus):
    package = corpus.link(link("fares", "dogs", "exception")).ask(QUESTION, ["fares"])
    assert package.record.unit_ids == ["fares", "dogs"]
    assert (package.status, package.record.required_delivered) == ("insufficient", 0)
    assert gaps_of(package, "required-missing")[0].items == ("fares",)


def test_a_qualification_is_never_delivered_in_part(corpus):
    package = corpus.link(link("dogs", "fares", "exception")).ask(QUESTION, ["dogs", "fares"])
    assert package.record.omissions == [Omission("fares", "too-large", "dogs")]


def test_version_1_leaves_it_out(corpus):
    assert corpus.ask(QUESTION, stages=FIRST).record.omissions == [Omission("fares", "too-large")]


@pytest.mark.parametrize("shift", [1, 200_000])
def test_a_record_whose_part_was_moved_is_refused(corpus, shift):
    record = corpus.ask(QUESTION).record
    part = record.parts["fares"]
    moved = part._replace(start=part.start + shift, end=part.end + shift)
    with pytest.raises(CheckError, match="was changed"):
        corpus.packer().hydrate(record._replace(parts={"fares": moved}))
