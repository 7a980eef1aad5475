"""Concepts: read from a vocabulary table, and added to from the abbreviations that a corpus defines."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal

from workbench.cards.abbreviations import Abbreviation
from workbench.cards.phrases import Phrase, phrase_words
from workbench.store.records import Model
from workbench.tables.columns import ColumnSpec
from workbench.tables.reader import read_table
from workbench.tables.rows import Row

Origin = Literal["governed", "machine-found"]

#: The type of a concept that is known only from its abbreviation.
ABBREVIATION = "Abbreviation"
#: Far more than any name has. A longer "alias" is a definition that slipped into the wrong column.
MAX_PHRASE_WORDS = 30

_COLUMNS = [
    ColumnSpec("concept", ("concept_id", "id", "term")),
    ColumnSpec("label", ("pref_label", "preferred_label", "name"), required=False),
    ColumnSpec("alias", ("aliases", "alt_label", "synonym", "synonyms"), required=False),
    ColumnSpec("type", ("concept_type", "kind", "class"), required=False),
    ColumnSpec("case_sensitive", ("match_case",), required=False),
]


class Alias(Model):
    text: str
    case_sensitive: bool = False
    origin: Origin = "governed"


class Concept(Model):
    """Matched by its aliases, and by its label ignoring case. An alias with the label's words replaces the label."""

    concept_id: str
    label: str
    type: str = ""
    origin: Origin = "governed"
    aliases: tuple[Alias, ...] = ()


def read_concepts(path: Path) -> list[Concept]:
    """A table with a row for each alias. A concept's label and type need only be on one of its rows."""
    groups: dict[str, list[Row]] = {}
    for row in read_table(path, _COLUMNS):
        groups.setdefault(row.text("concept"), []).append(row)
    return [_concept(concept_id, rows) for concept_id, rows in sorted(groups.items())]


def phrases_of(concepts: Sequence[Concept]) -> Iterator[Phrase]:
    """Every phrase that names a concept, with the concept's index as its meaning."""
    for number, concept in enumerate(concepts):
        yield from (Phrase(alias.text, alias.case_sensitive, number) for alias in concept.aliases)
        if all(_key(alias.text) != _key(concept.label) for alias in concept.aliases):
            yield Phrase(concept.label, False, number)


def with_abbreviations(governed: Sequence[Concept], found: Iterable[Abbreviation]) -> list[Concept]:
    """The governed concepts, then the machine-found ones. What the vocabulary says of a phrase always stands."""
    owners: dict[str, set[int]] = {}
    for phrase in phrases_of(governed):
        owners.setdefault(_key(phrase.text), set()).add(phrase.meaning)
    concepts = {concept.concept_id: concept for concept in governed}
    for short, long in dict.fromkeys(found):
        named = owners.get(_key(long)) or owners.get(_singular(_key(long))) or set()
        if _key(short) in owners or len(named) > 1:
            continue
        concept_id = governed[min(named)].concept_id if named else f"abbreviation:{_singular(_key(long))}"
        concept = concepts.get(concept_id) or Concept(
            concept_id=concept_id, label=long, type=ABBREVIATION, origin="machine-found"
        )
        aliases = [*concept.aliases, Alias(text=short, case_sensitive=True, origin="machine-found")]
        if not named and _key(long) != _key(concept.label):
            aliases.append(Alias(text=long, origin="machine-found"))
        concepts[concept_id] = concept.model_copy(update={"aliases": tuple(dict.fromkeys(aliases))})
    return list(concepts.values())


def _concept(concept_id: str, rows: Sequence[Row]) -> Concept:
    aliases = {
        Alias(text=_phrase(row, text), case_sensitive=row.boolean("case_sensitive"))
        for row in rows
        for text in row.several("alias")
    }
    return Concept(
        concept_id=concept_id,
        label=_phrase(rows[0], _agreed(rows, "label") or concept_id),
        type=_agreed(rows, "type"),
        aliases=tuple(sorted(aliases, key=lambda alias: (alias.text, alias.case_sensitive))),
    )


def _agreed(rows: Sequence[Row], name: str) -> str:
    stating = [row for row in rows if row[name]]
    for row in stating:
        if row.keyword(name) != stating[0].keyword(name):
            raise row.error(
                f'concept "{row["concept"]}" has the {name} "{row[name]}" here and "{stating[0][name]}" in row '
                f"{stating[0].number}. Give it one {name}, or make them two concepts."
            )
    return stating[0][name] if stating else ""


def _phrase(row: Row, text: str) -> str:
    if not 0 < len(phrase_words(text)) <= MAX_PHRASE_WORDS:
        raise row.error(f'"{text[:60]}" cannot be matched. A label or alias needs from 1 to {MAX_PHRASE_WORDS} words.')
    return " ".join(text.split())


def _key(text: str) -> str:
    return "-".join(phrase_words(text)).casefold()


def _singular(key: str) -> str:
    """So that "decision makers (DMs)" and "decision maker (DM)" are one meaning, and not an ambiguity."""
    return "-".join(word[:-1] if re.search("..[^siu]s$", word) else word for word in key.split("-"))
