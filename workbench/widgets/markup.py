"""HTML for widgets. A plain string is always text: it is escaped, and private paths and credentials are withheld."""

import re
from collections.abc import Iterable, Iterator
from typing import TypeAlias

from markupsafe import Markup, escape

from workbench.display import Result, plural, to_html
from workbench.report.privacy import public_link, withhold_secrets
from workbench.store.snapshot import Unit

#: Characters shown of one text. Ten pages of a manual fit; several such texts stay within a widget's saved state.
MAX_SHOWN = 30_000

Content: TypeAlias = "str | Result | Iterable[Content] | None"


def shown(text: str, most: int = MAX_SHOWN) -> str:
    """Plain text as a widget may hold it: nothing private, and a cut is marked. For options and other non-HTML."""
    text = withhold_secrets(text)
    return text if len(text) <= most else f"{text[:most]}… [{plural(len(text) - most, 'more character')}]"


def html(content: Content) -> Markup:
    """Text escaped, markup as it is, a result as a notebook shows it, and several of these end to end."""
    match content:
        case None:
            return Markup()
        case Markup():
            return content
        case str():
            return escape(shown(content))
        case Result():
            return Markup(re.sub(r"(?<=>)[^<]+", _withheld_from_node, to_html(content.blocks())))
        case _:
            return Markup().join(map(html, content))


def tag(selector: str, *content: Content, **attributes: str) -> Markup:
    """`tag("p.muted", text)` is a paragraph of the class `wb-muted`. Underscores in attributes become hyphens."""
    name, *classes = selector.split(".")
    if classes:
        attributes["class"] = " ".join(f"wb-{each}" for each in classes)
    pairs = "".join(f' {key.replace("_", "-")}="{escape(shown(value))}"' for key, value in attributes.items())
    return Markup(f"<{name}{pairs}>{html(content)}</{name}>")


def badge(text: str, tone: str = "") -> Markup:
    """A short label. The tones are "good", "bad" and "warn"; the words must carry the meaning without them."""
    return tag(f"span.badge.{tone}" if tone else "span.badge", text)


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


def place(unit: Unit) -> str:
    """`manual, pages 3–4`."""
    first, last = unit.spans[0].page, unit.spans[-1].page
    return f"{unit.document_id}, page {first}" if first == last else f"{unit.document_id}, pages {first}–{last}"


def unit_view(unit: Unit, *, marks: Iterable[tuple[int, int]] = (), url: str = "") -> Markup:
    """A whole unit under its heading path, with its id and place. `marks` are character ranges to highlight."""
    role = badge(unit.role) if unit.role != "rule" else None
    return tag(
        "div.unit",
        tag("div.path", " › ".join(unit.section_path)),
        tag("div.text", highlighted(unit.text.rstrip(), marks)),
        tag("div.muted", tag("code", unit.unit_id), " · ", link(place(unit), url), " ", role),
    )


def card_title(title: str, written_by: str) -> Markup:
    """What stands over every card: that it is one, and who wrote it."""
    writer = badge(f"written by {written_by}", "warn" if written_by == "a model" else "")
    return tag(
        "div", tag("b", title), " ", writer, tag("div.muted", "A card helps to find a unit. It is not evidence.")
    )


def _withheld_from_node(node: re.Match[str]) -> str:
    return escape(shown(Markup(node[0]).unescape()))
