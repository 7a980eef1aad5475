"""Reads the files of words, and joins them into one lexicon."""

import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, get_args

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from workbench.errors import InputError, at, did_you_mean
from workbench.tables.files import read_text

#: "article", "section" and "rule" are three names for one level, of which a law uses one.
Level = Literal["article", "section", "rule", "subsection", "item", "division", "schedule", "recital"]
#: A study's own words, as `read_words` gives them.
Words = Mapping[str, Any]
SECTION_LEVELS = ("article", "section", "rule")
_WordList = list[Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]]


class Language(BaseModel):
    """One file of words. docs/laws.md describes the keys."""

    model_config = ConfigDict(extra="forbid", strict=True)

    citation: Annotated[str, StringConstraints(pattern=r"^\{section\}[^{}]*\{subsection\}[^{}]*$")] = (
        "{section}({subsection})"
    )
    unnumbered: bool = False
    article: _WordList = []
    section: _WordList = []
    rule: _WordList = []
    subsection: _WordList = []
    item: _WordList = []
    division: _WordList = []
    schedule: _WordList = []
    recital: _WordList = []
    inserted: _WordList = []
    until: _WordList = []
    joins: _WordList = []
    through: _WordList = []
    of: _WordList = []
    determiners: _WordList = []
    this: _WordList = []
    that: _WordList = []
    its: _WordList = []
    previous: _WordList = []
    documents: _WordList = []
    verbs: _WordList = []
    amends: _WordList = []
    repealed: _WordList = []
    notes: _WordList = []
    closing: _WordList = []
    numbers: dict[Annotated[str, StringConstraints(pattern=r"^\w+\*?$")], Annotated[int, Field(ge=0)]] = {}


class Noun(NamedTuple):
    level: Level
    #: The same for all its forms: "schedule" for "Schedules" and "Sch.", and "article" in every language.
    name: str
    language: Language


class Lexicon:
    """All the languages at once, since a law may cite in another than its own. A later file's word wins."""

    def __init__(self, languages: Sequence[Language]) -> None:
        self.languages = languages
        #: By each form, in lower case.
        self.nouns: dict[str, Noun] = {}
        for language in languages:
            for level in get_args(Level):
                for entry in getattr(language, level):
                    forms = [form.strip() for form in entry.lower().split("/") if form.strip()] or [entry]
                    noun = Noun(level, level if level in ("article", "section") else forms[0], language)
                    self.nouns.update(dict.fromkeys(forms, noun))
        self.numbers = {word.lower(): value for language in languages for word, value in language.numbers.items()}

    def words(self, key: str) -> list[str]:
        return [word.lower() for language in self.languages for word in getattr(language, key)]

    def pattern(self, key: str) -> str:
        return any_of(self.words(key))


def any_of(words: Iterable[str]) -> str:
    """A pattern for whole words in any case. A star before or after one stands for more letters."""
    patterns = []
    for word in sorted(set(words), key=lambda word: (-len(word), word)):
        pattern = re.escape(word.strip("*")).replace(r"\ ", r"\s+")
        pattern = r"[\w-]{0,60}?" * word.startswith("*") + pattern + r"[a-z]{0,2}" * word.endswith("*")
        # Chinese and Japanese have no spaces between words.
        patterns.append(pattern + r"(?![^\W\d_])" * (word[-1] == "*" or (word[-1].isalpha() and word[-1] < "\u2e80")))
    return f"(?i:{'|'.join(patterns)})" if patterns else "(?!)"


def read_words(path: Path | None) -> Words:
    """A study's own words, checked, in the form in which a snapshot stores them."""
    if path is None:
        return {}
    try:
        return Language.model_validate(tomllib.loads(read_text(path))).model_dump(exclude_defaults=True)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f'{at(path)}: it is not TOML: {error}. Write lines such as article = ["articolo"].') from None
    except ValidationError as error:
        problem = error.errors()[0]
        key = str(problem["loc"][0])
        if problem["type"] == "extra_forbidden":
            known = list(Language.model_fields)
            raise InputError(f'{at(path)}: "{key}" is none of {", ".join(known)}.{did_you_mean(key, known)}') from None
        raise InputError(f'{at(path)}: "{key}" is not valid. {problem["msg"]}.') from None


def lexicon_with(own: Words | None = None) -> Lexicon:
    """The built-in languages, and what `read_words` gave."""
    return _lexicon(Language.model_validate(own).model_dump_json() if own else "")


@cache
def _lexicon(own: str) -> Lexicon:
    files = sorted(Path(__file__).parent.glob("*.toml"))
    languages = [Language.model_validate(tomllib.loads(file.read_text(encoding="utf-8"))) for file in files]
    return Lexicon([*languages, Language.model_validate_json(own)] if own else languages)
