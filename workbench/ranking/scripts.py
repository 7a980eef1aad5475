"""Which scripts a corpus is written in, and whether an analyzer can search them."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from workbench.ranking.languages import WITHOUT_MARKS

#: Of a corpus's letters. A script with fewer is taken for names and quotations.
LEAST_SHARE = 0.05
#: A longer corpus is judged by this many stretches of this many bytes, evenly spread.
_STRETCHES, _STRETCH_BYTES = 256, 1024


class Script(NamedTuple):
    name: str
    #: The first word of the Unicode names of its letters.
    letters: tuple[str, ...]
    #: Those that are made for it.
    analyzers: tuple[str, ...]
    #: Whether spaces divide its words.
    spaced: bool = True
    #: Whether it writes vowels as marks.
    vowel_signs: bool = False


SCRIPTS = (
    Script("Chinese, Japanese or Korean", ("CJK", "HIRAGANA", "KATAKANA", "HANGUL"), ("cjk",), spaced=False),
    Script("Thai, Lao, Khmer or Burmese", ("THAI", "LAO", "KHMER", "MYANMAR"), (), spaced=False),
    Script("Devanagari", ("DEVANAGARI",), ("hindi", "nepali"), vowel_signs=True),
    Script("Tamil", ("TAMIL",), ("tamil",), vowel_signs=True),
    Script(
        "an Indic script",
        ("BENGALI", "GUJARATI", "GURMUKHI", "KANNADA", "MALAYALAM", "ORIYA", "SINHALA", "TELUGU"),
        ("hindi",),
        vowel_signs=True,
    ),
    Script("Arabic script", ("ARABIC",), ("arabic", "persian")),
    Script("Armenian", ("ARMENIAN",), ("armenian",)),
    Script("Cyrillic", ("CYRILLIC",), ("russian", "serbian")),
    Script("Greek", ("GREEK",), ("greek",)),
)


def script_notices(text: bytes, searchers: Iterable[tuple[str, str]]) -> Iterator[str]:
    """A sentence for each script of a corpus that is searched badly. `searchers` are arms' names, with analyzers."""
    searchers = list(searchers)
    for script, share in _shares(text):
        faults: dict[str, list[str]] = {}
        for arm, analyzer in searchers:
            if fault := _fault(script, analyzer):
                faults.setdefault(f'"{analyzer}" {fault}', []).append(arm)
        choices = " or ".join(f'"{name}"' for name in script.analyzers)
        advice = f"Set analyzer = {choices}." if choices else "No analyzer can: use an embedding arm, or your own."
        for fault, arms in faults.items():
            yield (
                f"{share:.0%} of the corpus's letters are {script.name}, and the analyzer {fault} "
                f"({'arms' if len(arms) > 1 else 'arm'}: {', '.join(arms)}). {advice}"
            )


def _fault(script: Script, analyzer: str) -> str:
    if analyzer in script.analyzers:
        return ""
    if not script.spaced:
        return "cannot search them, since it takes all that stands between two spaces for one word"
    if script.vowel_signs and analyzer in WITHOUT_MARKS:
        return "cannot search them, since it removes their vowel signs"
    return "" if analyzer == "plain" else "finds those words only in the very form that a question has"


def _shares(text: bytes) -> Iterator[tuple[Script, float]]:
    step = max(_STRETCH_BYTES, len(text) // _STRETCHES)
    sample = b"".join(text[start : start + _STRETCH_BYTES] for start in range(0, len(text), step))
    letters = Counter[str]()
    for char, count in Counter(sample.decode(errors="ignore")).items():
        if char.isalpha():
            letters[unicodedata.name(char, "").partition(" ")[0]] += count
    for script in SCRIPTS:
        share = sum(letters[name] for name in script.letters) / max(1, letters.total())
        if share >= LEAST_SHARE:
            yield script, share
