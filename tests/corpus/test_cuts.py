from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.ranking.benches import collection_of, manuals, passages, write
from workbench.corpus.cuts.kinds import SectionCut, SentenceCut, WindowCut
from workbench.corpus.cuts.sentences import sentences
from workbench.corpus.cuts.splitters import place_chunks
from workbench.corpus.cuts.windows import windows
from workbench.errors import InputError

TEXTS = st.text("ab é条𝔘.。;\nT", max_size=200)


def pieces(text, ranges):
    return [text.encode()[start:end].decode() for start, end in ranges]


def texts_of(collection, cut):
    return [text.decode() for text in collection.cut_by(cut).texts()]


def test_windows_stand_at_plain_offsets():
    assert list(windows(b"x" * 50, 20, 0)) == [(0, 20), (20, 40), (40, 50)]
    assert list(windows(b"x" * 50, 20, 5)) == [(0, 20), (15, 35), (30, 50)]


@settings(derandomize=True, deadline=None)
@given(TEXTS, st.integers(16, 40), st.integers(0, 14))
def test_windows_cover_the_text_and_split_no_character(text, size, overlap):
    ranges = list(windows(text.encode(), size, overlap))
    assert all(len(piece.encode()) <= size for piece in pieces(text, ranges))
    assert {byte for start, end in ranges for byte in range(start, end)} == set(range(len(text.encode())))
    assert overlap or "".join(pieces(text, ranges)) == text


@settings(derandomize=True, deadline=None)
@given(TEXTS, st.integers(16, 40))
def test_sentences_keep_every_character_once_within_the_size(text, size):
    found = pieces(text, sentences(text.encode(), size))
    assert all(0 < len(piece.encode()) <= size for piece in found)
    assert "".join("".join(found).split()) == "".join(text.split())


@pytest.mark.parametrize(
    "expected",
    [
        ["Dogs are allowed. Cats too.", "See para. 3 for e.g. birds."],
        ["It is due.", "12. The fee is paid in full."],
        ['He said "stop here."', "Nobody stopped there."],
        ["船舶必须登记。", "登记之后可以停泊。"],
    ],
)
def test_sentences_stay_whole(expected):
    text = ("\n" if expected[1][0].isdigit() else " " if expected[0].isascii() else "").join(expected)
    assert pieces(text, sentences(text.encode(), 34)) == expected


def test_sentences_and_sections_stay_within_a_heading_and_windows_do_not(tmp_path):
    collection = manuals(tmp_path)
    assert [text.split()[0] for text in texts_of(collection, SectionCut())] == ["2001", "1001", "1004"]
    assert [text[:4] for text in texts_of(collection, SentenceCut())] == [
        "2001",
        "2002",
        "1001",
        "1002",
        "1003",
        "1004",
        "1005",
    ]
    assert len(texts_of(collection, WindowCut(bytes=5000))) == 2


def test_no_window_joins_passages_that_only_share_a_file(tmp_path):
    assert texts_of(passages(tmp_path, ["One rule.", "", "Another."]), WindowCut()) == ["One rule.", "Another."]


def test_a_chunk_runs_over_pages_and_has_the_cards_of_all_its_units(tmp_path):
    collection = collection_of(tmp_path, [write(tmp_path / "a.md", "# Fees\n\n1. Pay.\n\n# Dogs\n\n2. Leash.\n")])
    chunks = collection.over(collection.cut_by(WindowCut()), ["headings"])
    assert chunks.card_field("heading") == ["Fees\nDogs"]
    assert next(iter(chunks.texts())).startswith(b"Fees\nDogs\n")


def test_a_splitters_texts_are_placed_in_order_despite_repeats_spacing_and_case():
    text = "- Café rule.\n\nSame  line. Same line. End"
    chunks = ["- Café rule.", "same line.", SimpleNamespace(page_content="Same line."), (37, 40)]
    assert pieces(text, place_chunks(text, chunks)) == ["- Café rule.", "Same  line.", "Same line.", "End"]
    assert pieces(text, place_chunks(text, ["cafe rule. same", "same line.", "##nd"])) == [
        "Café rule.\n\nSame",
        "Same  line.",
        "nd",
    ]


@pytest.mark.parametrize("chunk, cause", [("elsewhere", "lacks"), ((2, 99), "offsets 2 and 99"), (7, "Return a list")])
def test_a_chunk_that_is_not_in_the_text_is_refused(chunk, cause):
    with pytest.raises(InputError, match=cause):
        list(place_chunks("A short rule.", [chunk]))


@pytest.mark.parametrize("returned", [None, 7, "A short rule.", {"A short": 1}])
def test_a_splitter_that_gives_no_list_is_refused(returned):
    with pytest.raises(InputError, match="Return a list"):
        list(place_chunks("A short rule.", returned))
