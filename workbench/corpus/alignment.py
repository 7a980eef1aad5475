"""Pairing the units of two texts of one document. docs/spec/editions.md gives the rules."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import accumulate, chain, pairwise
from typing import Literal, NamedTuple

from workbench.corpus.comparable import joins_a_word, squeezed, without_markup, without_number, words_of
from workbench.store.snapshot import Snapshot

State = Literal["same", "changed", "gone"]

#: Least score at which two changed units are paired: the Dice overlap of their terms, plus a bonus from below.
_SIMILAR = 0.4
#: The bonus for having the same citation or id, or else for standing next to units that are already paired.
_SAME_CITATION, _SAME_PLACE = 0.4, 0.2
#: Terms in more than `_COMMON` units find no candidates. The `_CANDIDATES` units that share most others are scored.
_COMMON, _CANDIDATES = 30, 5


class Match(NamedTuple):
    state: State
    #: The positions of the new units that hold the words, or of the one that stands in their place.
    positions: tuple[int, ...] = ()


GONE = Match("gone")


class Wording:
    """The units of a snapshot as they are compared, by position."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.citations, self.headings = snapshot.column("citation"), snapshot.column("heading")
        #: The text without markup; and that without the unit's own number. Both are as long as `parted`.
        self.plain = cache(lambda at: without_markup(self.parted(at)))
        self.bare = cache(lambda at: without_number(self.plain(at), self.citations[at]))
        self.with_number = cache(lambda at: squeezed(self.plain(at)))
        self.key = cache(lambda at: squeezed(self.bare(at)))

    def parted(self, position: int) -> str:
        """A unit's text, with a line break between its spans."""
        snapshot = self.snapshot
        first, last = snapshot.span_offsets[position : position + 2].tolist()
        if last == first + 1:
            return snapshot.text(position)
        rows = ((int(snapshot.pages[page, 2]), a, b) for _, page, a, b in snapshot.span_table[first:last].tolist())
        return b"\n".join(snapshot.text_bytes[page + start : page + end] for page, start, end in rows).decode()

    def respaced(self, position: int) -> bytes:
        """Much quicker than `key`, and equal for most unchanged units: only spacing and an opening number go."""
        words, citation = self._texts[position].split(), self.citations[position].encode()
        return b" ".join(words[1:] if len(words) > 1 and words[0].rstrip(b".") == citation else words)

    @cached_property
    def _texts(self) -> list[bytes]:
        return list(self.snapshot.search_texts())

    def terms(self, position: int) -> set[Hashable]:
        words = words_of(self.bare(position))
        # A script without spaces has few and long words.
        words = list(self.key(position)) if len(self.key(position)) > 15 * len(words) else words
        return {*words, *pairwise(words)}


def align(
    old: Wording, new: Wording, olds: Sequence[int], news: Sequence[int], *, similar: bool = True
) -> dict[int, Match]:
    """What became of each of the units `olds` among the units `news`. Both may be of one snapshot.

    Without `similar`, a unit whose words have changed counts as gone.
    """
    aligning = _Aligning(old, new, olds, news)
    aligning.pair_equal()
    aligning.pair_recut()
    if similar:
        aligning.pair_similar()
    return {position: aligning.matches.get(position, GONE) for position in olds}


class _Aligning:
    def __init__(self, old: Wording, new: Wording, olds: Sequence[int], news: Sequence[int]) -> None:
        self.old, self.new = old, new
        #: The units that are not paired yet, in order.
        self.olds, self.news = dict.fromkeys(olds), dict.fromkeys(news)
        self.matches: dict[int, Match] = {}

    def pair_equal(self) -> None:
        """Words that recur are told apart by what stands around them, so no copy takes the place of another."""

        def before(side: Wording, at: int) -> str:
            return side.key(at - 1) if at else ""

        def after(side: Wording, at: int) -> str:
            return side.key(at + 1) if at + 1 < len(side.snapshot) else ""

        self._pair(lambda side, at: (side.snapshot.unit_digest(at), side.citations[at], side.headings[at]), exact=True)
        self._pair(lambda side, at: (side.respaced(at) or side.key(at), side.headings[at]), exact=True)
        self._pair(lambda side, at: (side.key(at), side.headings[at]))
        self._pair(lambda side, at: side.key(at))
        if set(map(self.old.key, self.olds)).isdisjoint(map(self.new.key, self.news)):
            return
        self._pair(lambda side, at: (side.key(at), before(side, at), after(side, at)))
        self._pair(lambda side, at: side.with_number(at))
        self._pair(lambda side, at: (side.key(at), before(side, at)))
        self._pair(lambda side, at: (side.key(at), after(side, at)))
        self._pair(lambda side, at: side.key(at), copied=True)

    def pair_recut(self) -> None:
        """Pairs units that were only split or joined. Added text, which may be a new exception, prevents a match."""
        for keys in ((self.old.with_number, self.new.with_number), (self.old.key, self.new.key)):
            was, now = _Stream(self.olds, keys[0]), _Stream(self.news, keys[1])
            found = {at: _holders(was, now, index) for index, at in enumerate(was.positions)}
            for at, holders in found.items():
                texts = (self.old.bare(at), "".join(map(self.new.bare, holders)))
                if holders and not (len(holders) == 1 and keys[0](at) == keys[1](holders[0]) and joins_a_word(*texts)):
                    self._take(at, Match("same", holders))

    def pair_similar(self) -> None:
        """The likeliest pairs first, and each unit once."""
        terms = {at: self.new.terms(at) for at in self.news} if self.olds else {}
        having: defaultdict[Hashable, list[int]] = defaultdict(list)
        for at, own in terms.items():
            for term in own:
                having[term].append(at)
        rare = {term: units for term, units in having.items() if len(units) <= _COMMON}
        cited = _grouped(self.news, self.new.citations.__getitem__)
        scored = [pair for at in self.olds for pair in self._candidates(at, terms, rare, cited)]
        for _, at, other in sorted(scored):
            if at in self.olds and other in self.news:
                self._take(at, Match("changed", (other,)))

    def _candidates(
        self,
        at: int,
        terms: dict[int, set[Hashable]],
        having: dict[Hashable, list[int]],
        cited: dict[Hashable, list[int]],
    ) -> Iterator[tuple[float, int, int]]:
        own, citation = self.old.terms(at), self.old.citations[at]
        votes = Counter(chain.from_iterable(map(having.__getitem__, having.keys() & own)))
        beside = {
            other - step
            for step in (-1, 1)
            for other in self.matches.get(at + step, GONE).positions
            if other - step in terms
        }
        namesakes = cited.get(citation, [])[:_COMMON] if citation else []
        if (same_id := self.new.snapshot.positions.get(self.old.snapshot.unit_ids[at])) in terms:
            namesakes = [*namesakes, same_id]
        roles = self.old.snapshot.column("role"), self.new.snapshot.column("role")
        for other in {*sorted(votes, key=lambda each: (-votes[each], each))[:_CANDIDATES], *beside, *namesakes}:
            score = 2 * len(own & terms[other]) / max(1, len(own) + len(terms[other]))
            if (roles[0][at] == "heading") == (roles[1][other] == "heading"):
                score += _SAME_CITATION if other in namesakes else _SAME_PLACE if other in beside else 0
            if score >= _SIMILAR:
                yield -score, at, other

    def _pair(self, key: Callable[[Wording, int], Hashable], *, copied: bool = False, exact: bool = False) -> None:
        """Pairs old and new units that have the same key, in order, if both sides have equally many with that key.

        With `copied`, the new side may have more. An `exact` key keeps hyphens, so they need no separate check.
        """
        if not (self.olds and self.news):
            return
        groups = _grouped(self.news, lambda at: key(self.new, at))
        for value, olds in _grouped(self.olds, lambda at: key(self.old, at)).items():
            news = groups.get(value, [])
            for at, other in (
                zip(olds, news, strict=False) if len(olds) == len(news) or (copied and len(olds) < len(news)) else ()
            ):
                if exact or not joins_a_word(self.old.bare(at), self.new.bare(other)):
                    self._take(at, Match("same", (other,)))

    def _take(self, at: int, match: Match) -> None:
        self.matches[at] = match
        del self.olds[at]
        for other in match.positions:
            self.news.pop(other, None)


class _Stream:
    """The keys of some units, end to end. No text runs over a unit that is left out."""

    def __init__(self, positions: Iterable[int], key: Callable[[int], str]) -> None:
        self.positions = list(positions)
        self.keys = list(map(key, self.positions))
        gaps = ["" if later == at + 1 else "\0" for at, later in pairwise([*self.positions, -1])]
        self.text = "".join(own + gap for own, gap in zip(self.keys, gaps, strict=True))
        self.starts = [0, *accumulate(len(own) + len(gap) for own, gap in zip(self.keys, gaps, strict=True))]


def _holders(was: _Stream, now: _Stream, index: int) -> tuple[int, ...]:
    """The new units that cover an old unit's words, if all their other words stood around it before."""
    key, start = was.keys[index], -1
    while key and (start := now.text.find(key, start + 1)) >= 0:
        first, last = bisect_right(now.starts, start) - 1, bisect_left(now.starts, start + len(key))
        then = was.starts[index] - (start - now.starts[first])
        if then >= 0 and was.text.startswith("".join(now.keys[first:last]), then):
            return tuple(now.positions[first:last])
    return ()


def _grouped(positions: Iterable[int], key: Callable[[int], Hashable]) -> dict[Hashable, list[int]]:
    groups = defaultdict(list)
    for at in positions:
        groups[key(at)].append(at)
    return groups
