import json

import pytest

from workbench.corpus.build import build_snapshot
from workbench.corpus.passages import is_passages, read_passages
from workbench.errors import InputError
from workbench.store.snapshot import Span, write_snapshot
from workbench.store.store import PendingStore


def units_of(path):
    snapshot = write_snapshot(PendingStore(), **read_passages(path)._asdict())
    return snapshot, [snapshot.unit(position) for position in range(len(snapshot))]


def write(tmp_path, *passages):
    path = tmp_path / "corpus.jsonl"
    path.write_text("\n".join(map(json.dumps, passages)))
    return path


def test_passages_keep_their_ids_text_and_order(tmp_path):
    path = write(tmp_path, {"_id": "9", "title": "Café", "text": " a "}, {"_id": "007", "title": "", "text": ""})
    snapshot, units = units_of(path)
    assert [(unit.unit_id, unit.text, unit.spans) for unit in units] == [
        ("9", "Café\n a ", [Span(1, 0, 9)]),
        ("007", "", [Span(2, 0, 0)]),
    ]
    assert [(document.document_id, document.continuous) for document in snapshot.documents] == [("corpus", False)]


def test_a_table_gives_the_same_units_as_json_lines(tmp_path):
    (tmp_path / "corpus.csv").write_text("Passage ID;Document;Label;Text\np;d;1.10;Some words\n")
    lines = write(tmp_path, {"_id": "p", "text": "Some words", "metadata": {"document_id": "d", "label": "1.10"}})
    assert units_of(tmp_path / "corpus.csv")[1] == units_of(lines)[1]


def test_headings_follow_from_the_numbers(tmp_path):
    rows = [("1.", "FEES"), ("1.1", "Late fees"), ("1.1.1", ""), ("1.1.1.(a)", "Pay."), ("1.10", "Nil"), ("2", "End.")]
    passages = [{"_id": label, "text": text, "document_id": "d", "label": label} for label, text in rows]
    assert [(unit.role, list(unit.section_path)) for unit in units_of(write(tmp_path, *passages))[1]] == [
        ("heading", ["FEES"]),
        ("heading", ["FEES", "Late fees"]),
        ("rule", ["FEES", "Late fees"]),
        ("rule", ["FEES", "Late fees"]),
        ("rule", ["FEES"]),
        ("rule", []),
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,text\n", "holds no passages"),
        ("id,text\na,x\nb,y\na,z\n", 'row 4: the id "a" is repeated from row 2'),
        ("id,text\n,x\n", 'row 2: "unit_id" is empty'),
    ],
)
def test_bad_passages_are_refused(tmp_path, content, message):
    (tmp_path / "corpus.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        read_passages(tmp_path / "corpus.csv")


def test_json_is_passages_only_as_an_array(tmp_path):
    (tmp_path / "a.json").write_text(' [{"id": "1", "text": "a"}]')
    (tmp_path / "b.json").write_text('{"pages": []}')
    assert [is_passages(tmp_path / name) for name in ("a.json", "b.json")] == [True, False]


def test_obliqa_has_its_stated_counts(data):
    passages = read_passages(data / "obliqa/corpus.jsonl")
    assert (len(passages.columns["unit_id"]), len(passages.documents)) == (13732, 40)


@pytest.mark.parametrize("size, warned", [(16_384, False), (16_385, True)])
def test_a_very_large_passage_stays_whole_with_a_warning(tmp_path, capsys, size, warned):
    path = write(tmp_path, {"_id": "a", "text": "Short."}, {"_id": "fees", "text": "x" * size})
    assert list(build_snapshot(PendingStore(), [path]).unit_ids) == ["a", "fees"]
    assert (f"the largest is fees, with {size:,}" in capsys.readouterr().err) == warned
