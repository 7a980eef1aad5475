"""The languages that have an analyzer, and the spellings that each treats as one."""

import re
import unicodedata
from functools import cache
from typing import Literal

#: `plain`, `cjk`, and each language of Snowball 3.1.
AnalyzerName = Literal[
    "plain", "english", "cjk", "arabic", "armenian", "basque", "catalan", "czech", "danish", "dutch", "esperanto",
    "estonian", "finnish", "french", "german", "greek", "hindi", "hungarian", "indonesian", "irish", "italian",
    "lithuanian", "nepali", "norwegian", "persian", "polish", "portuguese", "romanian", "russian", "serbian", "sesotho",
    "spanish", "swedish", "tamil", "turkish", "yiddish",
]  # fmt: skip

#: These remove every mark from a word. All the others keep the marks that `RESPELLINGS` does not remove.
WITHOUT_MARKS = ("plain", "english")

#: Ranges of characters, for a pattern.
HAN_AND_KANA = (
    "\u3005-\u3007\u3041-\u3096\u309d-\u309f\u30a1-\u30fa\u30fc-\u30ff\u31f0-\u31ff\u3400-\u4dbf\u4e00-\u9fff"
    "\uf900-\ufaff\U00020000-\U0003ffff"
)
HANGUL = "\uac00-\ud7a3"

_ARABIC_MARKS = ("[\u0640\u064b-\u0655\u0670]", "")
_DEVANAGARI = [("\u093c", ""), ("\u0901", "\u0902")]
#: Patterns and what replaces them, in order, in a text whose accents are characters of their own (NFKD).
RESPELLINGS: dict[str, list[tuple[str, str]]] = {
    # Vowel points and hamza are optional, and "and" is written onto the article.
    "arabic": [_ARABIC_MARKS, (r"\bو(?=ال\w{3})", "")],
    # Marks of stress and of a question stand inside a word.
    "armenian": [("[\u055b\u055c\u055e]", "")],
    "catalan": [("(?<=[lL])\u00b7(?=[lL])", "")],
    # Without spaces between words, a line may end anywhere.
    "cjk": [(f"(?<=[{HAN_AND_KANA}\u3099\u309a])[ \t]*\r?\n[ \t]*(?=[{HAN_AND_KANA}])", "")],
    "french": [("œ", "oe"), ("Œ", "OE")],
    # Capitals are written without accents.
    "greek": [("[\u0300\u0301\u0308\u0313\u0314\u0342\u0345]", "")],
    "hindi": _DEVANAGARI,
    # The "t" of "an tUachtarán" is no part of the word.
    "irish": [(r"(?<![\w\u0301])[hnt](?=[AEIOU])", "")],
    "nepali": _DEVANAGARI,
    # Arabic keyboards give other forms of yeh and kaf.
    "persian": [_ARABIC_MARKS, ("[\u064a\u0649]", "\u06cc"), ("\u0643", "\u06a9")],
    # A cedilla often stands for the comma below.
    "romanian": [("\u0327", "\u0326")],
    # Stress, and the dots of "ё".
    "russian": [("[\u0301\u0308]", "")],
    "turkish": [("I\u0302", "i"), ("\u0302", ""), ("I(?!\u0307)", "\u0131")],
    "yiddish": [("[\u05b0-\u05bd\u05bf\u05c1\u05c2]", ""), ("\u05f0", "וו"), ("\u05f1", "וי"), ("\u05f2", "יי")],
}
#: Their respellings need the capitals or the line ends of a whole text, which its tokens no longer have.
RESPELT_BEFORE_CUTTING = ("cjk", "irish", "turkish")
#: The stemmer needs the accents, and people often leave them out, so they are removed from the stem. The tilde stays.
ACCENTS_OPTIONAL = ("catalan", "french", "italian", "portuguese", "spanish")

_ACCENTS = re.compile("[\u0300\u0301\u0302\u0308\u0327]")
#: Soft hyphens, joiners, marks of direction and variation selectors.
_INVISIBLE = "\u00ad\u200d\u200e\u200f\u2060\ufe00-\ufe0f\U000e0100-\U000e01ef"
#: It divides a Persian word from its affixes, and is invisible elsewhere.
NON_JOINER = "\u200c"


def respell(text: str, language: str) -> str:
    """The text in NFC, with the language's variant spellings made one. Doing it twice changes nothing more."""
    text = unicodedata.normalize("NFKD", text)
    for pattern, replacement in _respellings(language):
        text = pattern.sub(replacement, text)
    return unicodedata.normalize("NFC", text)


def without_accents(stem: str) -> str:
    return (
        stem if stem.isascii() else unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", stem)))
    )


@cache
def inside_words() -> str:
    """For a pattern: what continues a word, beside letters and digits. Python's `re` has no class for marks."""
    marks = (char for char in map(chr, range(0x300, 0x10000)) if unicodedata.category(char) in ("Mn", "Mc"))
    return "".join(marks) + _INVISIBLE + NON_JOINER


@cache
def _respellings(language: str) -> list[tuple[re.Pattern[str], str]]:
    invisible = _INVISIBLE if language == "persian" else _INVISIBLE + NON_JOINER
    rules = [(f"[{invisible}]", ""), *RESPELLINGS.get(language, ()), ("[Ii]\u0307+", "i")]
    return [(re.compile(pattern), replacement) for pattern, replacement in rules]
