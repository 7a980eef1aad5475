"""Nests a document's headings, and checks each against the paragraphs below it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from workbench.corpus.languages.manuals import APPENDICES, RANKS
from workbench.corpus.segmentation.headings import DEEPEST_STACK, Layout
from workbench.corpus.segmentation.keys import Key, Range, division_of, is_within, split_range
from workbench.corpus.segmentation.lines import Address
from workbench.corpus.segmentation.pieces import Piece
from workbench.corpus.segmentation.provisions import SCHEDULE, SECTION
from workbench.corpus.segmentation.wording import POINTER, is_lead_in, title_key
from workbench.store.snapshot import HeadingStatus

#: Flag of a unit whose number lies outside the range that the heading above it states.
RANGE_MISMATCH = "range-mismatch"
#: Words. A numbered paragraph that opens with a line no longer than this, such as `3. Scope`, is its own heading.
LONGEST_OWN_TITLE = 8
#: Headings in a row nest no deeper than this. More are a list of some kind.
DEEPEST_PATH = 12


@dataclass(slots=True)
class Heading:
    text: str
    printed: str
    #: A contents list names it, or it states a range.
    named: bool = False
    #: The paragraphs that it says it covers, and those that a contents list gives it.
    stated: Range | None = None
    listed: Range | None = None
    #: Its own number, as in `4.2 Claims`.
    key: Key = ()
    #: That number is one of the paragraphs' own sequence, and not of a separate count of sections.
    counts: bool = False
    #: From the outline, from the format, and from a word such as Chapter; 0 where there is none.
    bookmark: int = 0
    level: int = 0
    rank: int = 0
    #: The number of headings that directly follow it, plus 1 if it is in capitals.
    height: int = 0
    #: The chapter or appendix that it opens, as `appendix-2`.
    division: str = ""
    is_appendix: bool = False
    #: It is the document's own title, which governs only where no other heading does.
    is_title: bool = False

    @property
    def covers(self) -> Range | None:
        return self.stated or self.listed

    @property
    def standing(self) -> tuple[bool, bool, bool, int]:
        """Whatever is marked, numbered or listed stands above what is not."""
        return bool(self.level or self.bookmark), bool(self.key), self.named, self.height


@dataclass(slots=True)
class Place:
    """Where a piece stands in the outline."""

    heading: str
    detected_heading: str
    status: HeadingStatus
    section_path: list[str]
    #: The appendix that it lies in, and every division: `appendix-2`, and `appendix-2:part-1`.
    appendix: str
    divisions: str
    mismatch: bool


def place_pieces(layout: Layout, pieces: Sequence[Piece]) -> Iterator[Place]:
    """A place for each piece. A heading's place ends with itself."""
    coming = _coming_numbers(pieces)
    path: list[Heading] = []
    in_front = True
    for index, piece in enumerate(pieces):
        key = piece.number.key if piece.number and piece.role != "heading" else None
        if key:
            path = _still_open(path, key)
        if (block := layout.blocks[piece.start]).level and not (block.marked or layout.is_law):
            path = [heading for heading in path if heading.level < block.level]
        if _has_title(layout, piece):
            stacked = index > 0 and pieces[index - 1].role == "heading" and len(path) < DEEPEST_PATH
            path = _opened(path, _read(layout, pieces, index, coming[index]), coming[index], stacked)
        elif in_front and piece.role == "contents" and layout.blocks[piece.start].page > 1:
            path = [heading for heading in path if heading.covers or heading.is_title or heading.is_appendix]
        # The headings of a cover and a preface end at the document's contents list.
        in_front = in_front and piece.role not in ("contents", "rule")
        yield _place(path, key)


def _still_open(path: Sequence[Heading], key: Key) -> list[Heading]:
    """`4.1 Dogs` ends where paragraph 4.2 begins, also if no other heading follows it."""
    return list(takewhile(lambda heading: not heading.counts or is_within(key, heading.key), path))


def _has_title(layout: Layout, piece: Piece) -> bool:
    number = piece.number
    if number and number.address:
        return piece.role == "heading" or bool(number.address.title)
    if piece.role == "heading":
        return number is None or bool(number.words)
    if not (number and piece.stop > piece.start + 1 and number.titled) or len(number.words.split()) > LONGEST_OWN_TITLE:
        return False
    below = layout.blocks[piece.start + 1]
    # Subsections, "(1) A vessel must", are sentences of their own. The items of a list finish the line above.
    opens = below.shape == "prose" or (below.shape == "item" and below.text.startswith("(1)"))
    return opens and below.words[:1].isupper() and not below.runs_on and not is_lead_in(number.words)


def _coming_numbers(pieces: Sequence[Piece]) -> list[Key | None]:
    """For each piece, the number of the first paragraph from there on."""
    coming: list[Key | None] = []
    key = None
    for piece in reversed(pieces):
        key = piece.number.key if piece.number else key
        coming.append(key)
    return coming[::-1]


def _read(layout: Layout, pieces: Sequence[Piece], index: int, coming: Key | None) -> Heading:
    piece = pieces[index]
    block = layout.blocks[piece.start]
    if address := block.provision:
        return _of_provision(
            address,
            address.title or " ".join(block.text.split()),
            block.level if block.marked else SCHEDULE if address.kind == "schedule" else SECTION,
        )
    printed = " ".join(block.text.split())
    text = POINTER.sub("", printed) or printed
    title, stated = split_range(text)
    if stated and (layout.is_law or not (coming and _alike(stated.first, coming))):
        stated = None
    listings = layout.contents.titles.get(title_key(title))
    key, division = piece.number.key if piece.number else (), division_of(text)
    below = [other.role for other in pieces[index + 1 : index + DEEPEST_STACK + 1]]
    plain = not (stated or division or block.marked or piece.number)
    return Heading(
        text=text,
        printed=printed,
        named=stated is not None or listings is not None,
        stated=stated,
        listed=max((covers for covers in listings or () if coming and covers.holds(coming)), default=None),
        key=key,
        counts=piece.start in layout.numbers and (piece.role == "rule" or len(key) > 1),
        bookmark=layout.bookmarked.get(piece.start, 0),
        level=block.level,
        rank=RANKS[division.kind] if division else 0,
        height=len(list(takewhile("heading".__eq__, below))) + text.isupper(),
        division="-".join(filter(None, division)) if division else "",
        is_appendix=division is not None and division.kind in APPENDICES,
        is_title=plain and piece.start == 0 and below[:1] in (["heading"], ["contents"], ["front matter"]),
    )


def _of_provision(address: Address, text: str, level: int) -> Heading:
    """A law's hierarchy gives the level, and a section's heading ends where the next section starts."""
    is_schedule = address.kind == "schedule"
    key, division = () if is_schedule else address.order[:2], address.scope if is_schedule else address.name
    return Heading(text, text, key=key, counts=bool(key), level=level, division=division, is_appendix=is_schedule)


def _alike(one: Key, other: Key) -> bool:
    """Whether two numbers could be of one scheme: `Ages 16 - 17` states no range in a manual that counts 77031."""
    return len(one) == len(other) > 1 or (len(one) == len(other) and (one[0] >= 1000) == (other[0] >= 1000))


def _opened(path: Sequence[Heading], heading: Heading, coming: Key | None, stacked: bool) -> list[Heading]:
    """The path after a new heading. One that stands directly below another is its child, if nothing says otherwise."""
    if heading.counts and heading.level == SECTION:
        return [*takewhile(lambda outer: outer.is_title or 0 < outer.level < SECTION, path), heading]
    if stacked and path and _stated_order(above := path[-1], heading) is not False:
        if above.rank and not (above.level or heading.rank) and len(above.text.split()) == 2:
            # `SCHEDULE 2`, with its name on the next line.
            name = f"{above.text} {heading.text}"
            return [*path[:-1], replace(above, text=name, printed=name)]
        return [*path] if _restates(heading, above) else [*path, heading]
    return [*takewhile(lambda outer: _encloses(outer, heading, coming), path), heading]


def _stated_order(outer: Heading, inner: Heading) -> bool | None:
    """Whether one heading falls under another by their own markup, words or numbers, if these say."""
    if outer.is_title:
        return True
    if outer.bookmark and inner.bookmark:
        return outer.bookmark < inner.bookmark
    if outer.level and inner.level and outer.level != inner.level:
        return outer.level < inner.level
    if outer.rank and inner.rank:
        return outer.rank < inner.rank
    if outer.key and inner.key:
        return is_within(inner.key, outer.key)
    return False if inner.is_appendix or (outer.level and inner.level) else None


def _encloses(outer: Heading, inner: Heading, coming: Key | None) -> bool:
    """Whether a new heading falls under an open one. The first kind of evidence that there is decides."""
    if (stated := _stated_order(outer, inner)) is not None:
        return stated
    if outer.covers and coming:
        wider = outer.covers.encloses(inner.covers) if inner.covers else True
        return outer.covers.holds(coming) and (wider or bool(outer.stated and not inner.stated))
    if outer.rank or inner.rank:
        return bool(outer.rank)
    return outer.standing > inner.standing


def _restates(heading: Heading, above: Heading) -> bool:
    """A page's title is often printed again as its first heading, without the `Appendix 1`."""
    return bool(above.rank) and title_key(above.text).endswith(title_key(heading.text))


def _place(path: Sequence[Heading], key: Key | None) -> Place:
    sound = [heading for heading in path if not (key and heading.stated and not heading.stated.holds(key))]
    mismatch = len(sound) < len(path)
    if len(sound) > 1 and sound[0].is_title:
        del sound[0]
    status: HeadingStatus = "detected"
    if not sound or sound[-1] is not path[-1]:
        status = "unresolved"
    elif key and _vouches(sound[-1], key):
        status = "checked"
    divisions = [heading for heading in path if heading.division]
    return Place(
        heading=sound[-1].text if sound else "",
        detected_heading=path[-1].printed if path else "",
        status=status,
        section_path=[heading.text for heading in sound],
        appendix=next((heading.division for heading in divisions if heading.is_appendix), ""),
        divisions=":".join(heading.division for heading in divisions),
        mismatch=mismatch,
    )


def _vouches(heading: Heading, key: Key) -> bool:
    if heading.covers:
        return heading.covers.holds(key)
    return bool(heading.key) and key[: len(heading.key)] == heading.key
