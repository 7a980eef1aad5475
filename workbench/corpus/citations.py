"""Finding citations in a manual. Nothing here knows the corpus: `directory` says what they point to."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from workbench.corpus.languages import manuals
from workbench.store.links import Form


@dataclass(slots=True)
class Citation:
    form: Form
    start: int
    end: int
    cited: str
    #: The number cited, with its parts: "77140", "4.2.1(a)", "09-25". Empty for a whole Act.
    first: str
    #: Where a range ends.
    last: str = ""
    #: The word that says a reference follows, in lower case: "rule", "see". Empty for a bare number.
    cue: str = ""
    #: The series or instrument that is named: "DMG", "Care Standards Act 2000".
    work: str = ""
    #: The chapter or appendix in which the number counts: "Schedule 2".
    within: str = ""


#: Characters of a law's name, before "Act" or "Regulations".
_LONGEST_NAME = 100

_DASH = r"[-–—‑]"
_NUMBER = r"[A-Z]{0,2}\d+[A-Z]{0,2}(?:\.\d+[A-Z]?)*(?!\w|\.\d)(?:\.?\(\w{1,5}\))*"
_ITEM = re.compile(
    rf"({_NUMBER})(?:(?:\s*{_DASH}\s*|\s+(?:to|through)\s+)(?:[A-Z]{{2,5}}\s)?({_NUMBER}))?"
    rf"(\s+(?:{manuals.AND_FOLLOWING}))?"
)
#: Between the members of a list there may be a sub-list marker ("84022 4."), a title in brackets, or "(Para 4)".
_JOINT = re.compile(
    r"(?:\s\d{1,2}\.\d?|\s\((?:[^()\d]{3,80}|Para[^()]{1,30})\))?(?:\s*,\s*(?:(?:and|or)\s+)?|\s+(?:and/or|and|or|&)\s+)"
)
#: Digits come first in this pattern, since the engine skips to those quickly; a label's letters are read backwards.
#: It passes over digits within a word, and over list markers and short cells of tables, which follow no word.
_DIGITS = re.compile(r"[0-9](?<![^\s(\[§A-Z].)(?:(?<![ \n]\(.)(?<!\t.)(?<!\n\n.)|(?=[0-9.,/]{4}))[0-9.,/]*")
_CUES = {noun + ending: noun for noun in manuals.CUES for ending in ("", "s", ".", "s.")} | {
    "appendices": "appendix",
    "annexes": "annex",
    "§": "section",
    "§§": "section",
    "see": "see",
}
_CUE_FORMS: dict[str, Form] = {"chapter": "chapter", **dict.fromkeys(manuals.APPENDICES, "appendix")}
_SERIES = re.compile(r"[A-Z]{2,6}")
_NAME_WORD = r"(?:\(?[A-Z][\w’'-]*\)?|\(No\.? ?\d+\))"
_NAME = rf"{_NAME_WORD}(?:\s+(?:(?:and|of|for|&)\s+)?{_NAME_WORD}){{0,12}}"
_DIVISION = r"(?:Chapter|Schedule|Appendix|Annex)\s+[A-Z]?\d+[A-Z]?"
_OF = r",?\s+(?:of|to|in),?\s+(?:the\s+)?"
_LAW = rf"(?:(?:{_NAME}|\d{{4}}|that)\s+(?:\([^()]{{3,120}}\)\s+){{0,2}})(?:{manuals.INSTRUMENTS})\b(?:\s+\d{{4}})?"
#: What follows a number to say whose it is: "(fees) of Part 1 of Schedule 2 to the 1991 Act", "of GEN".
_OWNER = re.compile(
    rf"(?:\s*\([^()]{{3,80}}\))?(?:{_OF}Part\s+\w+(?={_OF}[A-Z\d]))?"
    rf"(?:{_OF}(?:(?P<series>[A-Z]{{2,6}})\s+)?(?P<within>{_DIVISION}))?"
    rf"(?:{_OF}(?P<work>{_LAW}|that Schedule|[A-Z]{{2,6}}\b))?"
)
_MEMO = re.compile(
    rf"(?:\b([A-Z]{{2,6}})\s+)?\b(?i:{manuals.MEMO}(?:randum)?s?)\s+(?:([A-Z]{{2,6}})\s*)?"
    rf"(?:No\.?\s*)?(\d+\s?(?:{_DASH}|/)\s?\d+)"
)
_YEAR = r"\s+(?:\d{4}(?:/\d+|(?=\d?\b))|\d\d\b)"
_PART = rf"(?i:{manuals.PARTS_OF_A_LAW})\.?\s?[\dIVX]+[A-Z]{{0,2}}\b"
_PROVISION = rf",?\s+{_PART}(?:\s?\(\w{{1,5}}\))*"
_INSTRUMENT = re.compile(rf"(?P<kind>{manuals.INSTRUMENTS})\b(?P<year>{_YEAR})?(?P<provision>(?:{_PROVISION})*)")
_NAME_BEFORE = re.compile(rf"(?<![\w(]){_NAME} (?:and |& )?$")
#: Skips past the last text that cannot be part of a law's name, so that only a few words are searched for one.
_BEFORE_ANY_NAME = re.compile(r".*(?:[,;]|\s\d+\s|\s[a-z]{4})", re.DOTALL)
_PROVISION_NUMBER = re.compile(r"\D+(\d.*)")
_PROVISION_ENDS = re.compile(r"(?:\d\)?[A-Z]?|\b[IVX]+[A-Z]?)[,;]?$")
_A_LAW = re.compile(rf"(?:{manuals.INSTRUMENTS}|Schedule)\b")
_CHAPTER_BEFORE = re.compile(r"(Chapter\s+[A-Z]?\d+),?\s+$")
_OPENING_WORDS = re.compile(r"^(?:(?:The|This|These|See|Under|In)\s+)+")


def find_citations(text: str) -> list[Citation]:
    """Every memo pointer, citation of legislation, and number that may be a reference, in the order of the text."""
    named = sorted([*_memos(text), *_legislation(text)], key=lambda citation: citation.start)
    found: list[Citation] = []
    start = 0
    for citation in named:
        found += _numbers(text, start, citation.start)
        # "Section 5 of the Companies Act 2006" is one citation, and the number has it already.
        if not (found and found[-1].work.endswith(citation.work) and found[-1].end >= citation.end):
            found.append(citation)
        start = citation.end
    return [*found, *_numbers(text, start, len(text))]


def names_a_law(citation: Citation) -> bool:
    return citation.form == "legislation" or _A_LAW.search(citation.work) is not None


def _memos(text: str) -> Iterator[Citation]:
    if manuals.MEMO in text or manuals.MEMO.title() in text or manuals.MEMO.upper() in text:
        for match in _MEMO.finditer(text):
            yield Citation("memo", *match.span(), _one_line(match[0]), match[3], work=match[2] or match[1] or "")


def _legislation(text: str) -> Iterator[Citation]:
    for match in _INSTRUMENT.finditer(text):
        if not (match["year"] or match["provision"]):
            continue
        words = _name_before(text, match.start())
        number = _PROVISION_NUMBER.fullmatch(match["provision"])
        yield Citation(
            "legislation",
            match.start() - len(words),
            match.end(),
            _one_line(words + match[0]),
            first=number[1] if number else "",
            work=_one_line(words + match["kind"] + (match["year"] or "")),
        )


def _name_before(text: str, end: int) -> str:
    start = max(0, end - _LONGEST_NAME)
    passed = _BEFORE_ANY_NAME.match(text, start, end)
    name = _NAME_BEFORE.search(text, passed.end() if passed else start, end)
    return _OPENING_WORDS.sub("", name[0]) if name else ""


def _numbers(text: str, start: int, stop: int) -> Iterator[Citation]:
    done = start
    for digits in _DIGITS.finditer(text, start, stop):
        begin = digits.start()
        if begin < done:
            continue
        while begin > done and "A" <= text[begin - 1] <= "Z":
            begin -= 1
        if begin and not (text[begin - 1].isspace() or text[begin - 1] in "([§"):
            continue
        # The pattern could not see past a label's letters.
        if digits.end() - begin < 5 and text[begin - 2 : begin].endswith(("\t", " (", "\n(", "\n\n")):
            continue
        cue, work, opening = _introduction(text, begin)
        # Alone, a short number is an amount, a year or a list marker.
        if cue or work or digits.end() - begin >= 5:
            for citation in _listed(text, opening, begin, cue, work):
                done = citation.end
                yield citation


def _introduction(text: str, begin: int) -> tuple[str, str, int]:
    """The cue and the series before a number ("COBS Rule", "see DMG"), and where the citation opens."""
    floor = max(0, begin - 40)
    earlier, last = ["", "", *text[floor:begin].rsplit(None, 2)][-2:]
    word = last.rpartition("(")[2].lstrip("[")
    if cue := _CUES.get(word.lower()):
        # In "Sch 3, para 4" the paragraph is one of the schedule.
        if cue.startswith("para") and _PROVISION_ENDS.search(earlier) and (len(word) <= 5 or "," in earlier):
            return "", "", begin
        opening = begin if cue == "see" else text.rindex(word, floor, begin)
        if word == last and not word.isupper() and _SERIES.fullmatch(series := earlier.lstrip("([")):
            return cue, series, text.rindex(series, floor, opening)
        return cue, "", opening
    if word.isupper() and _SERIES.fullmatch(word):
        return "see" if earlier.lower().endswith("see") else "", word, text.rindex(word, floor, begin)
    return "", "", begin


def _listed(text: str, opening: int, begin: int, cue: str, work: str) -> Iterator[Citation]:
    """Each member of "Rules 4.1, 4.3 - 4.5 and 4.9 of GEN". All share the cue and the owner."""
    items: list[re.Match[str]] = []
    while (item := _ITEM.match(text, begin)) and (not items or _alike(items[0][1], item[1])):
        items.append(item)
        if not (joint := _JOINT.match(text, item.end())):
            break
        begin = joint.end()
    owner = _OWNER.match(text, items[-1].end()) if items and cue else None
    owner = owner if owner and owner.lastindex else None
    within = _one_line(owner["within"] or "") if owner else ""
    work = _one_line(owner["work"] or owner["series"] or work) if owner else work
    if cue == "appendix" and not within and (chapter := _CHAPTER_BEFORE.search(text, max(0, opening - 20), opening)):
        within = _one_line(chapter[1])
    for item in items:
        start = opening if item is items[0] else item.start()
        end = owner.end() if owner and item is items[-1] else item.end()
        cited = _one_line(text[opening : items[0].start()] + item[0] + (owner[0] if owner else ""))
        form = _CUE_FORMS.get(cue) or ("range" if item[2] else "et seq" if item[3] else "paragraph")
        yield Citation(form, start, end, cited, item[1], item[2] or "", cue, work, within)


def _alike(first: str, other: str) -> bool:
    """Whether a number can continue a list. In "see 77140 and 2. any income" the 2 opens the next item."""
    first, other = first.partition("(")[0], other.partition("(")[0]
    if len(first.partition(".")[0]) >= 4:
        return len(other.partition(".")[0]) >= 4
    return ("." in first) == ("." in other)


def _one_line(text: str) -> str:
    return " ".join(text.split())
