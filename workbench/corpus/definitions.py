"""Defined terms, and the units that use them."""

import re
import string
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import takewhile

from workbench.corpus.directory import MAX_TARGETS, Directory
from workbench.store.links import Link

#: A term in more than this share of a document's units is its everyday language ("claimant"). Linking it
#: would bring one definition into every package. A short document is held to the count instead.
COMMON_SHARE, COMMON_COUNT = 0.15, 20
#: Words. A longer phrase before "means" is a clause.
MAX_TERM = 6

_MEANS = re.compile(r"eans(?<=\s[Mm]eans)\d?\b(?![- ]test| of\b| that\b| to\b)|has the (?:same )?meaning")
_QUOTED = re.compile(r"""[“"‘]([^“”"‘\n]{2,60})[”"’]\d?(?:,? in [^,.]{1,60},?)?\s+$""")
_UNQUOTED = re.compile(
    r"(?:^|[\n\d).:]\s+|\]\s*|^|\n|(?P<clause>, ))(?:(?:An?|The|an?|the) )?"
    rf"(?P<term>[^\W\d][\w’'-]*?(?: [\w’'-]+?){{0,{MAX_TERM - 1}}}?)\d?(?: \([A-Z]+\))?\s+$"
)
_NOT_IN_TERM = frozenset(
    "this that these those which what it they he she there by other any such all also now only is are was were be "  # noqa: SIM905
    "has have if when where but so as not no can may will would usually normally generally".split()
)
_HEADING = re.compile(
    r"(?:the )?(?:meaning|definition) of (?:an? |the )?(.+?)(?: [-–(\[].*|\s+[A-Z]?\d[\d\s.A-Z–-]*)?$", re.I
)
_TO_SPACES = bytes.maketrans((_GAPS := (string.punctuation + string.digits).encode()), b" " * len(_GAPS))

#: By term, in the form that `_words` gives: how it is written, and the units that define it.
Terms = Mapping[bytes, tuple[str, list[int]]]


def defined_in(text: str) -> Iterator[str]:
    """The terms of `“X” means`, and of `X means` at the start of a sentence."""
    for match in _MEANS.finditer(text):
        end = match.start() - match[0].startswith("eans")
        before = text[max(0, end - 100) : end]
        if before.rstrip()[-3:].strip() and (quoted := _QUOTED.search(before)):
            yield quoted[1].strip()
        elif found := _UNQUOTED.search(before):
            term = found["term"]
            opens = found["clause"] or not found[0].lstrip("\n\t ).:]0123456789")[:1].islower()
            if opens and _NOT_IN_TERM.isdisjoint(term.lower().split()):
                yield term


def find_terms(positions: Sequence[int], text_of: Callable[[int], str], directory: Directory) -> Terms:
    """What some units define. Under "Meaning of X" the first rule defines X, unless one says "X means"."""
    terms: dict[bytes, tuple[str, list[int]]] = {}
    headed: list[tuple[str, int]] = []
    above = ""
    for position in positions:
        heading = directory.paths[position][-1] if directory.paths[position] else ""
        if heading != above and (match := _HEADING.match(heading)):
            headed.append((match[1].strip("“”\"‘’' "), position))
        above = heading
        for term in dict.fromkeys(defined_in(text_of(position))):
            terms.setdefault(b" ".join(_words(term)), (term, []))[1].append(position)
    for term, position in headed:
        terms.setdefault(b" ".join(_words(term)), (term, [position]))
    return {key: found for key, found in terms.items() if len(key) > 1}


def definition_links(
    positions: Sequence[int], text_of: Callable[[int], str], terms: Terms, directory: Directory
) -> Iterator[tuple[int, Link]]:
    """From the units of one document to the definitions of the terms that they use, the rarest term first."""
    uses = _uses(positions, text_of, terms)
    most = max(COMMON_COUNT, COMMON_SHARE * len(positions))
    for key in sorted(uses, key=lambda key: (len(uses[key]), key)):
        term, definitions = terms[key]
        if len(uses[key]) > most:
            break
        for position in uses[key]:
            if position not in definitions:
                targets = _nearest(position, definitions[:MAX_TARGETS], directory)
                yield position, Link("definition", "term", "ambiguous" if targets[1:] else "resolved", term, targets)


def _uses(positions: Sequence[int], text_of: Callable[[int], str], terms: Terms) -> dict[bytes, list[int]]:
    by_first_word: dict[bytes, list[tuple[bytes, bytes]]] = defaultdict(list)
    for key in terms:
        for form in (key, key + b"s"):
            by_first_word[form.split()[0]].append((key, b" %b " % form))
    first_words = frozenset(by_first_word)
    uses: dict[bytes, list[int]] = defaultdict(list)
    for position in positions if terms else ():
        text = text_of(position)
        words = _words(text)
        line = b" %b " % b" ".join(words)
        forms = [pair for word in first_words.intersection(words) for pair in by_first_word[word] if pair[1] in line]
        seen = set()
        # The longest first, and struck out, so that "qualifying young person" is no use of "young person".
        for key, form in sorted(forms, key=lambda pair: (-len(pair[1]), pair[1])):
            term = terms[key][0]
            if key not in seen and form in line and (not term.isupper() or term in text):
                seen.add(key)
                uses[key].append(position)
                line = line.replace(form, b" | ")
    return uses


def _nearest(position: int, definitions: Sequence[int], directory: Directory) -> tuple[int, ...]:
    """Of several definitions, those that share the most headings with the unit."""
    if len(definitions) == 1:
        return tuple(definitions)
    path = directory.paths[position]
    shared = [
        len(list(takewhile(lambda pair: pair[0] == pair[1], zip(path, directory.paths[other], strict=False))))
        for other in definitions
    ]
    most = max(shared)
    return tuple(other for other, count in zip(definitions, shared, strict=True) if count == most)


def _words(text: str) -> list[bytes]:
    """In lower case, without punctuation or digits: a footnote's number clings to the word before it."""
    if not text.isascii():
        text = re.sub("[“”‘’–—\u00a0]", " ", text)
    return text.lower().encode().translate(_TO_SPACES).split()
