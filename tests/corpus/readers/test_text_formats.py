import json
import unicodedata

import pytest

from workbench.corpus.limits import MAX_NESTING, MAX_PAGES
from workbench.corpus.readers.registry import read_source
from workbench.errors import InputError


@pytest.fixture
def read(tmp_path):
    def read(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_source(tmp_path / name)

    return read


def marked(source):
    return [(mark.kind, mark.text or source.pages[mark.page - 1][mark.start : mark.end]) for mark in source.marks]


def test_form_feeds_end_pages_and_line_ends_do_not_matter(read):
    source = read(unicodedata.normalize("NFD", "règles.TXT"), "\ufeffone\r\n\f\fthree\r\n\f")
    assert (source.document_id, source.pages) == ("règles", ["one\n", "", "three\n"])


def test_page_text_keeps_its_bytes_and_page_numbers(read):
    pages = [{"page": 3, "text": "c\r\n"}, {"page": "1", "text": "e\u0301"}]
    source = read("a.json", json.dumps({"document_id": "007", "source_url": "https://example.org/a", "pages": pages}))
    assert (source.document_id, source.url, source.pages) == ("007", "https://example.org/a", ["e\u0301", "", "c\r\n"])
    assert [notice.page for notice in source.notices] == [2]


def test_markdown_stays_as_typed_and_only_real_headings_are_marked(read):
    text = "---\ntitle: Rules\n---\n# The *first* [part](x)\n\n```\n# no\n```\n\nNets\n----\n\na | b\n--|--\n1 | 2\n"
    source = read("a.md", text)
    assert (source.pages, source.title) == ([text], "Rules")
    assert marked(source)[1:] == [
        ("heading", "The first part"),
        ("verbatim", "```\n# no\n```\n"),
        ("heading", "Nets"),
        ("table", "a | b\n--|--\n1 | 2\n"),
    ]


def test_markdown_lists_get_the_numbers_that_readers_see(read):
    assert read("a.md", "1. a\n1. b\n   1. c\n1. d\n").pages == ["1. a\n2. b\n   1. c\n3. d\n"]
    assert read("b.md", "4. a\n9. b\n").pages == ["4. a\n9. b\n"]


def test_html_gives_what_a_browser_shows(read):
    source = read(
        "a.html",
        """<title>Rules</title><style>p {}</style><nav><a href="/">Home</a></nav><main><h2>Caf&eacute; <b>fees</b></h2>
        <ol start="4"><li><p>Pay <i>at</i>
        once.<!-- no --><ol type="a"><li>by card<li>in cash</ol><li>Keep it.<br>Always.</ol><p hidden>Old</p>
        <table><tr><th>Size<th>Fee<tr><td><p>Small<td>£5</table><script>alert(1)</script></main>""",
    )
    assert source.pages == [
        "Home\n\nCafé fees\n\n4. Pay at once.\n\n    a. by card\n\n    b. in cash\n\n5. Keep it.\nAlways.\n\n"
        "Size | Fee\nSmall | £5\n\n"
    ]
    assert source.title == "Rules"
    assert marked(source) == [("running", "Home\n"), ("heading", "Café fees"), ("table", "Size | Fee\nSmall | £5\n")]


def test_a_table_that_lays_out_a_page_keeps_its_headings(read):
    assert marked(read("a.htm", "<table><tr><td>Menu<td><h1>Nets</h1><p>Text</table>")) == [("heading", "Nets")]


@pytest.mark.parametrize("name", ["a.html", "a.md", "a.txt"])
def test_an_empty_file_has_one_empty_page(read, name):
    assert read(name, "").pages == [""]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.rtf", "x", "no reader"),
        ("a.txt", "Каждая лодка должна иметь разрешение".encode("cp1251"), "not UTF-8"),
        ("a.txt", "text".encode("utf-16-le"), "not UTF-8"),
        ("a.txt", "x\f" * (MAX_PAGES + 1), "20,001 pages"),
        ("a.json", '{"pages": [', "not valid JSON"),
        ("a.json", '{"text": "x"}', 'no list of "pages"'),
        ("a.json", '{"pages": [{"page": 0, "text": ""}]}', "from 1"),
        ("a.json", '{"pages": [{"page": 1}]}', 'no "text"'),
        ("a.json", '{"pages": [{"page": 1, "text": ""}, {"page": 1, "text": ""}]}', "given twice"),
        ("a.json", '{"pages": [{"page": 900000000, "text": ""}]}', "the limit is"),
        ("a.html", "<div>" * 5000 + "x", "nested deeper"),
        ("a.md", ">" * (MAX_NESTING + 50) + " x", "nested deeper"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_file_is_refused_by_name(read, name, content, message):
    with pytest.raises(InputError, match=f"^{name}.*{message}"):
        read(name, content)


@pytest.mark.parametrize(("name", "opening"), [("a.html", "<div>"), ("a.html", "<ul><li>"), ("a.md", ">")])
def test_nesting_within_the_limit_is_read(read, name, opening):
    assert "deep" in read(name, opening * ((MAX_NESTING - 4) // max(1, opening.count("<"))) + "deep").pages[0]


def test_a_table_that_only_sets_numbers_beside_paragraphs_is_read_as_paragraphs(read):
    clauses = read("a.html", "<table><tr><td>5.1<td>Wear a badge.<tr><td>5.2<td>Sign in at the desk.</table>")
    assert (clauses.pages, marked(clauses)) == (["5.1 Wear a badge.\n\n5.2 Sign in at the desk.\n\n"], [])
    rates = read("b.html", "<table><tr><td>5.1<td>Small boats<tr><td>5.2<td>Large boats</table>")
    assert marked(rates) == [("table", "5.1 | Small boats\n5.2 | Large boats\n")]


def test_a_reversed_list_counts_down(read):
    assert read("a.html", "<ol reversed><li>Wait.<li>Go.</ol>").pages == ["2. Wait.\n\n1. Go.\n\n"]


@pytest.mark.parametrize("name", ["a.txt", "a.md", "a.html"])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_text_is_read_as_windows_saves_it(read, name, encoding):
    text = "1. The “top-up” is £12 a night."
    assert read(name, text.encode(encoding)).pages[0].strip() == text


@pytest.mark.parametrize(
    ("head", "encoding", "text"),
    [
        ('<meta charset="windows-1252">', "cp1252", "£12"),
        ('<meta charset="iso-8859-1">', "cp1252", "The “top-up” is paid."),
        ('<meta charset="windows-1252">', "utf-8", "Saved again, for £12."),
        ('<meta charset="Shift_JIS">', "shift_jis", "係留許可が必要です"),
        ('<title>Порт</title><meta http-equiv="Content-Type" content="text/html; charset=cp1251">', "cp1251", "Лодка"),
        ('<meta charset="no-such">', "cp1252", "The fee is £12."),
    ],
)
def test_a_page_that_is_not_utf_8_is_read_as_it_declares(read, head, encoding, text):
    assert read("a.html", f"<html><head>{head}</head><p>{text}".encode(encoding)).pages[0].strip() == text
