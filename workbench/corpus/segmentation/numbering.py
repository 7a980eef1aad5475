"""Finds how a document numbers its paragraphs, and which of the numbers that open a line are those.

Each scheme proposes the blocks that open with a number of its form, weighted by how much each looks like the start
of a paragraph. The best sequence through them is kept, and the scheme whose sequence takes in most text wins: it is
the outermost one, and the others are its sub-lists.
"""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from operator import attrgetter

from workbench.corpus.languages import manuals
from workbench.corpus.segmentation.blocks import Block
from workbench.corpus.segmentation.keys import WORD, Key, is_next, is_within, key_of
from workbench.corpus.segmentation.lines import Address
from workbench.corpus.segmentation.schemes import SCHEMES, Scheme, stated_schemes
from workbench.corpus.segmentation.wording import ends_sentence, is_lead_in, is_title

# What speaks for and against a number as the start of a paragraph. A sequence scores the sum.
OPENS_LINE = 1.0
BELOW_TITLE = 1.0
#: A number that is the next in sequence survives either of these two penalties, but not both.
RUNS_ON = -1.4
LOWER_CASE = -1.4
#: Sub-list items are taken only where the sequence has no other way across.
IN_SUB_LIST = -1.6
#: An item that could as well be the next paragraph.
AT_SUB_LIST_END = -0.7
IS_NEXT = 0.5
#: Sequences followed at once. A fixed number keeps the search linear.
BEAM = 6
#: Words. A numbered line that is longer is a sentence, even without a full stop.
LONGEST_NUMBERED_TITLE = 16

_RESERVED = re.compile(rf"[\[(]?(?:{manuals.RESERVED})\b[\w ]{{0,20}}[\]).]*$|$", re.I)
_HEADING_NUMBER = re.compile(r"(\d{1,3}(?:\.\d{1,3})*)\.?\s+(?=[A-Z])")


@dataclass(slots=True)
class Number:
    """A number that opens a block."""

    position: int
    label: str
    key: Key
    #: Of a range of reserved numbers, its end; otherwise `key`.
    last: Key
    #: What follows it in the block.
    words: str
    weight: float
    doubtful: bool = False
    #: Of a law's provision.
    address: Address | None = None

    @property
    def empty(self) -> bool:
        return self.address.repealed if self.address else _RESERVED.match(self.words) is not None

    @property
    def titled(self) -> bool:
        return is_title(self.words) and len(self.words.split()) <= LONGEST_NUMBERED_TITLE


@dataclass(slots=True)
class _Chain:
    score: float
    number: Number
    before: "_Chain | None"


def find_numbers(
    blocks: Sequence[Block], appendices: Mapping[int, str], listed: Container[int], stated: Sequence[Scheme] | None
) -> dict[int, Number]:
    """By position, the numbers that open paragraphs. Blocks of a contents list (`listed`) are passed over.

    `appendices` gives the number or letter of each by its first block. An appendix is numbered in its own way,
    whatever was stated for the body. Where no scheme at all is stated, as for "none", nothing is numbered.
    """
    if stated is not None and not stated:
        return {}
    numbers: list[Number] = []
    for start, stop in pairwise([0, *appendices, len(blocks)]):
        body = [at for at in range(start, stop) if at not in listed and blocks[at].marked in ("", "heading")]
        found = _outermost(blocks, body, stop, stated if stated and not start else SCHEMES)
        if appendices.get(start, "").isalpha():
            # In Appendix C even a lone C1 is a paragraph, and what is numbered after it is a form or a list.
            own = _outermost(blocks, body, stop, stated_schemes(f"{appendices[start]}1"))
            if own and (not found or (own[0].position < found[0].position and not own[0].titled)):
                found = own
        numbers += _with_doubts(found)
    return {number.position: number for number in numbers}


def provision_numbers(blocks: Sequence[Block], listed: Container[int], search: bool) -> dict[int, Number]:
    """The numbers of a law. With `search`, a schedule without sections is numbered as a manual's appendix would be."""
    numbers = []
    for at, block in enumerate(blocks):
        if (address := block.provision) and address.order and not (at and blocks[at - 1].provision is address):
            numbers.append(
                Number(at, address.label, address.order, address.order, block.text, OPENS_LINE, address=address)
            )
    schedules = [
        at
        for at, block in enumerate(blocks)
        if block.provision
        and block.provision.kind == "schedule"
        and not (at and blocks[at - 1].provision is block.provision)
    ]
    for start, stop in pairwise([*schedules, len(blocks)] if search else []):
        # In a code, sections go on after an appendix.
        stop = next((at for at in range(start, stop) if (own := blocks[at].provision) and not own.scope), stop)
        if not any(block.provision and block.provision.order for block in blocks[start:stop]):
            body = [
                at
                for at in range(start, stop)
                if at not in listed and not blocks[at].provision and blocks[at].marked in ("", "heading")
            ]
            numbers += _with_doubts(_outermost(blocks, body, stop, SCHEMES))
    return {number.position: number for number in sorted(numbers, key=attrgetter("position"))}


def heading_number(position: int, block: Block) -> Number | None:
    """The number of a heading such as `4.2 Claims`, whatever the scheme of the paragraphs."""
    found = _HEADING_NUMBER.match(block.text)
    return found and Number(position, found[1], key_of(found[1]), key_of(found[1]), block.text[found.end() :], 0)


def _outermost(blocks: Sequence[Block], body: Sequence[int], end: int, schemes: Sequence[Scheme]) -> list[Number]:
    size = sum(blocks[at].shape != "title" for at in body)
    openers = [at for at in body if blocks[at].shape != "footnote"]
    best: list[Number] = []
    most = 0
    for scheme in schemes:
        numbers = best_sequence(
            _candidates(blocks, openers, scheme), scheme, lambda number: _below_title(blocks, number.position)
        )
        reach = _reach(blocks, numbers, end)
        if reach > most and (scheme.stated or (reach >= scheme.least_share * size and _is_convincing(numbers, scheme))):
            best, most = numbers, reach
            if scheme.outermost and 2 * reach > size:
                break
    return best


def _candidates(blocks: Sequence[Block], positions: Sequence[int], scheme: Scheme) -> Iterator[Number]:
    matches = [(at, match) for at in positions if (match := scheme.pattern.match(blocks[at].text))]
    # Lower case says nothing in a document whose very first paragraph is in it.
    cased = not (matches and blocks[matches[0][0]].words[:1].islower() and _below_title(blocks, matches[0][0]))
    found = [_read(blocks, at, match, cased) for at, match in matches]
    return _weigh_lists(blocks, found, scheme) if scheme.like_lists else _without_items(blocks, found)


def _read(blocks: Sequence[Block], position: int, match: re.Match[str], cased: bool) -> Number:
    block, label, last = blocks[position], match["label"], match["last"]
    key, words = key_of(label), block.text[match.end() :]
    weight = OPENS_LINE
    if _below_title(blocks, position):
        weight += BELOW_TITLE
    elif block.runs_on:
        weight += RUNS_ON
    if (words[:1].islower() and (cased or block.runs_on)) or words.startswith(tuple(",;)%")) or _is_row(block, words):
        weight += LOWER_CASE
    return Number(position, label, key, key_of(last) if last else key, words, weight)


def _is_row(block: Block, words: str) -> bool:
    """Columns after a number make a row of a table. A sentence that only holds a tab or some spaces does not."""
    return block.shape == "row" and len(words.split()) <= LONGEST_NUMBERED_TITLE


def _below_title(blocks: Sequence[Block], position: int) -> bool:
    above = blocks[position - 1]
    if position == 0 or above.marked == "heading":
        return True
    if above.shape != "title" or len(above.text.split()) > LONGEST_NUMBERED_TITLE:
        return False
    # "The conditions are" has the shape of a title. What gives it away is the list that finishes its sentence.
    return not (blocks[position].words[:1].islower() and is_lead_in(above.text))


def _weigh_lists(blocks: Sequence[Block], found: Sequence[Number], scheme: Scheme) -> Iterator[Number]:
    """A 1 that is not below a title opens a sub-list, which goes on while its items count up and look alike."""
    parent: Number | None = None
    items: list[Number] = []
    for number in found:
        fresh = _below_title(blocks, number.position)
        if items and not fresh and _goes_on(blocks, items, number):
            items.append(number)
            continue
        # Where the paragraph after the parent is still to come, no item can be it.
        resumed = parent is not None and is_next(parent.key, number.key)
        yield from _weigh_items(blocks, items, None if resumed else parent)
        introduced = not (scheme.stated or ends_sentence(blocks[number.position - 1].text))
        if number.key == (1,) and not fresh and (parent or introduced):
            items = [number]
        else:
            parent, items = number, []
            yield number
    yield from _weigh_items(blocks, items, parent)


def _weigh_items(blocks: Sequence[Block], items: Sequence[Number], parent: Number | None) -> Iterator[Number]:
    """An item may be the parent's next paragraph if it has that number and is set no further in and no closer."""
    for item in items:
        block, model = blocks[item.position], blocks[(parent or item).position]
        alike = block.indent <= model.indent + 1 and not (block.gap == 0 < model.gap)
        if parent and is_next(parent.key, item.key) and alike and ends_sentence(blocks[item.position - 1].text):
            parent = item
            yield replace(item, weight=item.weight + AT_SUB_LIST_END)
        else:
            yield replace(item, weight=min(item.weight, OPENS_LINE) + IN_SUB_LIST)


def _goes_on(blocks: Sequence[Block], items: Sequence[Number], number: Number) -> bool:
    first, last = items[0], items[-1]
    outdented = blocks[number.position].indent < blocks[first.position].indent - 1
    new_sentence = first.words[:1].islower() and number.words[:1].isupper() and ends_sentence(last.words)
    return is_next(last.key, number.key) and not outdented and not new_sentence


def _without_items(blocks: Sequence[Block], found: Sequence[Number]) -> Iterator[Number]:
    """4.2.1 and its siblings are items of 4.2, and no paragraphs, where the first finishes 4.2's sentence."""
    listing: Key | None = None
    for before, number in zip([None, *found], found, strict=False):
        if before and number.key[:-1] == before.key and before.words and not ends_sentence(before.words):
            inset = blocks[number.position].indent > blocks[before.position].indent + 1
            finishes = number.words[:1].islower() or (inset and not before.titled)
            listing = listing or (before.key if finishes and not blocks[before.position].marked else None)
        # Words within a number, as in 4.2.Guidance, set it apart from the list.
        if listing and not (is_within(number.key, listing) and max(number.key[len(listing) :]) < WORD):
            listing = None
        if listing is None:
            yield number


def best_sequence(numbers: Iterable[Number], scheme: Scheme, is_fresh: Callable[[Number], bool]) -> list[Number]:
    """The numbers that score most together. In a scheme like that of lists, a 1 that `is_fresh` may start again."""
    beam: list[_Chain] = []
    for number in numbers:
        restarts = scheme.like_lists and number.key == (1,) and is_fresh(number)
        score, before = (IS_NEXT if number.key[-1] == 1 else scheme.skip), None
        for chain in beam:
            if chain.score + IS_NEXT < score:
                break  # The rest score less still, and no step gains more.
            step = chain.score + (0 if restarts else _step(chain.number.last, number, scheme))
            if step > score or (step == score and before is None):
                score, before = step, chain
        beam.append(_Chain(score + number.weight, number, before))
        beam.sort(key=attrgetter("score"), reverse=True)
        del beam[BEAM:]
    sequence: list[Number] = []
    link = beam[0] if beam and beam[0].score > 0 else None
    while link:
        sequence.append(link.number)
        link = link.before
    return sequence[::-1]


def _step(last: Key, number: Number, scheme: Scheme) -> float:
    if is_next(last, number.key):
        return IS_NEXT
    # A rule's guidance (4.2.Guidance) may stand before its paragraphs (4.2.1) or after them.
    return scheme.skip if number.key >= last or (len(last) > 2 and last[:1] == number.key[:1]) else scheme.back


def _is_convincing(numbers: Sequence[Number], scheme: Scheme) -> bool:
    """Whether a third of the numbers clearly start paragraphs and, in a `common` scheme, two thirds go up by one."""
    clear = sum(number.weight >= OPENS_LINE for number in numbers)
    steps = sum(is_next(a.last, b.key) for a, b in pairwise(numbers)) if scheme.common else 0
    return 3 * clear >= len(numbers) and (not scheme.common or 3 * steps >= max(1, 2 * (len(numbers) - 1)))


def _with_doubts(numbers: Sequence[Number]) -> Iterator[Number]:
    """A number is in doubt if it repeats or goes back, or if only its place in the sequence speaks for it."""
    before: Key = ()
    for number in numbers:
        goes_back = len(before) == len(number.key) and before >= number.key != (1,)
        yield replace(number, doubtful=True) if goes_back or number.weight <= OPENS_LINE + AT_SUB_LIST_END else number
        before = number.key


def _reach(blocks: Sequence[Block], numbers: Sequence[Number], end: int) -> int:
    """The blocks that these paragraphs would hold, each up to the next title. A numbered title holds none."""
    total = 0
    for number, stop in zip(numbers, [number.position for number in numbers[1:]] + [end], strict=False):
        below, child = blocks[number.position + 1 : stop], number.label + "."
        children = [block for block in below if block.text.startswith(child) and not block.words[:1].islower()]
        if not (children and number.titled) and blocks[number.position].marked != "heading":
            shapes = [block.shape for block in below]
            total += 1 + (shapes.index("title") if "title" in shapes else len(below))
    return total
