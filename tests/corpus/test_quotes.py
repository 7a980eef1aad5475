from itertools import accumulate

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from workbench.corpus.quotes import Quotes, fold
from workbench.store.snapshot import RUNNING, Document, write_snapshot
from workbench.store.store import PendingStore


def quotes_in(**documents):
    """Each document is a list of pages. What follows a `|` on a page is a running footer."""
    pages = [
        (number, page, text) for number, texts in enumerate(documents.values()) for page, text in enumerate(texts, 1)
    ]
    ends = list(accumulate(len(text.encode()) for _, _, text in pages))
    spans, flags = [], []
    for row, (_, _, text) in enumerate(pages):
        body, whole = len(text.partition("|")[0].encode()), len(text.encode())
        for start, end, flag in [(0, body, []), (body, whole, [RUNNING])][: 1 + (body < whole)]:
            spans.append((len(spans), row, start, end))
            flags.append(flag)
    same = {"label": "", "role": "rule", "heading": "", "detected_heading": "", "heading_status": "detected"}
    columns = {name: [value] * len(spans) for name, value in (same | {"section_path": []}).items()}
    snapshot = write_snapshot(
        PendingStore(),
        documents=[Document(name, f"{name}.txt", "sha256:" + "0" * 64) for name in documents],
        text="".join(text for _, _, text in pages).encode(),
        pages=[(d, p, end - len(text.encode()), end) for (d, p, text), end in zip(pages, ends, strict=True)],
        spans=spans,
        columns=columns | {"unit_id": [f"u{n}" for n in range(len(spans))], "flags": flags},
    )
    return Quotes(snapshot)


@pytest.mark.parametrize("document", ["a", None])
@pytest.mark.parametrize(
    ("source", "quote"),
    [
        ("the  award\n   ends after four weeks", "the award ends after\u00a0four weeks"),
        ("a well-\nknown bene-\n  fit for carers", "a well-known benefit for carers"),
        ("the “claimant’s” home – or flat", 'the "claimant\'s" home - or flat'),
        ("the ﬁrst cafe\u0301 in the town centre", "the first café in the town centre"),
        ("- an item of the list, and a dash -", "- an item of the list, and a dash -"),
    ],
)
def test_a_text_is_found_however_it_is_typed(source, quote, document):
    quotes = quotes_in(b=["Another."], a=["One.", f"£5 {source} and on"])
    assert quotes.find(quote, document) == [[("a", 2, 4, 4 + len(source.encode()))]]


def test_a_text_runs_over_pages_with_or_without_the_footer_and_never_into_another_document():
    quotes = quotes_in(a=["So the award |page 1", "ends here"], b=["and there"])
    assert quotes.find("the award ends") == [[("a", 1, 3, 13), ("a", 2, 0, 4)]]
    assert quotes.find("the award |page 1 ends") == [[("a", 1, 3, 20), ("a", 2, 0, 4)]]
    assert quotes.find("here and") == quotes.find("there", "a") == quotes.find("there", "c") == quotes.find(" ") == []


def test_whole_words_come_before_parts_and_figures_keep_their_hyphens():
    quotes = quotes_in(a=["26 weeks, 6 weeks, 1-2 days, 16 months"])
    assert quotes.find("6 weeks") == [[("a", 1, 10, 17)]]
    assert quotes.find("6 months") == [[("a", 1, 30, 38)]]
    assert quotes.find("12 days") == []
    assert len(quotes.find("weeks")) == 2 and len(quotes.find("weeks", most=1)) == 1


def test_the_nearest_place_to_a_misquotation_is_given_with_its_words():
    quotes = quotes_in(a=["Savings count as capital.", "A stay abroad ends the award after four weeks. Appeals."])
    [near] = quotes.nearest("A stay abroad ends the award after five weeks.", "a")
    assert near == ([("a", 2, 0, 46)], "A stay abroad ends the award after four weeks.")
    assert quotes.nearest("Greenfly on the roses") == []


@given(st.text("ab é£語ﬁ’\n-1", min_size=30, max_size=120), st.data())
def test_any_stretch_of_a_page_is_found_where_it_is(page, data):
    start = data.draw(st.integers(0, len(page) - 1))
    quote = page[start : data.draw(st.integers(start + 1, len(page)))]
    assume(fold(quote) and fold(page).find(fold(quote)) == fold(page).rfind(fold(quote)))
    quotes, offset = quotes_in(z=["zzz"], a=[page]), len(page[:start].encode())
    assert quotes.find(quote) == quotes.find(quote, "a") == [[("a", 1, offset, offset + len(quote.encode()))]]
