"""Contents lists: those under a caption, those with page or paragraph numbers, and bare lists of later headings."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from workbench.corpus.languages import manuals
from workbench.corpus.segmentation.blocks import Block
from workbench.corpus.segmentation.keys import Key, Range, key_of, split_range
from workbench.corpus.segmentation.wording import LONGEST_TITLE, MARKER, has_columns, is_title, title_key

#: Bare titles in a row that must all come again later before they count as a list. Two may be stacked headings.
FEWEST_BARE_ENTRIES = 3

_LIST_TITLE = re.compile(rf"(?:{manuals.CONTENTS})$", re.I)
_LOCATOR = re.compile(
    r"(?:\.\s?\.\s?\.\s*|\s{3}|\t)(?:[Pp]age )?(?P<first>\d{1,4}|[ivx]{1,5})(?:\s*[-–]\s*(?P<last>\d{1,4}))?$"
)
_LEADER = re.compile(r"(?:\.\s?){4,}\s*\w+$")
_PAGE = re.compile(r"\s+(?:\d{1,4}|[ivx]{1,5})$")
_LINK = re.compile(r"\[(.+)\]\(#[^)]*\)")
_BULLETS = "•●▪■◦‣·*+–- "


@dataclass(slots=True, eq=False)
class Entry:
    """A block read as a line of a contents list."""

    position: int
    key: str
    covers: Range | None
    #: Pages or paragraphs, which one cannot tell, set apart from its words.
    locator: Range | None


@dataclass
class Contents:
    #: For each block of a list, the list's first block.
    lists: dict[int, int] = field(default_factory=dict)
    #: By `title_key`, the ranges that the lists give to a title, if any.
    titles: dict[str, list[Range]] = field(default_factory=dict)


def find_contents(blocks: Sequence[Block], stop: int | None = None) -> Contents:
    """Lists that the format does not mark are sought before the block `stop`, if that is given."""
    entries = [_entry(position, block) for position, block in enumerate(blocks)]
    # Where each title last stands over some text, as the heading that an entry promises would.
    headed = {entry.key: entry.position for entry in entries if entry and _leads_to_text(blocks, entry.position)}
    contents = Contents()
    for run in _runs(blocks[:stop], entries[:stop]):
        if listed := _listed(blocks, run, headed):
            first, last = listed[0].position, listed[-1].position
            contents.lists.update(dict.fromkeys(range(first, last + 1), first))
            by_paragraph = "paragraph" in listed[0].key
            for entry in listed:
                covers = entry.covers or (entry.locator if by_paragraph else None)
                contents.titles.setdefault(entry.key, []).extend([covers] if covers else [])
    for position, block in enumerate(blocks):
        if block.marked == "contents":
            contents.lists[position] = contents.lists.get(position - 1, position)
    return contents


def _entry(position: int, block: Block) -> Entry | None:
    text = block.text
    if block.shape == "footnote" or block.words[:1].islower() or block.marked in ("verbatim", "table"):
        return None
    if len(text) > 2 * LONGEST_TITLE or (text[-1] in ".,;" and not text.endswith("etc.")):
        return None
    if _LIST_TITLE.match(text):
        return Entry(position, title_key(text), None, None)
    text = link[1] if text[-1] == ")" and (link := _LINK.fullmatch(block.words)) else text.lstrip(_BULLETS)
    marker = MARKER.match(text)
    spaced = ".." in text or ". ." in text or has_columns(text)
    found = _LOCATOR.search(text, max(0, len(text) - 20)) if spaced else None
    if found:
        title, covers = text[: found.start()].rstrip(". \t"), None
    else:
        title, covers = (text, None) if marker else split_range(text)
    if not is_title(title[marker.end() :] if marker else title) or (block.shape == "row" and not (found or covers)):
        return None
    locator = Range(key_of(found["first"]), key_of(found["last"] or found["first"])) if found else None
    return Entry(position, title_key(title), covers, locator)


def _leads_to_text(blocks: Sequence[Block], position: int) -> bool:
    shapes = [block.shape for block in blocks[position + 1 : position + 4]]
    return "prose" in shapes or "item" in shapes


def _runs(blocks: Sequence[Block], entries: Sequence[Entry | None]) -> Iterator[list[Entry]]:
    """Possible entries in a row. A list names nothing twice, so a repeat is the heading itself and ends the run."""
    run: list[Entry] = []
    seen: set[tuple[str, Range | None]] = set()
    for block, entry in zip(blocks, entries, strict=True):
        if entry is None and (not run or block.shape == "pointer"):
            continue
        repeats = entry is not None and not entry.locator and (entry.key, entry.covers) in seen
        if run and (entry is None or repeats or _LIST_TITLE.match(block.text)):
            yield run
            run, seen = [], set()
        if entry:
            run.append(entry)
            seen |= {(entry.key, entry.covers), (entry.key, None)}
    if run:
        yield run


def _listed(blocks: Sequence[Block], run: list[Entry], headed: dict[str, int]) -> list[Entry]:
    """The part of a run that is a contents list, without the headings above and below it."""
    if len(run) == 1 and not run[0].covers:
        return []
    end = run[-1].position
    promised = {entry for entry in run if headed.get(entry.key, -1) > end}
    if _LIST_TITLE.match(blocks[run[0].position].text):
        sure = [entry for entry in run[1:] if _under_caption(blocks[entry.position], entry, headed, end)]
        return _from_to(run, run[0], sure[-1]) if sure else []
    if ahead := _ranges_ahead(blocks, run, promised):
        return ahead
    located = [entry for entry in run if entry.locator]
    if sum(bool(_LEADER.search(blocks[entry.position].text)) or entry in promised for entry in located) >= 2:
        return _from_to(run, located[0], located[-1])
    return _bare_list(blocks, run, promised, headed)


def _bare_list(blocks: Sequence[Block], run: list[Entry], promised: set[Entry], headed: dict[str, int]) -> list[Entry]:
    opening = takewhile(lambda entry: blocks[entry.position].shape != "item" or _bulleted(blocks[entry.position]), run)
    bare = [entry for entry in opening if entry in promised and not blocks[entry.position].marked]
    listed = _from_to(run, bare[0], bare[-1]) if len(bare) >= FEWEST_BARE_ENTRIES else []
    # Headings have text between them. Lines that come again side by side are just the same list twice.
    later = [headed[entry.key] for entry in bare]
    return listed if listed and 2 * len(bare) > len(listed) and max(later) - min(later) >= len(later) else []


def _bulleted(block: Block) -> bool:
    return block.text[0] in _BULLETS


def _under_caption(block: Block, entry: Entry, headed: dict[str, int], end: int) -> bool:
    if block.marked == "heading":
        return False
    unpaged = title_key(_PAGE.sub("", block.text))
    return (
        _bulleted(block)
        or entry.locator is not None
        or entry.covers is not None
        or max(headed.get(entry.key, 0), headed.get(unpaged, 0)) > end
    )


def _ranges_ahead(blocks: Sequence[Block], run: list[Entry], promised: set[Entry]) -> list[Entry]:
    """Titles whose paragraphs are still to come, so that they cannot be the headings of the text below them."""
    ranged = [(entry, entry.covers) for entry in run if entry.covers and blocks[entry.position].marked != "heading"]
    if not ranged:
        return []
    coming = _next_number(blocks, ranged[-1][0].position + 1) or ranged[0][1].first
    ahead = [entry for entry, covers in ranged if covers.first > coming]
    if not ahead or (len(ranged) == 1 and ahead[0] not in promised):
        return []
    while len(ranged) > 1 and ranged[0][0] not in ahead and _heads(ranged[0][1], ranged[1][1]):
        del ranged[0]
    return _from_to(run, ranged[0][0], ahead[-1])


def _heads(covers: Range, below: Range) -> bool:
    """Entries follow one another; a heading's range overlaps that of the first entry below it."""
    return below.first <= covers.last


def _next_number(blocks: Sequence[Block], position: int) -> Key | None:
    for block in blocks[position : position + 6]:
        if block.shape == "item" and (key := key_of(block.text.removesuffix(block.words))):
            return key
    return None


def _from_to(run: list[Entry], first: Entry, last: Entry) -> list[Entry]:
    return [entry for entry in run if first.position <= entry.position <= last.position]
