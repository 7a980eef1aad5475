"""HTML: the text that a browser shows, with the numbers of ordered lists written out. Nothing is fetched or run."""

import codecs
import re
from pathlib import Path

from lxml import etree

from workbench.corpus.limits import check_nesting
from workbench.corpus.readers import notation, plain_text
from workbench.corpus.readers.flow import Flow, numeral
from workbench.corpus.readers.html_styles import apply_styles
from workbench.corpus.source import Content, MarkKind, Notice
from workbench.tables.files import damaged

_UNSEEN = {"del", "title", "script", "style", "template", "noscript", "svg", "iframe", "object", "select", "button"}
_BLOCKS = frozenset(
    "address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure footer "  # noqa: SIM905
    "form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main nav ol p pre section summary table td th tr ul".split()
)
_HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
#: legislation.gov.uk sets the link to a note directly before inserted words: "[F2" and "1A" must not become "[F21A".
_EDITORS_MARK = re.compile(r"F[0-9]+")
_HIDDEN = re.compile(r"display\s*:\s*none", re.IGNORECASE)
_CONTENTS = re.compile(r"\b(?:toc|table-of-contents|contents-list)\b", re.IGNORECASE)
_LIST_STYLES = {"lower-alpha": "a", "lower-latin": "a", "upper-alpha": "A", "lower-roman": "i", "upper-roman": "I"}
_HEAD_BYTES = 8192


def read(path: Path) -> Content:
    text = "\n".join(plain_text.read(path, _declared_encoding(path)).pages)
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    try:
        root = etree.fromstring(text.encode(), parser) if text.strip() else None
    except etree.XMLSyntaxError as error:
        raise damaged(path, error) from None
    if root is None:
        return Content([""])
    apply_styles(root)
    depth = 0
    for event, _ in etree.iterwalk(root, events=("start", "end")):
        depth += 1 if event == "start" else -1
        check_nesting(path, depth)
    struck = any(_text(element) for element in root.iter("del"))
    page = _Page()
    page.element(root)
    page.end_block()
    canonical = root.find(".//link[@rel='canonical']")
    return Content(
        pages=page.flow.pages,
        marks=page.flow.marks,
        notices=[Notice(1, notation.STRUCK)] * struck,
        title=" ".join((root.findtext("head/title") or "").split()),
        url="" if canonical is None else canonical.get("href", ""),
    )


def _declared_encoding(path: Path) -> str | None:
    """What the page's `meta` element names, less the labels that say nothing of a page that is not UTF-8."""
    with path.open("rb") as file:
        # lxml would settle on Latin-1 at a byte beyond ASCII in a title that comes before the declaration.
        head = file.read(_HEAD_BYTES).decode("ascii", "ignore").encode()
    root = etree.HTML(head + b"<p>")
    try:
        name = codecs.lookup(root.getroottree().docinfo.encoding or "ascii").name
    except (LookupError, AttributeError):
        return None
    # Browsers take Latin-1, which is also lxml's default, and ASCII to mean Windows-1252.
    return None if name in ("iso8859-1", "ascii") or name.startswith("utf") else name


class _Page:
    """Gathers text until a block ends."""

    def __init__(self) -> None:
        self.flow = Flow()
        self._words: list[str] = []
        self._marker = ""
        self._depth = -1
        self._kind: MarkKind | None = None

    def element(self, element: etree._Element) -> None:
        if not _is_seen(element):
            return
        if element.tag == "br":
            self._words.append("\n")
        elif element.tag == "sup":
            before = "".join(self._words[-8:])
            is_note = element.find(".//a") is not None or next(element.iterancestors("a"), None) is not None
            self._words.append(notation.raised(before, _text(element), element.tail or "", is_note=is_note))
        elif element.tag == "sub":
            self._words.append(notation.lowered(_text(element)))
        elif element.tag == "math":
            self._words.append(f" {notation.mathml(element)} ")
        elif element.tag == "a" and _EDITORS_MARK.fullmatch(element.text or "") and self._last_character() == "[":
            self._words.append(f"{element.text} ")
        elif element.tag not in _BLOCKS:
            self._children(element)
        else:
            self.end_block()
            outer = self._kind
            self._kind = _kind_of(element) or outer
            self._block(element)
            self.end_block()
            self._kind = outer

    def end_block(self) -> None:
        lines = (" ".join(line.split()) for line in "".join(self._words).replace(notation.SOFT_HYPHEN, "").split("\n"))
        if text := "\n".join(lines).strip():
            self.flow.add(self._take_marker() + text, self._kind, depth=max(self._depth, 0))
        self._words = []

    def _block(self, element: etree._Element) -> None:
        if element.tag in _HEADINGS and not self._kind:
            self.flow.heading(self._take_marker() + _text(element), int(element.tag[1]))
        elif element.tag == "pre":
            etree.strip_elements(element, "del", with_tail=False)
            self.flow.add("".join(map(str, element.itertext())), self._kind)
        elif element.tag == "table" and not self._kind and (rows := _data_rows(element)):
            self.flow.table(rows)
        elif element.tag in ("ol", "ul"):
            self._list(element)
        else:
            self._children(element)

    def _children(self, element: etree._Element) -> None:
        self._words.append((element.text or "").replace("\n", " "))
        for child in element:
            self.element(child)
            self._words.append((child.tail or "").replace("\n", " "))

    def _list(self, element: etree._Element) -> None:
        css = element.get("style", "")
        style = next((style for name, style in _LIST_STYLES.items() if name in css), element.get("type", "1")[:1])
        step = -1 if "reversed" in element.attrib else 1
        number = _integer(element.get("start"), len(element.findall("li")) if step < 0 else 1)
        self._depth += 1
        self._words.append(element.text or "")
        for child in element:
            if child.tag == "li" and _is_seen(child):
                self.end_block()
                number = _integer(child.get("value"), number)
                marker = f"{numeral(number, style)}. " if element.tag == "ol" else "• "
                self._marker = "" if re.search(r"list-style(-type)?\s*:\s*none", css) else marker
                number += step
            self.element(child)
            self._words.append(child.tail or "")
        self.end_block()
        self._marker = ""
        self._depth -= 1

    def _last_character(self) -> str:
        return "".join(self._words[-8:])[-1:]

    def _take_marker(self) -> str:
        marker, self._marker = self._marker, ""
        return marker


def _is_seen(element: etree._Element) -> bool:
    return (
        element.tag not in _UNSEEN and "hidden" not in element.attrib and not _HIDDEN.search(element.get("style", ""))
    )


def _kind_of(element: etree._Element) -> MarkKind | None:
    """A site's navigation, banner and footer are its running headers. An article's own header is not."""
    if element.tag in ("nav", "div", "ol", "ul") and _CONTENTS.search(f"{element.get('id')} {element.get('class')}"):
        return "contents"
    if element.tag == "nav" or element.get("role") in ("navigation", "banner", "contentinfo"):
        return "running"
    if element.tag in ("header", "footer") and element.find(".//h1") is None:
        return None if next(element.iterancestors("main", "article", "section"), None) is not None else "running"
    return None


def _data_rows(table: etree._Element) -> list[list[str]]:
    """The cells, or nothing for a table that only lays out a page."""
    if next(table.iterdescendants("table", *_HEADINGS), None) is not None or table.get("role") == "presentation":
        return []
    rows = [[_text(cell) for cell in row.iterchildren("td", "th")] for row in table.iter("tr") if _is_seen(row)]
    captions = [[_text(caption)] for caption in table.iter("caption")]
    return captions + rows if any(len(row) > 1 for row in rows) else []


def _text(element: etree._Element) -> str:
    """All that is seen of an element, on one line, less the sign of a link to itself."""
    inner = _Page()
    inner._children(element)
    inner.end_block()
    return " ".join("".join(inner.flow.pages).split()).rstrip("¶ ")


def _integer(value: str | None, default: int) -> int:
    return int(value) if value and re.fullmatch(r"\s*-?\d{1,9}\s*", value) else default
