"""What a question asks of a package, and what it leaves unsaid. It is the same for every arm."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from workbench.cards.concepts import Concept
from workbench.cards.phrases import Phrase, PhraseFinder, phrase_words
from workbench.cards.vocabulary import Vocabulary
from workbench.evidence.profiles import Profile, Profiles
from workbench.ranking.collection import Collection
from workbench.store.catalogue import Catalogue
from workbench.store.packages import Gap
from workbench.store.snapshot import Snapshot

#: Types of concept, in any case, that are benefits; and those that belong to one, so that naming them settles it too.
BENEFIT_TYPES = frozenset({"benefit", "scheme"})
BENEFIT_PART_TYPES = frozenset({"benefitcomponent", "benefitvariant"})
#: People's questions often have a word or two that a manual lacks. Past this share, it lacks their topic.
UNKNOWN_SHARE = 0.5

#: "Given these inputs": among a question's opening words, these can only point at an earlier conversation.
_POINTING = re.compile(
    r"\b(?:these|those|the above|the aforementioned)\s+"
    r"(?!(?:who|whose|which|that|with|without|in|on|of|over|under|aged|are|were|days)\b)(\w+)",
    re.I,
)
_OPENING_WORDS = 6
_TERM = r"""(?:(?:an?|the term|the word|the)\s+)?["“‘']?([\w’' -]{2,60}?)["”’']?"""
_TERM_END = r"(?=\s+(?:for|in|under|when|if|on|as|to|according|within)\b|\s*[?.,;]|\s*$)"
_ASKS_MEANING = re.compile(
    rf"\b(?:(?:who|what)\s+(?:counts|qualifies|is\s+(?:counted|classed|regarded))\s+as|meant\s+by"
    rf"|(?:definition|meaning)\s+of|^define)\s+{_TERM}{_TERM_END}|\bwhat\s+does\s+{_TERM}\s+mean\b"
    # Only with "a", and a short term: "What is the rate?" and "What is a person paid each week?" ask for no meaning.
    rf"|^what\s+is\s+an?\s+([\w-]+(?:\s+[\w-]+)??)(?=\s+(?:for|in|under)\b|\s*\??\s*$)",
    re.I,
)
#: Far cheaper than the pattern, which few questions match.
_MEANING_HINTS = ("mean", "defin", "counts as", "counted as", "classed as", "regarded as", "qualifies as", "what is a")


class Needs(NamedTuple):
    #: Those that no package could close.
    gaps: list[Gap]
    profiles: list[Profile]
    benefits: list[str]
    #: Also where it names only a part of one.
    names_benefit: bool
    #: The term whose meaning it asks for, if any.
    term: str
    #: The units that its profiles require, also outside the corpus.
    required: frozenset[str]


class Benefits:
    """The benefits of a corpus: its catalogue's scopes, and its vocabulary's concepts of such a type."""

    def __init__(self, snapshot: Snapshot, vocabulary: Vocabulary, catalogue: Catalogue) -> None:
        self._snapshot = snapshot
        self._vocabulary = vocabulary
        self._catalogue = catalogue
        scopes = sorted({scope for entry in catalogue.entries.values() for scope in entry.scope})
        self._labels = {scope: self._label(scope) for scope in scopes}
        typed = (concept.label for concept in vocabulary.concepts if _type(concept) in BENEFIT_TYPES)
        self._all = {*self._labels.values(), *typed}
        self._of_units: dict[int, Sequence[str]] = {}

    def named(self, text: str, concepts: Iterable[Concept]) -> list[str]:
        """Those that a question names: as a concept, or in the catalogue's own words."""
        named = {concept.label for concept in concepts if concept.label in self._all}
        if self._labels:
            labels = list(self._labels.values())
            named.update(labels[found.meanings[0]] for found in self._scopes.find_in(text))
        return sorted(named)

    def gap(self, hits: Sequence[int]) -> Gap | None:
        """For a question that names none."""
        if len(self._all) < 2:
            return None
        spanned = tuple(dict.fromkeys(label for hit in hits for label in self._of_unit(hit)))
        return Gap("missing-benefit" if len(spanned) > 1 else "assumed-benefit", "", spanned) if spanned else None

    def covers(self, position: int, benefits: Sequence[str]) -> bool:
        """False only where the catalogue gives a unit's document a scope that has none of them."""
        scope = self._scope(position)
        return not (scope and benefits) or not set(scope).isdisjoint(benefits)

    def _scope(self, position: int) -> list[str]:
        document = self._snapshot.documents[self._snapshot.unit_documents[position]]
        return [self._labels[scope] for scope in self._catalogue.of(document.document_id).scope]

    def _of_unit(self, position: int) -> Sequence[str]:
        if position not in self._of_units:
            self._of_units[position] = self._scope(position) or self.named("", self._vocabulary.concepts_of(position))
        return self._of_units[position]

    def _label(self, scope: str) -> str:
        concepts = self._vocabulary.resolve(scope).concepts
        return concepts[0].label if len(concepts) == 1 else scope

    @cached_property
    def _scopes(self) -> PhraseFinder:
        # An abbreviation counts only in capitals: "IS" is a benefit, "is" is not.
        numbered = enumerate(self._labels)
        return PhraseFinder(Phrase(scope, scope.isupper(), n) for n, scope in numbered if phrase_words(scope))


def needs_of(text: str, collection: Collection, profiles: Profiles, benefits: Benefits) -> Needs:
    terms, known = collection.analyzer("english").question_terms(text), collection.field("text", "english").terms
    unknown_words = dict.fromkeys(word for term, word in terms if term not in known)
    resolution = collection.vocabulary.resolve(text)
    concepts = resolution.concepts
    gaps = [
        Gap("ambiguous-term", phrase, tuple(meaning.label for meaning in meanings))
        for phrase, meanings in resolution.ambiguous
    ]
    # The corpus may know a concept by another of its names.
    aliased = {word for phrase, _ in resolution.mentions for word in phrase.lower().split()}
    if unknown := tuple(word for word in unknown_words if word not in aliased):
        gaps.append(Gap("unknown-words", "", unknown))
        if len(unknown) > UNKNOWN_SHARE * len({word for _, word in terms}):
            gaps.append(Gap("unknown-topic"))
    if pointer := _dangling_pointer(text):
        gaps.append(Gap("unstated-context", pointer))
    named = benefits.named(text, concepts)
    if len(named) > 1:
        gaps.append(Gap("several-benefits", "", tuple(named)))
    applying = profiles.applying_to(concept.concept_id for concept in concepts)
    for profile in applying:
        if profile.outside:
            gaps.append(Gap("required-outside", profile.profile_id, profile.outside))
        if profile.open_obligations:
            gaps.append(Gap("open-obligation", profile.profile_id, profile.open_obligations))
    if not applying:
        gaps.append(Gap("no-profile"))
    names_part = any(_type(concept) in BENEFIT_PART_TYPES for concept in concepts)
    required = frozenset(name for profile in applying for name in (*profile.units, *profile.outside))
    return Needs(gaps, applying, named, bool(named) or names_part, _term_asked_about(text), required)


def defines(term: str, units: Iterable[tuple[str, str]]) -> bool:
    """Whether any unit, given as its heading and text, says what a term means in one of the ways that rulebooks do."""
    words = r"[\s-]+".join(re.escape(word.removesuffix("s")) + "s?" for word in re.findall(r"\w+", term))
    named = rf"""(?:an?\s+|the\s+)?["“‘']?{words}\d?["”’']?"""
    headed = rf"^(?:(?:meaning|definition)\s+of|(?:what|who)\s+(?:is|are))\s+{named}|^{named}(?:$|\s+[-–(])"
    means = rf"""\b{words}\d?["”’']?\d?\s+(?:means?|(?:is|are)\s+defined|includes)\b"""
    is_a = rf"(?:^|[.\d]\s)\s*{named}\s+(?:is|are)\s+(?:an?|any|the|one)\b"
    stated = f"{means}|{is_a}"
    return any(re.search(headed, heading, re.I) or re.search(stated, text, re.I | re.M) for heading, text in units)


def _type(concept: Concept) -> str:
    return re.sub(r"[\W_]", "", concept.type.lower())


def _dangling_pointer(text: str) -> str:
    found = _POINTING.search(" ".join(text.split(maxsplit=_OPENING_WORDS)[:_OPENING_WORDS]))
    return found[0] if found and not re.search("[.?!,]", found.string[: found.start()]) else ""


def _term_asked_about(text: str) -> str:
    lower = text.lower()
    found = _ASKS_MEANING.search(text) if any(hint in lower for hint in _MEANING_HINTS) else None
    return (found[1] or found[2] or found[3]).strip() if found else ""
