"""What a question asks of a package, and what it leaves unsaid. It is the same for every arm."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from workbench.evidence.conventions import Conventions, has_type, search
from workbench.evidence.profiles import Profile, Profiles
from workbench.evidence.scopes import Scopes
from workbench.ranking.analyzers import AnalyzerName
from workbench.ranking.collection import Collection
from workbench.store.packages import Gap

#: People's questions often have a word or two that a manual lacks. Past this share, it lacks their topic.
UNKNOWN_SHARE = 0.5
#: A word that points back signals missing context only this early in a question. Later it may refer to earlier words.
_OPENING_WORDS = 6


class Needs(NamedTuple):
    #: The gaps that the question has whatever is retrieved.
    gaps: list[Gap]
    profiles: list[Profile]
    scopes: list[str]
    #: Whether the question names a scope, or a concept that belongs to one.
    names_scope: bool
    #: The term whose meaning it asks for, if any.
    term: str
    #: The units that its profiles require, also outside the corpus.
    required: frozenset[str]


def needs_of(
    text: str,
    collection: Collection,
    analyzer: AnalyzerName,
    profiles: Profiles,
    scopes: Scopes,
    conventions: Conventions,
    awaited: tuple[str, ...] = (),
) -> Needs:
    """`awaited` names the documents that have no edition yet. Words in their later editions count as known."""
    searched = collection.every_edition if awaited else collection
    words = collection.analyzer(analyzer).known_words(text, searched.field("text", analyzer).terms)
    resolution = collection.vocabulary.resolve(text)
    concepts = resolution.concepts
    gaps = [
        Gap("ambiguous-term", phrase, tuple(meaning.label for meaning in meanings))
        for phrase, meanings in resolution.ambiguous
    ]
    # The corpus may know a concept by another of its names.
    aliased = {word for phrase, _ in resolution.mentions for word in phrase.lower().split()}
    if unknown := tuple(word for word, known in words.items() if not known and word not in aliased):
        gaps.append(Gap("unknown-words", "", unknown))
        if len(unknown) > UNKNOWN_SHARE * len(words):
            gaps.append(Gap("unknown-topic"))
    if pointer := _dangling_pointer(text, conventions):
        gaps.append(Gap("unstated-context", pointer))
    named = scopes.named(text, concepts)
    if len(named) > 1:
        gaps.append(Gap(scopes.kinds.several, "", tuple(named)))
    applying = profiles.applying_to(concept.concept_id for concept in concepts)
    for profile in applying:
        if profile.outside:
            gaps.append(Gap("required-outside", profile.profile_id, profile.outside))
        if profile.open_obligations:
            gaps.append(Gap("open-obligation", profile.profile_id, profile.open_obligations))
    if not applying:
        gaps.append(Gap("no-profile"))
    if awaited:
        gaps.append(Gap("no-edition", "", awaited))
    names_part = any(has_type(concept, conventions.scope_part_types) for concept in concepts)
    required = frozenset(name for profile in applying for name in (*profile.units, *profile.outside))
    return Needs(gaps, applying, named, bool(named) or names_part, _term_asked_about(text, conventions), required)


def defines(term: str, units: Iterable[tuple[str, str]], conventions: Conventions) -> bool:
    """Whether any unit, given as its heading and text, says what a term means."""
    words = r"[\s-]+".join(re.escape(word.removesuffix("s")) + "s?" for word in re.findall(r"\w+", term))
    headed, stated = (
        each.replace("{term}", words) for each in (conventions.defining_heading, conventions.defining_text)
    )
    return any(search(headed, heading) or search(stated, text) for heading, text in units)


def _dangling_pointer(text: str, conventions: Conventions) -> str:
    found = search(conventions.points_elsewhere, " ".join(text.split()[:_OPENING_WORDS]))
    return found[0] if found and not re.search("[.?!,]", found.string[: found.start()]) else ""


def _term_asked_about(text: str, conventions: Conventions) -> str:
    found = search(conventions.asks_meaning, text)
    return next(filter(None, found.groups()), "").strip() if found else ""
