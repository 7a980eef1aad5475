"""What a question asks of a package, and which of its words a hit has."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import cache, cached_property, partial
from typing import Any, NamedTuple

from workbench.cards.concepts import Concept
from workbench.cards.phrases import Phrase, PhraseFinder, phrase_words
from workbench.recomputation.independent.material import Material
from workbench.recomputation.independent.package_corpus import Units
from workbench.recomputation.independent.package_wording import Gap
from workbench.recomputation.independent.periods import OnDate


class Asked(NamedTuple):
    #: All but the gap for a scope that it does not name, which depends on the candidates.
    gaps: list[Gap]
    profiles: list[Mapping[str, Any]]
    scopes: list[str]
    names_a_scope: bool
    term: str


class Questions:
    def __init__(self, material: Material, units: Units) -> None:
        self._material, self._units, self._vocabulary = material, units, material.vocabulary
        self._analyzer = str(material.frozen.evidence.get("analyzer") or "english")
        self._profiles = material.store.get_json(material.frozen.corpus.profiles, "profiles")["profiles"]
        self._noun = units.conventions["scope_noun"]
        #: By the catalogue's words, the name of each of its scopes.
        self._names = {}
        for scope in sorted({scope for row in units.catalogue.entries.values() for scope in row.scope}):
            concepts = self._vocabulary.resolve(scope).concepts
            self._names[scope] = concepts[0].label if len(concepts) == 1 else scope
        self._scopes = {*self._names.values(), *self._labels(self._vocabulary.concepts, "scope_types")}
        self.asked: Callable[[str], Asked] = cache(self._asked)
        self._ordered: Callable[[str], list[tuple[str | int, str]]] = cache(self._rarest_first)
        self._part_terms: Callable[[int], list[tuple[list[int], list[str]]]] = cache(self._terms_of_parts)
        self._has: Callable[[str, int], set[str | int]] = cache(self._in_field)
        self._frequencies: Callable[[str], Counter[str]] = cache(partial(_units_with, material))
        self._corpus_terms = self._frequencies
        if isinstance(material, OnDate) and material.awaited:
            self._corpus_terms = cache(partial(_units_with, material.every_edition))

    def unnamed_scope(self, asked: Asked, candidates: Iterable[int]) -> list[Gap]:
        if asked.names_a_scope or len(self._scopes) < 2:
            return []
        covered = []
        for unit in candidates:
            own = {concept.label for concept in self._vocabulary.concepts_of(unit)} & self._scopes
            covered += self._document_scopes(unit) or sorted(own)
        covered = list(dict.fromkeys(covered))
        return [Gap(f"{'missing' if len(covered) > 1 else 'assumed'}-{self._noun}", "", covered)] if covered else []

    def is_defined(self, asked: Asked, position: int) -> bool:
        """Whether a unit defines the term whose meaning is asked."""
        unit, scopes = self._units.unit(position), self._document_scopes(position)
        if scopes and asked.scopes and not set(scopes) & set(asked.scopes):
            return False
        term = r"[\s-]+".join(re.escape(word.removesuffix("s")) + "s?" for word in re.findall(r"\w+", asked.term))
        places = {"defining_heading": unit.heading, "defining_text": unit.text}
        return any(self._units.finds(convention, text, term) for convention, text in places.items())

    def matches(self, text: str, hits: Iterable[int]) -> tuple[list[str], list[Sequence[int]]]:
        """The terms, and the grounds of each hit, in version 2 of the rationales."""
        ordered = self._ordered(text)

        def mask(field: str, unit: int) -> int:
            has = self._has(field, unit)
            return sum(2**bit for bit, (key, _) in enumerate(ordered) if key in has)

        return [shown for _, shown in ordered], [[mask("text", unit), mask("heading", unit), 0] for unit in hits]

    def excerpt(self, text: str, position: int) -> list[int]:
        """The span of the part of a unit that best matches a question."""
        parts = self._part_terms(position)
        scores = [Fraction(0)] * len(parts)
        for term in set(self._material.tokeniser(self._analyzer).question(text)):
            uses = [terms.count(term) for _, terms in parts]
            total = sum(uses) or 1
            scores = [score + Fraction(own, total) for score, own in zip(scores, uses, strict=True)]
        return parts[scores.index(max(scores))][0]

    def _terms_of_parts(self, position: int) -> list[tuple[list[int], list[str]]]:
        texts = [(part, self._units.text(position, part)) for part in self._units.parts(position, 4)]
        return [(part, self._material.tokeniser(self._analyzer).unit(text)) for part, text in texts if text.strip()]

    def _rarest_first(self, text: str) -> list[tuple[str | int, str]]:
        """Each term, or the number of each concept, with the way in which it is shown."""
        words: dict[str, str] = {}
        for term, word in self._material.tokeniser(self._analyzer).shown(text):
            words.setdefault(term, word)
        rows: list[tuple[int, int, Any, str]] = [
            (self._frequencies(self._analyzer)[term], 0, term, word) for term, word in words.items()
        ]
        for number in self._material.concepts(text):
            rows.append((self._concept_frequencies[number], 1, number, self._vocabulary.concepts[number].label))
        return [(key, shown) for _, _, key, shown in sorted(rows)[:52]]

    def _in_field(self, field: str, unit: int) -> set[str | int]:
        if field == "text":
            concepts = [self._vocabulary.numbers[concept.concept_id] for concept in self._vocabulary.concepts_of(unit)]
        else:
            concepts = self._material.concepts(self._material.field(field)[unit])
        return {*self._material.terms(field, self._analyzer)[unit], *concepts}

    @cached_property
    def _concept_frequencies(self) -> Counter[int]:
        return Counter(self._vocabulary.unit_concepts[:, 1].tolist())

    def _asked(self, text: str) -> Asked:
        resolved = self._vocabulary.resolve(text)
        gaps = [Gap("ambiguous-term", phrase, [each.label for each in among]) for phrase, among in resolved.ambiguous]
        gaps += self._unknown(text, " ".join(phrase for phrase, _ in resolved.mentions).lower().split())
        gaps += [Gap("no-edition", "", self._material.awaited)] if self._material.awaited else []
        opening = " ".join(text.split()[:6])
        if (pointer := self._units.finds("points_elsewhere", opening)) and not set(opening[: pointer.start()]) & {
            *".?!,"
        }:
            gaps += [Gap("unstated-context", pointer[0])] if pointer[0] else []
        names = list(self._names.values())
        scopes = {concept.label for concept in resolved.concepts} & self._scopes
        scopes |= {names[min(found.meanings)] for found in self._scope_finder.find_in(text)}
        if len(scopes) > 1:
            gaps.append(Gap(f"several-{self._noun}s", "", sorted(scopes)))
        concept_ids = {concept.concept_id for concept in resolved.concepts}
        profiles = [profile for profile in self._profiles if set(profile["when_all"]) <= concept_ids]
        for profile in profiles:
            for kind, key in (("required-outside", "outside"), ("open-obligation", "open_obligations")):
                gaps += [Gap(kind, profile["profile_id"], profile[key])] if profile[key] else []
        meaning = self._units.finds("asks_meaning", text)
        return Asked(
            gaps if profiles else [*gaps, Gap("no-profile")],
            profiles,
            sorted(scopes),
            names_a_scope=bool(scopes or self._labels(resolved.concepts, "scope_part_types")),
            term=next((group for group in meaning.groups() if group), "").strip() if meaning else "",
        )

    def _unknown(self, text: str, of_concepts: Sequence[str]) -> list[Gap]:
        analyzer = self._analyzer if self._material.frozen.stages["packing"] >= 2 else "english"
        words = self._material.tokeniser(analyzer).known(text, self._corpus_terms(analyzer))
        unknown = [word for word in words if not words[word] and word not in of_concepts]
        if 2 * len(unknown) > len(words):
            return [Gap("unknown-words", "", unknown), Gap("unknown-topic")]
        return [Gap("unknown-words", "", unknown)] if unknown else []

    def _labels(self, concepts: Iterable[Concept], convention: str) -> list[str]:
        types = [_letters(name) for name in self._units.conventions[convention]]
        return [concept.label for concept in concepts if _letters(concept.type) in types]

    def _document_scopes(self, position: int) -> list[str]:
        return [self._names[scope] for scope in self._units.catalogue.of(self._units.unit(position).document_id).scope]

    @cached_property
    def _scope_finder(self) -> PhraseFinder:
        numbered = enumerate(self._names)
        return PhraseFinder(Phrase(scope, scope.isupper(), number) for number, scope in numbered if phrase_words(scope))


def _units_with(material: Material, analyzer: str) -> Counter[str]:
    return Counter(term for terms in material.terms("text", analyzer) for term in set(terms))


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))
