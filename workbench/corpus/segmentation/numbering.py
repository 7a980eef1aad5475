"""Finds how a document numbers its paragraphs, and which of the numbers that open a line are those.

Each scheme proposes the blocks that open with a number of its form, weighted by how much each looks like the start
of a paragraph. The best sequence through them is kept, and the scheme whose sequence takes in most text wins: it is
the outermost one, and the others are its sub-lists.
"""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from workbench.corpus.segmentation.blocks import Block, ends_sentence, is_lead_in, is_title
from workbench.corpus.segmentation.labels import Key, key_of
from workbench.errors import InputError

# What speaks for and against a number as the start of a paragraph. A sequence scores the sum.
OPENS_LINE = 1.0
BELOW_TITLE = 1.0
#: Each of these two alone is outweighed by being the very next number; together they are not.
RUNS_ON = -1.4
LOWER_CASE = -1.4
#: Sub-list items are taken only where the sequence has no other way across.
IN_SUB_LIST = -1.6
#: An item that could as well be the next paragraph.
AT_SUB_LIST_END = -0.7
IS_NEXT = 0.5
#: Sequences followed at once. More changes nothing on any document seen.
BEAM = 6

#: Words. A numbered line that is longer is a sentence, even without a full stop.
LONGEST_NUMBERED_TITLE = 16


class Scheme(NamedTuple):
    pattern: re.Pattern[str]
    #: The scores of skipping numbers, and of going back.
    skip: float = 0.0
    back: float = -0.8
    #: Of a document's text. Below it, the numbers are those of a list or a quotation in an unnumbered document.
    least_share: float = 0.1
    #: Lists inside paragraphs are numbered in the same way, and sections may start again at 1.
    like_lists: bool = False
    #: Years, postcodes and footnotes have this form too, so it counts only in an unbroken sequence.
    common: bool = False
    #: No list is numbered so, and no other scheme need be tried where this one holds most of the text.
    outermost: bool = False


def _opening(number: str) -> re.Pattern[str]:
    """A number, or a range of reserved ones, and the space before the words. Typists leave that out after a stop."""
    to_last = r"\s*(?:[-–—]|to)\s*(?P<last>[A-Z]*\d[\d.]*?)\.?(?=\s*(?:$|[\[(]?(?i:reserved|spare|not used)))"
    return re.compile(rf"{number}(?:{to_last})?(?:\s+|$|(?=[\[—])|(?<=\.)(?=[A-Z][a-z]+ ))")


_LEVEL = r"\d{1,3}[A-Z]?|\(\w{1,4}\)|[A-Z][a-z]+(?: [^\t.]{1,90})?(?=\.\d|\.?\t|$)"
SCHEMES = (
    # 77031, P4087. Manuals leave gaps in these for later use.
    Scheme(_opening(r"(?P<label>[A-Z]{1,3}\d{4,6}|\d{5,6})\.?"), outermost=True),
    # 4.2.1, B1.3, 4.2.1.(2), 4.2.Guidance.1
    Scheme(_opening(rf"(?P<label>[A-Z]{{0,2}}\d{{1,3}}[A-Z]?(?:\.(?:{_LEVEL}))+)\.?"), skip=-0.3, back=-2.5),
    # 3. or 3)
    Scheme(_opening(r"(?P<label>\d{1,4}[A-Z]?)[.)]"), skip=-0.9, back=-4, least_share=0.35, like_lists=True),
    # [12], § 12
    Scheme(_opening(r"(?:\[|§\s*)(?P<label>\d{1,4}[a-z]?)[\].]?"), skip=-0.5, back=-3),
    # B3, REQ-12
    Scheme(_opening(r"(?P<label>[A-Z]{1,3}-?\d{1,3})\.?"), skip=-0.9, back=-3, common=True),
    # 3, 1204
    Scheme(_opening(r"(?P<label>\d{1,4})"), skip=-0.9, back=-4, common=True),
)
_RESERVED = re.compile(
    r"[\[(]?(?:reserved|spare|not used|deleted|omitted|revoked|repealed)\b[\w ]{0,20}[\]).]*$|$", re.I
)
_HEADING_NUMBER = re.compile(r"(\d{1,3}(?:\.\d{1,3})*)\.?\s+(?=[A-Z])")
_OPENING = re.compile(r"[A-Z\[§\d]")


class Number(NamedTuple):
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

    @property
    def empty(self) -> bool:
        return _RESERVED.match(self.words) is not None

    @property
    def titled(self) -> bool:
        return is_title(self.words) and len(self.words.split()) <= LONGEST_NUMBERED_TITLE


class _Chain(NamedTuple):
    score: float
    number: Number
    before: "_Chain | None"


def stated_schemes(example: str) -> tuple[Scheme, ...]:
    """The scheme of an example such as `77031`, `4.2.1`, `3.` or `REQ 12`; none for `none`."""
    example = example.strip()
    if example.lower() == "none":
        return ()
    if not re.search(r"\d", example) or len(example) > 40:
        raise InputError(f'The numbering "{example}" is not a paragraph number. Give one, such as "4.2.1", or "none".')
    known = [scheme for scheme in SCHEMES if scheme.pattern.fullmatch(example) and not scheme.common]
    form = re.sub(r"\d+", r"\\d{1,6}", re.escape(example.rstrip(".:")))
    return (known[0] if known else Scheme(_opening(rf"(?P<label>{form})[.:]?")),)


def find_numbers(
    blocks: Sequence[Block], within: range, listed: Container[int], stated: Sequence[Scheme] | None
) -> list[Number]:
    """The numbered paragraphs among some blocks, in order. Those in a contents list (`listed`) are passed over."""
    body = [at for at in within if at not in listed and blocks[at].marked in ("", "heading")]
    size = sum(blocks[at].shape != "title" for at in body)
    if stated is None:
        body = [at for at in body if blocks[at].shape != "footnote" and _OPENING.match(blocks[at].text)]
    best: list[Number] = []
    most = 0
    for scheme in SCHEMES if stated is None else stated:
        numbers = _best_sequence(blocks, _candidates(blocks, body, scheme), scheme)
        reach = _reach(blocks, numbers, within.stop)
        if reach > most and (stated or (reach >= scheme.least_share * size and _is_convincing(numbers, scheme))):
            best, most = numbers, reach
            if scheme.outermost and 2 * reach > size:
                break
    return _with_doubts(best)


def heading_number(position: int, block: Block) -> Number | None:
    """The number of a heading such as `4.2 Claims`, whatever the scheme of the paragraphs."""
    found = _HEADING_NUMBER.match(block.text)
    return found and Number(position, found[1], key_of(found[1]), key_of(found[1]), block.text[found.end() :], 0)


def _candidates(blocks: Sequence[Block], positions: Sequence[int], scheme: Scheme) -> Iterator[Number]:
    found = [_read(blocks, at, match) for at in positions if (match := scheme.pattern.match(blocks[at].text))]
    return _weigh_lists(blocks, found) if scheme.like_lists else _weigh_children(blocks, found)


def _read(blocks: Sequence[Block], position: int, match: re.Match[str]) -> Number:
    block, label, last = blocks[position], match["label"], match["last"]
    key, words = key_of(label), block.text[match.end() :]
    weight = OPENS_LINE
    if _below_title(blocks, position):
        weight += BELOW_TITLE
    elif block.runs_on:
        weight += RUNS_ON
    if words[:1].islower() or words[:1] in tuple("-–,;)%") or block.shape == "row":
        weight += LOWER_CASE
    return Number(position, f"{label}-{last}" if last else label, key, key_of(last) if last else key, words, weight)


def _below_title(blocks: Sequence[Block], position: int) -> bool:
    if position == 0:
        return True
    above = blocks[position - 1]
    # "The conditions are" has the shape of a title. What gives it away is the list that finishes its sentence.
    leads_in = is_lead_in(above.text) and blocks[position].words[:1].islower()
    return above.marked == "heading" or (
        above.shape == "title" and not leads_in and len(above.text.split()) <= LONGEST_NUMBERED_TITLE
    )


def _weigh_lists(blocks: Sequence[Block], found: Sequence[Number]) -> Iterator[Number]:
    """A 1 that is not below a title opens a sub-list, which goes on while its items count up and look alike."""
    parent: Number | None = None
    items: list[Number] = []
    for number in found:
        block, fresh = blocks[number.position], _below_title(blocks, number.position)
        inset = parent is not None and block.indent > blocks[parent.position].indent + 1
        if number.key == (1,) and not fresh and (parent or not ends_sentence(blocks[number.position - 1].text)):
            items = [number]
        elif items and not fresh and _goes_on(blocks, items, number):
            items.append(number)
        else:
            parent, items = number, []
            yield number
            continue
        closed = len(items) > 1 and ends_sentence(blocks[number.position - 1].text) and not inset
        if closed and parent and _is_next(parent.key, number.key):
            parent = number
            yield number._replace(weight=number.weight + AT_SUB_LIST_END)
        else:
            yield number._replace(weight=min(number.weight, OPENS_LINE) + IN_SUB_LIST)


def _goes_on(blocks: Sequence[Block], items: Sequence[Number], number: Number) -> bool:
    first, last = items[0], items[-1]
    outdented = blocks[number.position].indent < blocks[first.position].indent - 1
    new_sentence = first.words[:1].islower() and number.words[:1].isupper() and ends_sentence(last.words)
    return _is_next(last.key, number.key) and not outdented and not new_sentence


def _weigh_children(blocks: Sequence[Block], found: Sequence[Number]) -> Iterator[Number]:
    """4.2.1 is an item of 4.2, and no paragraph, where 4.2 breaks off to introduce it."""
    lead_in: Key | None = None
    for number in found:
        if lead_in and number.key[: len(lead_in)] == lead_in and number.key != lead_in:
            continue
        breaks_off = number.words.endswith((":", "—", "–", "-")) and blocks[number.position].marked != "heading"
        lead_in = number.key if breaks_off else None
        yield number


def _best_sequence(blocks: Sequence[Block], numbers: Iterable[Number], scheme: Scheme) -> list[Number]:
    beam: list[_Chain] = []
    for number in numbers:
        restarts = scheme.like_lists and number.key == (1,) and _below_title(blocks, number.position)
        score, before = (IS_NEXT if number.key[-1] == 1 else scheme.skip), None
        for chain in beam:
            step = chain.score + (0 if restarts else _step(chain.number.last, number, scheme))
            if step > score or (step == score and before is None):
                score, before = step, chain
        beam.append(_Chain(score + number.weight, number, before))
        beam.sort(key=lambda chain: -chain.score)
        del beam[BEAM:]
    sequence: list[Number] = []
    link = beam[0] if beam and beam[0].score > 0 else None
    while link:
        sequence.append(link.number)
        link = link.before
    return sequence[::-1]


def _step(last: Key, number: Number, scheme: Scheme) -> float:
    if _is_next(last, number.key):
        return IS_NEXT
    # A rule's guidance (4.2.Guidance) may stand before its paragraphs (4.2.1) or after them.
    return scheme.skip if number.key >= last or (len(last) > 2 and last[:1] == number.key[:1]) else scheme.back


def _is_next(last: Key, key: Key) -> bool:
    """4.2.1 is followed by 4.2.2, 4.3, 4.3.1, 5.1 or 4.2.1.1."""
    for level, (before, after) in enumerate(zip(last, key, strict=False), 1):
        if before != after:
            return after == before + 1 and set(key[level:]) <= {1}
    return len(key) > len(last)


def _is_convincing(numbers: Sequence[Number], scheme: Scheme) -> bool:
    """Enough of its numbers look like the starts of paragraphs, and those of a common form mostly count up."""
    steps = sum(_is_next(a.last, b.key) for a, b in pairwise(numbers))
    unbroken = steps > 0 and 3 * steps >= 2 * (len(numbers) - 1)
    return 3 * sum(number.weight >= OPENS_LINE for number in numbers) >= len(numbers) and (
        unbroken or not scheme.common
    )


def _with_doubts(numbers: Sequence[Number]) -> list[Number]:
    """A number is in doubt if it repeats or goes back, or if only its place in the sequence speaks for it."""
    return [
        number._replace(
            doubtful=number.weight <= AT_SUB_LIST_END + OPENS_LINE
            or (len(before) == len(number.key) and (1,) != number.key <= before)
        )
        for before, number in zip([(), *(number.key for number in numbers)], numbers, strict=False)
    ]


def _reach(blocks: Sequence[Block], numbers: Sequence[Number], end: int) -> int:
    """The blocks that these paragraphs would hold, each up to the next title. A numbered title holds none."""
    total = 0
    for number, stop in zip(numbers, [number.position for number in numbers[1:]] + [end], strict=False):
        below = blocks[number.position + 1 : stop]
        child = number.label + "."
        heads_others = number.titled and any(b.text.startswith(child) and not b.words[:1].islower() for b in below)
        if not heads_others and blocks[number.position].marked != "heading":
            total += 1 + next((at for at, block in enumerate(below) if block.shape == "title"), len(below))
    return total
