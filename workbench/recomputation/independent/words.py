"""Text to terms."""

import re
import unicodedata
from collections.abc import Container, Iterable, Iterator
from functools import cache

from workbench.stemming import stemmer

_PATTERNS = {"plain": re.compile(r"[^\W_]{2,}"), "english": re.compile(r"[0-9]+(?:\.[0-9]+)+|[^\W_]{2,}")}


def _span(first: int, last: int) -> list[int]:
    return list(range(first, last + 1))


_UNSEEN = [0xAD, 0x200C, 0x200D, 0x200E, 0x200F, 0x2060, *_span(0xFE00, 0xFE0F), *_span(0xE0100, 0xE01EF)]
_HARAKAT = dict.fromkeys([0x640, *_span(0x64B, 0x655), 0x670], "")
_NAGARI = {0x93C: "", 0x901: "\u0902"}
#: Single characters of the decomposed text, by language.
_CHARACTERS: dict[str, dict[int, str]] = {
    "arabic": _HARAKAT,
    "armenian": dict.fromkeys([0x55B, 0x55C, 0x55E], ""),
    "french": {0x153: "oe", 0x152: "OE"},
    "greek": dict.fromkeys([0x300, 0x301, 0x308, 0x313, 0x314, 0x342, 0x345], ""),
    "hindi": _NAGARI,
    "nepali": _NAGARI,
    "persian": _HARAKAT | {0x64A: "\u06cc", 0x649: "\u06cc", 0x643: "\u06a9", 0x200C: "\u200c"},
    "romanian": {0x327: "\u0326"},
    "russian": {0x301: "", 0x308: ""},
    "yiddish": dict.fromkeys([*_span(0x5B0, 0x5BD), 0x5BF, 0x5C1, 0x5C2], "")
    | {0x5F0: "\u05d5\u05d5", 0x5F1: "\u05d5\u05d9", 0x5F2: "\u05d9\u05d9"},
}
#: What is removed only in its context.
_IN_CONTEXT = {
    "arabic": r"(?<!\w)\u0648(?=\u0627\u0644\w\w\w)",
    "catalan": r"(?i)(?<=l)·(?=l)",
    "irish": r"(?<!\w)(?<!\u0301)[nth](?=[AEIOU])",
}
_UNSPACED = (
    (0x3005, 0x3007), (0x3041, 0x3096), (0x309D, 0x309F), (0x30A1, 0x30FA), (0x30FC, 0x30FF), (0x31F0, 0x31FF),
    (0x3400, 0x4DBF), (0x4E00, 0x9FFF), (0xF900, 0xFAFF), (0x20000, 0x3FFFF),
)  # fmt: skip
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_ROMANCE = {"catalan", "french", "italian", "portuguese", "spanish"}


class Tokeniser:
    def __init__(self, name: str, stop_list: Iterable[str], version: int = 2) -> None:
        self._name, self._mends = name, version >= 2
        self._table = dict.fromkeys(_UNSEEN, "") | _CHARACTERS.get(name, {})
        self._stemmer = str if name == "plain" else stemmer("english" if name == "cjk" else name, version)
        self._stem = cache(self._stem_of)
        self._stopped = {word for entry in stop_list for word in self._words(entry)}

    def question(self, text: str) -> list[str]:
        """In order, with repeats."""
        return [term for term, _ in self._terms_and_words(text)]

    def shown(self, text: str) -> list[tuple[str, str]]:
        """Terms with their words, but for single characters that one of the question's pairs has."""
        terms = self._terms_and_words(text)
        pairs = "".join(term for term, _ in terms if self._name == "cjk" and len(term) == 2 and _is_cjk(term[0]))
        return [(term, word) for term, word in terms if len(term) > 1 or term not in pairs]

    def known(self, text: str, indexed: Container[str]) -> dict[str, bool]:
        """Whether the corpus has each word. Under `cjk`, a word is a stretch within known pairs, or outside them."""
        known: dict[str, bool] = {}
        for word in self._words(text):
            if self._name == "cjk" and _is_cjk(word[0]):
                states = [" " if character in self._stopped else "?" for character in word]
                for at in range(len(word) - 1):
                    if word[at : at + 2] in indexed:
                        states[at : at + 2] = "++"
                for found in re.finditer(r"\++|\?+", "".join(states)):
                    stretch = word[found.start() : found.end()]
                    known |= {} if stretch in self._stopped else {stretch: "+" in found[0] or stretch in indexed}
            elif word not in self._stopped:
                known[word] = self._stem(word) in indexed
        return known

    def _terms_and_words(self, text: str) -> list[tuple[str, str]]:
        terms = []
        for word in self._words(text):
            if self._name == "cjk" and _is_cjk(word[0]):
                grams = [word[at : at + size] for at in range(len(word)) for size in (1, 2) if at + size <= len(word)]
                terms += [(gram, gram) for gram in grams if gram not in self._stopped and set(gram) - self._stopped]
            elif word not in self._stopped:
                terms.append((self._stem(word), word))
        return terms

    def unit(self, text: str) -> list[str]:
        return self._words(text) if self._name == "plain" else self.question(text)

    def _stem_of(self, word: str) -> str:
        stem = self._stemmer(word)
        if self._name in _ROMANCE:
            kept = [each for each in unicodedata.normalize("NFD", stem) if each not in "\u0300\u0301\u0302\u0308\u0327"]
            return unicodedata.normalize("NFC", "".join(kept))
        return stem or word

    def _words(self, text: str) -> list[str]:
        bare = unicodedata.normalize("NFKD", _mended(text) if self._mends else text)
        if self._name not in _PATTERNS:
            words = (word.lower().rstrip("\u200c") for word in self._cut(self._respelt(bare)))
            return [word for word in words if not (len(word) == 1 and word.isascii() and word.isalpha())]
        for mark in [each for each in set(bare) if unicodedata.category(each).startswith("M")]:
            bare = bare.replace(mark, "")
        return [word.lower() for word in _PATTERNS[self._name].findall(bare)]

    def _respelt(self, text: str) -> str:
        text = text.translate(self._table)
        if self._name in _IN_CONTEXT:
            text = re.sub(_IN_CONTEXT[self._name], "", text)
        if self._name == "turkish":
            text = text.replace("I\u0302", "i").replace("\u0302", "").replace("I\u0307", "i").replace("I", "\u0131")
        if self._name == "cjk":
            text = re.sub(r"(?<=(\S))[ \t]*\r?\n[ \t]*(?=(\S))", _line_end, text)
        text = unicodedata.normalize("NFC", re.sub("[iI]\u0307+", "i", text))
        return text.translate({ord(each): str(unicodedata.decimal(each)) for each in set(text) if each.isdecimal()})

    def _cut(self, text: str) -> Iterator[str]:
        """Each character is written as the letter of its class, and the words are found in that."""
        classes = "".join(map(_cjk_class if self._name == "cjk" else _class, text))
        for found in re.finditer(r"c+|d+(\.d+)+|[dw][dwm]*", classes):
            yield text[found.start() : found.end()]


def _mended(text: str) -> str:
    """The text is cut into runs of letters and what lies between them, and a broken word is two runs in a row."""
    if "\n" in text:
        pieces = re.split(r"([^\W\d_]+)", text)
        for at in range(2, len(pieces) - 1, 2):
            first, second = pieces[at - 1], pieces[at + 1]
            fit = all(2 <= len(run) <= 30 and " " not in run for run in (first, second))
            if fit and pieces[at].rstrip(" \t") in ("-\n", "-\r\n"):
                pieces[at : at + 2] = " ", f"{second} {first}{second}"
        text = "".join(pieces)
    text = re.sub(f"([0-9])([{_RAISED}])", r"\1 \2", text)
    return re.sub(rf"([{_RAISED}])(?![{_RAISED}])(?=\w)", r"\1 ", text)


def _line_end(found: re.Match[str]) -> str:
    return "" if (_is_unspaced(found[1]) or found[1] in "\u3099\u309a") and _is_unspaced(found[2]) else found[0]


def _is_unspaced(character: str) -> bool:
    return any(first <= ord(character) <= last for first, last in _UNSPACED)


def _is_cjk(character: str) -> bool:
    return _is_unspaced(character) or 0xAC00 <= ord(character) <= 0xD7A3


@cache
def _class(character: str) -> str:
    if character.isalnum():
        return "d" if character.isdecimal() else "w"
    is_mark = unicodedata.category(character) in ("Mn", "Mc") and ord(character) <= 0xFFFF
    return "m" if is_mark or character == "\u200c" else "." if character == "." else " "


@cache
def _cjk_class(character: str) -> str:
    return "c" if _is_cjk(character) else _class(character)
