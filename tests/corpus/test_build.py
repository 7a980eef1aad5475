import json
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workbench.corpus.build import build_snapshot, source_files
from workbench.errors import InputError
from workbench.store.store import PendingStore

#: Lines of every kind that the segmenter tells apart, so that chance puts each beside each.
LINES = [
    *("Fares", "Fares 50001 - 50099", "Dogs 50002", "Contents", "Dogs ..... 3", "Appendix A"),
    *("Chapter 2", "50001 All pay.", "50002", "50003 - 50009", "1. Claims", "1. a name"),
    *("2. An address.", "1.1 Scope", "1.1.1 It applies (see", "A1 Go.", "Note: é", "Example 1"),
    *("[See Memo 1]", "• Dogs", "Table 1 Fares", "Foot    2", "                    1 Ferry Act, s 2", "Page 1"),
    *("**", "** **", "----", "\u200e", "\t", " "),
    *("",),
]
lines = st.lists(st.tuples(st.sampled_from(LINES) | st.text(max_size=8), st.sampled_from(["\n", "\n\n", "\r", ""])))
pages = st.lists(lines.map(lambda parts: "".join(map("".join, parts))), max_size=5)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def build(*paths, numbering=None):
    return build_snapshot(PendingStore(), source_files(paths), numbering)


@settings(max_examples=100)
@given(pages)
def test_the_units_tile_the_source_and_their_text_rebuilds_from_their_spans(tmp_path_factory, texts):
    texts = [*texts, "The end."]
    path = tmp_path_factory.getbasetemp() / "tiled.json"
    path.write_text(json.dumps({"pages": [{"page": n, "text": text} for n, text in enumerate(texts, 1)]}))
    snapshot = build(path)
    units = [snapshot.unit(position) for position in range(len(snapshot))]
    source = [text.encode() for text in texts]
    owned = sorted((page, byte) for unit in units for page, start, end in unit.spans for byte in range(start, end))
    assert owned == [(page, byte) for page, text in enumerate(source, 1) for byte in range(len(text))]
    for unit in units:
        assert unit.text.encode() == b"".join(source[page - 1][start:end] for page, start, end in unit.spans)
        assert list(unit.spans) == sorted(unit.spans)
    assert len(set(snapshot.unit_ids)) == len(units)


def test_documents_come_in_the_order_of_their_ids_and_then_passages_in_theirs(tmp_path):
    write(tmp_path, {"b.txt": "1. Bé.\n\f2. Two.", "a.md": "1. Ay.", "0.csv": "id,text\n9,Nine\n007,Seven\n"})
    snapshot = build(tmp_path / "b.txt", tmp_path)
    assert list(snapshot.unit_ids) == ["a:1", "b:1", "b:2", "9", "007"]
    assert [snapshot.text(position) for position in range(5)] == ["1. Ay.", "1. Bé.\n", "2. Two.", "Nine", "Seven"]
    assert snapshot.digest == build(tmp_path).digest


def test_a_folder_gives_what_can_be_read_and_names_the_rest(tmp_path, capsys):
    write(tmp_path, dict.fromkeys(["a.txt", "more/b.MD", ".hidden.txt", "~$open.docx", "logo.png"], "Text."))
    assert [path.name for path in source_files([tmp_path])] == ["a.txt", "b.MD"]
    assert "logo.png is left out" in capsys.readouterr().err


def test_a_beir_folder_gives_only_its_corpus(tmp_path):
    write(tmp_path, {"corpus.jsonl": "", "queries.jsonl": "", "qrels/test.tsv": ""})
    assert source_files([tmp_path]) == [tmp_path / "corpus.jsonl"]


def test_a_numbering_may_be_stated_for_one_document(tmp_path):
    write(tmp_path, {"a.txt": "1. Ay.", "b.txt": "1. Bee."})
    assert list(build(tmp_path, numbering={"b": "none"}).column("label")) == ["1", ""]
    with pytest.raises(InputError, match=r'"bb", which is not a document.*Did you mean "b"'):
        build(tmp_path, numbering={"bb": "none"})


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "the corpus is empty"),
        ({"a.txt": " \n"}, "a.txt: .*empty"),
        ({"a.md": "One.", "a.txt": "Two."}, 'a.txt: the document id "a" is repeated from a.md'),
        ({"a.csv": "id,text\n7,x", "b.csv": "id,text\n7,y"}, 'b.csv: the unit id "7" is repeated from a.csv'),
    ],
)
def test_a_corpus_that_cannot_be_built_is_refused_by_name(tmp_path, files, message):
    with pytest.raises(InputError, match=message):
        build(write(tmp_path, files))


def test_a_missing_file_is_refused_with_the_nearest_name(tmp_path):
    with pytest.raises(InputError, match=r'Did you mean "manual\.txt"'):
        build(write(tmp_path, {"manual.txt": "Text."}) / "manuel.txt")


@pytest.mark.parametrize(("name", "mark"), [("a.txt", ""), ("a.md", "# ")])
def test_decomposed_accents_change_no_id_and_no_heading(tmp_path, name, mark):
    text = f"{mark}Cafés\n\nA café needs a permit.\n"
    composed, decomposed = (
        build(write(tmp_path / form, {name: unicodedata.normalize(form, text)})) for form in ("NFC", "NFD")
    )
    assert decomposed.unit_ids == composed.unit_ids
    assert decomposed.column("heading") == ["Cafés", "Cafés"]


def test_a_link_to_a_folder_is_named_and_not_followed(tmp_path, capsys):
    (write(tmp_path, {"a.txt": "All pay."}) / "again").symlink_to(tmp_path)
    assert source_files([tmp_path]) == [tmp_path / "a.txt"]
    assert "again is left out: it is a link to a folder" in capsys.readouterr().err
