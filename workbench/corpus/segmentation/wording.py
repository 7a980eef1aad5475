"""What the words of a line say of it, wherever it stands. The English words are in `languages.manuals`."""

import re

from workbench.corpus.languages import manuals

#: Characters. The longest heading seen, a list of compensation funds, has 240.
LONGEST_TITLE = 260
#: Words. Some titles end with a full stop. Few are longer than this, or in a law than twice this.
LONGEST_STOPPED_TITLE = 16

#: A bullet, the letter or number of an item, or a paragraph number, with the space after it.
MARKER = re.compile(
    r"(?:[•●▪■◦‣·*+–-]\s"
    r"|\(?(?:\d{1,3}|[a-z]{1,2}|[ivx]{1,5})\)|(?:[a-z]|[ivx]{1,5})\.\s|\[\d{1,4}\]|§"
    r"|(?:[A-Z]\.|[A-Z]{0,3}-?)\d+(?:\.[\w.()]*|(?=[\s\[]|[-–]\s?[A-Z]?\d{4}|$)))\s*"
)
#: Opens a note or an example.
ASIDE = re.compile(
    rf"(?:{manuals.NOTE}|{manuals.EXAMPLE}|{manuals.EXAMPLE.upper()})\s*\d*\s*(?:[:.–-]|$)|{manuals.EXAMPLE} \d"
)
#: Opens the caption of a table or a figure, and not a sentence about one.
CAPTION = re.compile(rf"(?i:{manuals.CAPTIONS}) [A-Z]?\d[\d.]*\b(?!\.?\d|\s+[a-z])")
#: An editor's note, such as `[See Memo 9/25]`.
POINTER = re.compile(rf"\s?\[(?i:{manuals.POINTER})\b[^\]]{{0,80}}\]")

# A footnote's mark may follow a full stop.
_SENTENCE_END = re.compile(r"(?:[.!?。！？؟।][\"'”’)\]]*|[a-z)]\.\s?\d{1,2}|\.\[\d{1,3}\])$")
_PUNCTUATED = re.compile(r"(?:(?<!\betc)[.,;:。，；：।—–-]|\.[\"'”’)\]]+|[a-z)]\.\d|\.\[\d\d?\])$")
_LEAD_IN = re.compile(rf"\b(?:{manuals.OPEN_ENDS})\d?$")
_CITING = re.compile(
    r"(?:\b(?:[Ss]ee|in|at|of|to|under|by|and|or|[Pp]ara(?:graph)?s?)"
    r"|\b(?:[Ss]ee|in|at|of|to|under) (?:[A-Z]{2,4}|[Rr]ules?|[Ss]ections?)|[,(]|\d\s*[-–])$"
)
_VERB = re.compile(rf"\b(?:{manuals.VERBS})\b")
_LAW_TITLE = re.compile(r"(?:§+|[A-Z]\w+\.?) ?\d|\d+\.\d{3}")
#: "Status: standard".
FIELD = re.compile(r"[^\d:]{2,40}: +\S")
_LAW = re.compile(rf"\b(?:{manuals.LAW_ABBREVIATIONS})\b|R\(\w+\)")
_WORD = re.compile(r"[^\W\d_]{2}")
_NOTE = re.compile(r"\[[^\]]{0,80}\]")
_NOT_WORD = re.compile(r"[\W_]")


def ends_sentence(text: str) -> bool:
    last = text[-1:]
    return last == "." or (not last.isalpha() and _SENTENCE_END.search(text[-6:]) is not None)


def is_finished(text: str) -> bool:
    """Whether a line ends a sentence or a clause, or leads into a list."""
    return text.endswith(tuple(":;—：；")) or ends_sentence(text)


def has_verb(words: str) -> bool:
    return _VERB.search(words) is not None


def is_sentence(words: str) -> bool:
    """Whether words that are styled as a heading are a rule, or a part of one, all the same. A question is a title."""
    marker = MARKER.match(words)
    rest = words[marker.end() :] if marker else words
    count, verb = len(rest.split()), has_verb(rest)
    if words.endswith((";", ",", "。", "；", "; and", "; or")) or len(words) > 2 * LONGEST_TITLE:
        return True
    if words.endswith((":", "—")):
        return marker is not None and verb
    if not ends_sentence(words) or words.endswith(("etc.", "?", "？", "!")):
        return False
    if _LAW_TITLE.match(words):
        return count > 2 * LONGEST_STOPPED_TITLE
    is_item = marker is not None and marker[0].rstrip().endswith(")")
    return count > LONGEST_STOPPED_TITLE or (count > 3 and (verb or rest[0].islower())) or (is_item and count > 8)


def is_title(words: str) -> bool:
    """Whether the words could be a heading. Only their place can say that they are one."""
    first = words.lstrip("\"'“‘")[:1]
    if not first.isalnum() or first.islower() or len(words) > LONGEST_TITLE:
        return False
    return (words[-1].isalpha() or not _PUNCTUATED.search(words[-5:])) and _WORD.search(words) is not None


def is_lead_in(text: str) -> bool:
    """Whether a line ends on a word that leaves its sentence open. A few real headings do so too."""
    return _LEAD_IN.search(text[-12:]) is not None


def awaits_reference(text: str) -> bool:
    """Whether a line ends as `see DMG` does, so that a number on the next is a cross-reference."""
    return _CITING.search(text[-16:]) is not None


def cites_law(text: str) -> bool:
    return _LAW.search(text) is not None


def has_columns(text: str) -> bool:
    return "   " in text or "\t" in text or " | " in text


def title_key(text: str) -> str:
    """Equal for two printings of one title, whatever their case, spacing, punctuation and notes in brackets."""
    plain = text.casefold().replace(" ", "")
    return plain if plain.isalnum() else _NOT_WORD.sub("", _NOTE.sub("", plain))
