"""What the words of a line say of it, wherever it stands. The word lists are English."""

import re

#: Characters. The longest heading seen, a list of compensation funds, has 240.
LONGEST_TITLE = 260

#: A bullet, the letter or number of an item, or a paragraph number, with the space after it.
MARKER = re.compile(
    r"(?:[•●▪■◦‣·*+–-]\s"
    r"|\(?(?:\d{1,3}|[a-z]{1,2}|[ivx]{1,5})\)|(?:[a-z]|[ivx]{1,5})\.\s|\[\d{1,4}\]|§"
    r"|(?:[A-Z]\.|[A-Z]{0,3}-?)\d+(?:\.[\w.()]*|(?=[\s\[]|[-–]\s?[A-Z]?\d{4}|$)))\s*"
)
#: Opens a note or an example.
ASIDE = re.compile(r"(?:Notes?|NOTES?|NB|N\.B\.|Example|EXAMPLE)\s*\d*\s*(?:[:.–-]|$)|Example \d")
#: Opens the caption of a table or a figure, and not a sentence about one.
CAPTION = re.compile(r"(?i:table|diagram|figure) [A-Z]?\d[\d.]*\b(?!\.?\d|\s+[a-z])")
#: An editor's note, such as `[See Memo 9/25]`.
POINTER = re.compile(r"\s?\[(?i:see)\b[^\]]{0,80}\]")

# A footnote's mark may follow a full stop.
_SENTENCE_END = re.compile(r"(?:[.!?。！？؟।][\"'”’)\]]*|[a-z)]\.\s?\d{1,2})$")
_PUNCTUATED = re.compile(r"(?:(?<!\betc)[.,;:。।—–-]|\.[\"'”’)\]]+|[a-z)]\.\d)$")
_LEAD_IN = re.compile(
    r"\b(?:is|are|be|if|where|when|that|and|or|of|to|in|at|the|a|for|see|includes?|means|must|may|has|have)\d?$"
)
_CITING = re.compile(
    r"(?:\b(?:[Ss]ee|in|at|of|to|under|by|and|or|[Pp]ara(?:graph)?s?)"
    r"|\b(?:[Ss]ee|in|at|of|to|under) (?:[A-Z]{2,4}|[Rr]ules?|[Ss]ections?)|[,(]|\d\s*[-–])$"
)
_LAW = re.compile(r"\b(?:Act|[Rr]egs?|Regulations|Order|Sch|s|SI|para|[Aa]rt|v)\b|R\(\w+\)")
_WORD = re.compile(r"[^\W\d_]{2}")
_NOTE = re.compile(r"\[[^\]]{0,80}\]")
_NOT_WORD = re.compile(r"[\W_]")


def ends_sentence(text: str) -> bool:
    last = text[-1:]
    return last == "." or (not last.isalpha() and _SENTENCE_END.search(text[-6:]) is not None)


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
