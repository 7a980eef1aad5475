"""Defined terms, and the units that use them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from workbench.corpus.directory import MAX_TARGETS, Directory
from workbench.corpus.languages import manuals
from workbench.corpus.phrases import find_phrases, words_of
from workbench.store.links import Link

#: A term in more than this share of a document's units is its everyday language ("claimant"). Linking it
#: would bring one definition into every package. A term in up to `COMMON_COUNT` units is never too common.
COMMON_SHARE, COMMON_COUNT = 0.15, 20
#: Units on either side of a local definition in which it holds, besides those under its heading.
NEARBY = 5
#: Words. A longer phrase before "means" is a clause.
MAX_TERM = 6

_MEANS = re.compile(r"eans(?<=\s[Mm]eans)\d?\b(?![- ]test| of\b| that\b| to\b)|has the (?:same )?meaning")
_QUOTED = re.compile(r"""[“"‘]([^“”"‘\n]{2,60})[”"’]\d?(?:,? in [^,.]{1,60},?)?\s+$""")
_UNQUOTED = re.compile(
    r"(?:^|\n|[\n\d).:]\s+|\]\s*|(?P<clause>, ))(?:(?:An?|The|an?|the) )?"
    rf"(?P<term>[^\W\d][\w’'-]*?(?: [\w’'-]+?){{0,{MAX_TERM - 1}}}?)\d?(?: \([A-Z]+\))?\s+$"
)
_NOT_IN_TERM = frozenset(manuals.NOT_IN_TERM.split("|"))
_GLOSSARY = re.compile(rf"\b(?:{manuals.GLOSSARY_HEADING})\b", re.I)
_LIMITED = re.compile(rf"\b{manuals.LIMITED_TO}")
_HEADING = re.compile(rf"{manuals.DEFINITION_HEADING}(.+?)(?: [-–(\[].*|\s+[A-Z]?\d[\d\s.A-Z–-]*)?$", re.I)


class Term(NamedTuple):
    written: str
    #: Its capitals count: it is an abbreviation, or quotes or a glossary show that it is written so.
    exact: bool
    definitions: list[int]
    #: Those of its definitions that hold only near themselves.
    local: set[int]


#: By their words.
Terms = Mapping[bytes, Term]


def defined_in(text: str) -> Iterator[tuple[str, bool, int]]:
    """The terms of `“X” means`, and of `X means` at a sentence's start: whether their capitals count, and where."""
    for match in _MEANS.finditer(text):
        end = match.start() - match[0].startswith("eans")
        before = text[max(0, end - 100) : end]
        if quoted := _QUOTED.search(before):
            term = quoted[1].strip()
            in_sentence = before[: quoted.start()].rstrip()[-1:].islower()
            yield term, not term[1:].islower() or (term[0].isupper() and in_sentence), end
        elif found := _UNQUOTED.search(before, max(0, before.rstrip().rfind("\n"))):
            term = found["term"]
            opens = found["clause"] or not found[0].lstrip("\n\t ).:]0123456789")[:1].islower()
            if opens and _NOT_IN_TERM.isdisjoint(term.lower().split()):
                yield term, term.isupper() or (before.endswith("\t") and not term.islower()), end


def find_terms(texts: Mapping[int, bytes], directory: Directory) -> Terms:
    """What some units define. Under "Meaning of X" the first rule defines X, unless one says "X means"."""
    terms: dict[bytes, Term] = {}
    headed: list[Term] = []
    above = ""
    for position, text in texts.items():
        heading = directory.paths[position][-1] if directory.paths[position] else ""
        if heading != above and (match := _HEADING.match(heading)):
            headed.append(Term(match[1].strip("“”\"‘’' "), match[1].isupper(), [position], set()))
        above = heading
        for written, exact, at in defined_in(words := text.decode()) if b"eans" in text or b"meaning" in text else ():
            term = terms.setdefault(_key(written), Term(written, exact, [], set()))
            if position not in term.definitions[-1:]:
                term.definitions.append(position)
            # Its own sentence may limit it, or the words that lead into a list of definitions.
            limits = (words[:120].partition("\n")[0], words[max(0, at - 160) : at].rpartition(". ")[2])
            if any(map(_LIMITED.search, limits)) or _is_everyday(term, position, directory):
                term.local.add(position)
    for term in headed:
        if _is_everyday(term, term.definitions[0], directory):
            term.local.update(term.definitions)
        terms.setdefault(_key(term.written), term)
    return {key: term for key, term in terms.items() if len(key) > 1}


def _is_everyday(term: Term, position: int, directory: Directory) -> bool:
    """One plain word, such as "benefit", has other senses elsewhere, unless a law or a glossary defines it."""
    is_listed = directory.in_law[position] or any(map(_GLOSSARY.search, directory.paths[position]))
    return term.written.isalpha() and not (term.exact or is_listed)


def _holds_at(term: Term, definition: int, position: int, directory: Directory) -> bool:
    if definition not in term.local:
        return True
    if directory.documents[definition] != directory.documents[position]:
        return False
    if directory.in_law[position]:
        return directory.section_of(definition) == directory.section_of(position)
    return abs(definition - position) <= NEARBY or directory.paths[definition] == directory.paths[position]


def definition_links(texts: Mapping[int, bytes], terms: Terms, directory: Directory) -> Iterator[tuple[int, Link]]:
    """From the units of one document to the definitions of the terms that they use, the rarest term first."""
    uses = _uses(texts, terms) if terms else {}
    most = max(COMMON_COUNT, COMMON_SHARE * len(texts))
    for key in sorted(uses, key=lambda key: (len(uses[key]), key)):
        if len(uses[key]) > most:
            break
        definitions = tuple(terms[key].definitions[:MAX_TARGETS])
        link = Link("definition", "term", "resolved", terms[key].written, definitions)
        for position in sorted(uses[key]):
            holding = [each for each in definitions if _holds_at(terms[key], each, position, directory)]
            if len(holding) == len(definitions) == 1:
                yield position, link
            elif holding:
                targets = directory.nearest(position, holding)
                yield position, link._replace(targets=targets, status="ambiguous" if targets[1:] else "resolved")


def _uses(texts: Mapping[int, bytes], terms: Terms) -> dict[bytes, set[int]]:
    """By term, the units that have it in the singular or the plural, and do not define it."""
    keys, positions, bodies = list(terms), list(texts), list(texts.values())
    spellings = [term.written.split()[0].encode() if term.exact else b"" for term in terms.values()]
    defining = [set(term.definitions) for term in terms.values()]

    def is_use(form: int, unit: int) -> bool:
        term = form % len(keys)
        return spellings[term] in bodies[unit] and positions[unit] not in defining[term]

    uses: dict[bytes, set[int]] = defaultdict(set)
    for form, unit in find_phrases([*keys, *(key + b"s" for key in keys)], bodies, is_use):
        uses[keys[form % len(keys)]].add(positions[unit])
    return uses


def _key(term: str) -> bytes:
    return b" ".join(words_of(term.encode()))
