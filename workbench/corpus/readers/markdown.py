"""Markdown. The text stays as typed, less what is struck out; the parser only says where headings and tables are."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

from workbench.corpus.limits import MAX_NESTING, check_nesting, check_pages
from workbench.corpus.readers import plain_text
from workbench.corpus.readers.notation import STRUCK
from workbench.corpus.readers.sentences import is_sentence
from workbench.corpus.source import Content, Mark, MarkKind, Notice

_KINDS: dict[str, MarkKind] = {"table_open": "table", "fence": "verbatim"}
#: YAML between lines of hyphens, or TOML between lines of plus signs. Comments may come before its first key.
_FRONT_MATTER = re.compile(
    r"\s*(---|\+\+\+) *\n(?:#.*\n|\n)*[\"']?\w[\w .\"'-]*[:=].*\n(?:.*\n){0,1000}?(?:\1|\.\.\.) *(?:\n|\Z)"
)
_TITLE = re.compile(r"^title ?[:=](.*)$", re.MULTILINE | re.IGNORECASE)
#: Code, in which nothing is struck, or else struck text within one paragraph.
_STRUCK = re.compile(
    r"(`[^`]*`|\\~)|(?:(?<!~)~~(?![\s~])(?:[^~]|~(?!~))*(?<!\s)~~|<(del|s|strike)(?: [^<>]*)?>.{0,5000}?</\2>)",
    re.DOTALL | re.IGNORECASE,
)


def read(path: Path) -> Content:
    # The parser drops what lies deeper than its own limit, so that must be beyond ours.
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING + 2}).enable("table").disable("inline")
    typed = plain_text.read(path).pages
    check_pages(path, len(typed))
    pages, marks, notices, title = [], [], [], ""
    for number, text in enumerate(typed, 1):
        front = match[0] if number == 1 and (match := _FRONT_MATTER.match(text)) else ""
        if front:
            marks.append(Mark("front matter", number, 0, len(front)))
            title = stated[1].strip(" \"'") if (stated := _TITLE.search(front)) else ""
        tokens = parser.parse("\n" * front.count("\n") + text[len(front) :])
        check_nesting(path, max((token.level for token in tokens), default=0))
        lines = _with_shown_numbers(re.findall(r".*\n|.+", text), tokens)
        if _strike_out(lines, tokens):
            notices.append(Notice(number, STRUCK))
        pages.append("".join(lines))
        marks += _marks(number, tokens, [0, *accumulate(map(len, lines))])
    return Content(
        pages, marks, notices=notices, title=title or next((mark.text for mark in marks if mark.level == 1), "")
    )


def _with_shown_numbers(lines: list[str], tokens: Sequence[Token]) -> list[str]:
    """A list typed as "1. 1. 1." is shown, and so cited, as "1. 2. 3.". Other numbers were meant as typed."""
    lists: dict[int, tuple[str, int]] = {}
    for token in tokens:
        if token.type == "ordered_list_open":
            lists.pop(token.level + 1, None)
        elif token.type == "list_item_open" and token.info and token.map:
            first, count = lists.get(token.level, (token.info, 0))
            if token.info == first:
                lists[token.level] = first, count + 1
                if count:
                    lines[token.map[0]] = lines[token.map[0]].replace(first, str(int(first) + count), 1)
            else:
                lists[token.level] = "", 0
    return lines


def _strike_out(lines: list[str], tokens: Sequence[Token]) -> bool:
    """Takes struck text out, and says whether there was any. A block that had some becomes one entry of `lines`."""
    found = False
    for start, stop in {tuple(token.map) for token in tokens if token.map and token.type in ("inline", "html_block")}:
        typed = "".join(lines[start:stop])
        if (kept := _without_struck(typed)) != typed:
            lines[start:stop], found = [kept] + [""] * (stop - start - 1), True
    return found


def _without_struck(text: str) -> str:
    marked = _STRUCK.sub(lambda match: match[1] or "\0", text)
    return re.sub(r"(?<= )\0 ?|\0", "", marked)


def _marks(page: int, tokens: Sequence[Token], offsets: Sequence[int]) -> Iterator[Mark]:
    inline = MarkdownIt("commonmark")
    for index, token in enumerate(tokens):
        if not token.map:
            continue
        start, end = (offsets[min(line, len(offsets) - 1)] for line in token.map)
        if token.type == "heading_open" and token.level == 0:
            parts = inline.parseInline(_without_struck(tokens[index + 1].content))[0].children or []
            words = "".join(" " if "break" in part.type else part.content for part in parts if "html" not in part.type)
            words = " ".join(re.sub(r"\{#[^}]*\}\s*$", "", words).split())
            if words and not is_sentence(words):
                yield Mark("heading", page, start, end, int(token.tag[1]), words)
        elif token.type in _KINDS:
            yield Mark(_KINDS[token.type], page, start, end)
