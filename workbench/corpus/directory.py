"""Where each paragraph number lies in a snapshot, and which units a number covers."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import islice, takewhile
from operator import eq

from workbench.store.snapshot import Provision, Snapshot

#: Units that one link may name. A citation of more than this is one of a whole part of the manual.
MAX_TARGETS = 100

#: Ready-cut labels may name the containers too: "Part 2.Chapter 1.40.(1)" is cited as 40(1).
_CONTAINERS = re.compile(r"^(?:(?:part|chapter|schedule|appendix|annex|app) ?\w+ ?\.(?=.))+", re.IGNORECASE)
_NOUN = re.compile(r"^(?:paragraph|rule|section|article|clause|regulation) ", re.IGNORECASE)
_ANNEX = re.compile(r"(app|annex|schedule)(?:endix)?\W*([A-Z]?\d+|[A-Z]\b)", re.IGNORECASE)
_PARTS = re.compile(r"[^\W_]+")
#: So long that it is no amount, year or list marker, and is unique across a manual's chapters: 77031, P4087.
_LONG_NUMBER = re.compile(r"(?:[a-z]{1,2}\d{4}|\d{5})\d?[a-z]?(?![^.])")
_SHAPES = str.maketrans("0123456789abcdefghijklmnopqrstuvwxyz", "9" * 10 + "a" * 26)
_READABLE = {"rule", "table", "unresolved"}
_CITABLE = {*_READABLE, "heading"}


@lru_cache(maxsize=1 << 16)
def number_key(label: str) -> str:
    """One spelling for a number however it is printed: `4.2.1.(a)` and `4.2.1(a)` are `4.2.1.a`."""
    number = label if label[:1].isdigit() else _NOUN.sub("", _CONTAINERS.sub("", label))
    return ".".join(_PARTS.findall(number.lower()))


@lru_cache(maxsize=1 << 12)
def annex_key(text: str) -> str:
    """`app 1` for a text that opens with "Appendix 1", and empty for one that names no annex."""
    match = _ANNEX.match(text)
    return f"{match[1]} {match[2]}".lower() if match else ""


@lru_cache(maxsize=1 << 12)
def is_long(key: str) -> bool:
    return _LONG_NUMBER.match(key) is not None


def shape(key: str) -> str:
    """The pattern of a number: `a9999` for a long one such as P4087, and otherwise "dotted" or "plain"."""
    return key.partition(".")[0].translate(_SHAPES) if is_long(key) else "dotted" if "." in key else "plain"


class Directory:
    """Units are given by position, and documents by their index in the snapshot."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.roles: Sequence[str] = snapshot.column("role")
        self.labels: Sequence[str] = snapshot.column("label")
        self.paths: Sequence[Sequence[str]] = snapshot.column("section_path")
        self._provisions: Sequence[Sequence[str]] = snapshot.column("provision")
        self.in_law = list(map(bool, self._provisions))
        self.documents: list[int] = snapshot.unit_documents.tolist()
        self._filled: list[bool] = (snapshot.unit_sizes > 0).tolist()
        self.units: dict[int, list[int]] = defaultdict(list)
        for position, document in enumerate(self.documents):
            self.units[document].append(position)
        self.keys = [number_key(label) if label else "" for label in self.labels]
        #: The shapes of each document's numbers, and of all.
        self.shapes: dict[int, set[str]] = defaultdict(set)
        self._openings: dict[str, dict[int, tuple[int, ...]]] = defaultdict(dict)
        self._annexes: dict[int, dict[str, list[int]]] = {}
        self._covered: dict[tuple[int, str], list[int]] = {}
        for document, positions in self.units.items():
            self._enter(document, positions)
        self.all_shapes: set[str] = set().union(*self.shapes.values())

    def holders(self, key: str) -> dict[int, tuple[int, ...]]:
        """By document, where a number opens. It may open twice, as an appendix can number anew."""
        return self._openings.get(key, {})

    def section_of(self, position: int) -> tuple[str, str]:
        """Of a unit of a law, its scope and its section's number."""
        place = Provision(*self._provisions[position])
        return place.scope, place.number

    def annex_of(self, position: int) -> str:
        """The appendix or schedule that a unit lies in, if any."""
        return next(filter(None, map(annex_key, (self.labels[position], *self.paths[position]))), "")

    def annex(self, document: int, key: str) -> list[int]:
        if document not in self._annexes:
            self._annexes[document] = defaultdict(list)
            for position in self.units[document]:
                self._annexes[document][self.annex_of(position)].append(position)
        return self.readable(self._annexes[document].get(key, ()))

    def covered(self, opening: int, key: str) -> list[int]:
        """A numbered unit and its numbered parts, or what a numbered heading heads."""
        if (opening, key) not in self._covered:
            keys, stem, is_heading = self.keys, key + ".", self.roles[opening] == "heading"
            parts = takewhile(
                lambda p: (keys[p] + ".").startswith(stem) if keys[p] else is_heading, self.after(opening)
            )
            self._covered[opening, key] = self.readable([opening, *parts]) or [opening]
        return self._covered[opening, key]

    def following(self, opening: int) -> list[int]:
        """What "et seq" covers: a unit, and those after it under the same heading."""
        path = list(self.paths[opening])
        rest = takewhile(lambda p: list(self.paths[p][: len(path)]) == path, self.after(opening))
        return self.readable([opening, *rest])

    def between(self, opening: int, last: str) -> list[int]:
        """From a unit up to the number `last`, which need not exist: manuals leave gaps for later paragraphs."""
        first, end = _order(self.keys[opening]), _order(last)
        inside = takewhile(
            lambda p: not self.keys[p] or first[: len(end)] <= _order(self.keys[p])[: len(end)] <= end,
            self.after(opening),
        )
        return self.readable([opening, *(p for p in inside if self.keys[p])])

    def nearest(self, position: int, others: Sequence[int]) -> tuple[int, ...]:
        """Of several units, those that share the most headings with one."""
        path = self.paths[position]
        shared = [sum(takewhile(bool, map(eq, path, self.paths[other]))) for other in others]
        most = max(shared)
        return tuple(other for other, count in zip(others, shared, strict=True) if count == most)

    def readable(self, positions: Iterable[int]) -> list[int]:
        """Those that say something: no headings, contents lists, reserved numbers or empty passages."""
        kept = (p for p in positions if self.roles[p] in _READABLE and self._filled[p])
        return list(islice(kept, MAX_TARGETS))

    def after(self, position: int) -> Iterable[int]:
        """The next units of the same document, as far as any link could reach."""
        stop = min(len(self.documents), position + 4 * MAX_TARGETS)
        return takewhile(lambda p: self.documents[p] == self.documents[position], range(position + 1, stop))

    def _enter(self, document: int, positions: Sequence[int]) -> None:
        """A number opens at its own unit or, where there is none, at its first part."""
        previous, shapes = "", self.shapes[document]
        for position in positions:
            key = whole = self.keys[position]
            if not key or key == previous or self.roles[position] not in _CITABLE:
                continue
            shapes.add(shape(key))
            while key and (key == whole or not (previous + ".").startswith(key + ".")):
                openings = self._openings[key]
                openings[document] = (*openings.get(document, ())[: MAX_TARGETS - 1], position)
                key = key.rpartition(".")[0]
            previous = whole


def _order(key: str) -> tuple[tuple[int, str], ...]:
    """Sorts 4.9 before 4.10, and 4.2A between 4.2 and 4.3."""
    return tuple((len(part.rstrip("abcdefghijklmnopqrstuvwxyz")), part) for part in key.split("."))
