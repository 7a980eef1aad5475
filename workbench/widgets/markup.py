"""HTML for widgets. A plain string is always text: it is escaped, and credentials are withheld."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

from markupsafe import Markup, escape

from workbench.display import Result, plural, to_html
from workbench.report.privacy import public_link, withhold_credentials, withhold_secrets
from workbench.store.snapshot import Unit

#: Characters shown of one text. Ten pages of a manual fit; several such texts stay within a widget's saved state.
MAX_SHOWN = 30_000

_WRAP = re.compile(
    r"""
    (?P<line> ^[ ]* (?:\S|[ ](?=\S)){50,} ) (?<![.:;])     # a full line of prose, with no columns, in mid-sentence
    (?: [ ]*\n (?=\S) | \s*\n (?=[ ]*(?:<mark>)?\d*[a-z]) )  # and the next, in lower case if it is set apart,
    (?! [ ]* (?:\(?\w{1,4}[.)] | [\d.]+ | [-–•*]) \s )       # unless that is an item of a list
    """,
    re.MULTILINE | re.VERBOSE,
)
#: A line break to remove is first replaced by NUL. A second pass drops it with the next line's indent, so that
#: the first pass can still match that next line.
_JOIN = re.compile("\0[ ]*")
_BLANK_LINES = re.compile(r"\n(?:[ \t]*\n){2,}")

Content: TypeAlias = "str | Result | Iterable[Content] | None"


def shown(text: str, most: int = MAX_SHOWN) -> str:
    """Plain text as a widget may hold it: nothing private, and a cut is marked. For options and other non-HTML."""
    return _clipped(withhold_secrets(text), most)


def for_saving(page: str) -> str:
    """HTML without the private paths in its text. An attribute never has one."""
    return _in_text(page, withhold_secrets)


def _in_text(page: str, change: Callable[[str], str]) -> str:
    return re.sub(r"(?:^|(?<=>))[^<]+", lambda node: escape(change(Markup(node[0]).unescape())), page)


def _live(text: str) -> str:
    return _clipped(withhold_credentials(text), MAX_SHOWN)


def _clipped(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}… [{plural(len(text) - most, 'more character')}]"


def html(content: Content) -> Markup:
    """Text escaped, markup as it is, a result as a notebook shows it, and several of these end to end."""
    match content:
        case None:
            return Markup()
        case Markup():
            return content
        case str():
            return escape(_live(content))
        case Result():
            return Markup(_in_text(to_html(content.all_blocks()), _live))
        case _:
            return Markup().join(map(html, content))


def tag(selector: str, *content: Content, **attributes: str) -> Markup:
    """`tag("p.muted", text)` is a paragraph of the class `wb-muted`. Underscores in attributes become hyphens."""
    name, *classes = selector.split(".")
    styled = f' class="wb-{" wb-".join(classes)}"' if classes else ""
    pairs = "".join(f' {key.replace("_", "-")}="{escape(shown(value))}"' for key, value in attributes.items())
    return Markup(f"<{name}{styled}{pairs}>{html(content)}</{name}>")


def badge(text: str, tone: str = "") -> Markup:
    """A short label. The tones are "good", "bad" and "warn"; the words must carry the meaning without them."""
    return tag(f"span.badge.{tone}" if tone else "span.badge", text)


def act(label: str, action: str, item: str = "", **attributes: str) -> Markup:
    """A button within a pane. It calls `frame.acts[action](item)`, as does any element with these two attributes.

    With `data_focus="compose"`, it also moves the focus to the field or pane of the class `wb-compose`.
    """
    return tag("button.act", label, type="button", data_act=action, data_item=item, **attributes)


def progress(done: int, total: int, words: str) -> Markup:
    return tag("p", tag("progress", value=str(done), max=str(total)), f" {words}")


def link(text: str, address: str) -> Markup:
    """A link where the address is public http or https, and otherwise the text alone."""
    public = public_link(address)
    return tag("a", text, href=public, target="_blank", rel="noopener noreferrer") if public else html(text)


def highlighted(text: str, ranges: Iterable[tuple[int, int]]) -> Markup:
    """The text with these character ranges marked. They are in order, and do not overlap."""
    # Marks would split a private path into pieces that no longer look like one.
    if withhold_secrets(text) != text:
        return html(text)

    def pieces() -> Iterator[Markup]:
        done = 0
        for start, end in ranges:
            if end <= MAX_SHOWN:
                yield escape(text[done:start]) + Markup("<mark>%s</mark>") % text[start:end]
                done = end
        yield escape(shown(text[done:], MAX_SHOWN - done))

    return Markup().join(pieces())


def spaced(text: Markup, *, rewrap: bool) -> Markup:
    """Only white space changes: one blank line for several, and with `rewrap` a sentence fills the width it has."""
    # On `Markup` itself, a substitution would escape the text a second time.
    page = _JOIN.sub(" ", _WRAP.sub("\\g<line>\0", str(text))) if rewrap else str(text)
    return Markup(_BLANK_LINES.sub("\n\n", page))


def place(unit: Unit) -> str:
    """`manual, pages 3–4`."""
    first, last = unit.spans[0].page, unit.spans[-1].page
    return f"{unit.document_id}, page {first}" if first == last else f"{unit.document_id}, pages {first}–{last}"


def text_style(role: str) -> str:
    """The selector for a unit's text. A table's columns are made of spaces, and line up only at a fixed width."""
    return "div.text.tabular" if role == "table" else "div.text"


def unit_view(unit: Unit, *, marks: Iterable[tuple[int, int]] = (), url: str = "") -> Markup:
    """A whole unit under its heading path, with its id and place. `marks` are character ranges to highlight."""
    role = badge(unit.role) if unit.role != "rule" else None
    return tag(
        "div.unit",
        tag("div.path", " › ".join(unit.section_path)),
        tag(text_style(unit.role), spaced(highlighted(unit.text.rstrip(), marks), rewrap=unit.role == "rule")),
        tag("div.muted", tag("code", unit.unit_id), " · ", link(place(unit), url), " ", role),
    )


def card_title(title: str, written_by: str | None) -> Markup:
    """What stands over every card: that it is one, and who wrote it, unless it comes from the layout."""
    tone = "warn" if written_by == "a model" else ""
    writer = badge(f"written by {written_by}" if written_by else "from the layout", tone)
    return tag(
        "div", tag("b", title), " ", writer, tag("div.muted", "A card helps to find a unit. It is not evidence.")
    )
