"""What counts when two texts of a provision are compared: not spacing, markup, link addresses or its own number.

Capitals and punctuation count. Whatever does not is overwritten with spaces, so that offsets into the text still hold.
"""

import re
from itertools import accumulate, islice

from workbench.corpus.quotes import fold

_TAGS = "a|b|i|u|p|br|em|strong|span|div|sub|sup|code|img|ul|ol|li|table|thead|tbody|tr|td|th|h[1-6]"
_MARKUP = re.compile(
    rf"""(?=[<\]hw&*_`|\\\[•◦▪\n:])(?:
      <!--.*?--> | </?(?:{_TAGS})(?:\s+[\w-]+=[^<>]*)?\s*/?> | &nbsp;
    | \]\((?:[^()\s]|\([^()\s]*\))*(?:\s+"[^"]*")?\)       # the address of a Markdown link
    | <https?://[^\s>]+> | (?:https?://|www\.)[^\s<>\]]*[\w/]
    | \n[ \t]*(?:\#+(?=\s)|\+(?=[ \t])|>+(?![ \t]*[\d=]))  # a heading, a bullet, a quotation
    | :-{{2,}}:? | (?<=--):                                # the rule under a table's head
    | (?<!\d)\* | \*(?!\d) | [_`|\\\[\]•◦▪]
    )""",
    re.VERBOSE | re.DOTALL,
)
#: Spaces and hyphens are dropped, but "1-2" is not "12", nor "-5" "5".
_BETWEEN_FIGURES = re.compile(r"(?<=\d)[\s\-‐-―−](?=[\s\-‐-―−]*\d)")
_MINUS = re.compile(r"[-−](?<![\w\-−].)(?=\d)")
_GAP, _SIGN = "\x01", "\x02"
_WORD = re.compile(r"[^\W_]+")
_HYPHENATED = re.compile(r"(?<![^\W\d])[^\W\d]+(?:-[^\W\d]+)+")
_LINE = re.compile(r"\S[^\n]*")
#: A number stands at the start of one of a unit's first lines, since a heading or a marginal note may come before it.
_OPENING_LINES = 4
_ENUMERATOR = re.compile(r"\s*(?:\d+(?:\.\d+)*[.)]|\(\w{1,4}\)|[A-Z]\.)(?=\s)")
_AFTER_NUMBER = re.compile(r"[.):]*")
#: The list of amending acts that ends a section grows when any of its subsections is amended. It is the editor's.
_HISTORY = re.compile(
    r"""[.\]]\s+(
      (?:R\.S\.(?:C\.)?,\s+)?\d{4}[-\d]*,\s+c\.\s(?:[\W\d]|(?:c|ss?|Sch|Supp|st|nd|rd|th|[A-Z])\b)*  # Canada
    | \[\d+\s+FR\s+\d+[^\]]*\]\s*                                                                       # the CFR
    )\Z""",
    re.VERBOSE,
)


class _Folded(dict[int, str]):
    def __missing__(self, code: int) -> str:
        return self.setdefault(code, fold(chr(code)).decode())


_FOLDED = _Folded()


def without_markup(text: str) -> str:
    """Also without a closing note of the provision's history."""
    if ("c." in text or "FR" in text) and (note := _HISTORY.search(text)):
        text = text[: note.start(1)].ljust(len(text))
    return _MARKUP.sub(lambda found: re.sub(r"\S", " ", found[0]) if found[0][1:] else " ", "\n" + text)[1:]


def without_number(text: str, citation: str) -> str:
    """For `5(1)`, it takes the 5 from a line "Article 5" and the 1 from a line "1. Member States shall"."""
    parts, original = _WORD.findall(citation), text
    for index, line in enumerate(islice(_LINE.finditer(text), _OPENING_LINES)):
        words = list(islice(_WORD.finditer(text, *line.span()), len(parts) + 1))
        # Only the first line may have a noun before the number.
        for opening in (words, words[1:])[: 1 if index else 2]:
            if run := _shared_run(parts, [word[0] for word in opening]):
                after = _AFTER_NUMBER.match(text, opening[len(run) - 1].end())
                start, end = line.start() if opening is words else opening[0].start(), after.end() if after else 0
                text, parts = text[:start] + " " * (end - start) + text[end:], parts[run.stop :]
                break
        if not parts:
            break
    if text is original and (found := _ENUMERATOR.match(text)):
        return " " * found.end() + text[found.end() :]
    return text


def squeezed(text: str) -> str:
    """The characters that are compared."""
    return _with_figures(text).translate(_FOLDED)


def squeezed_ends(text: str) -> list[int]:
    """For each character, where it ends in `squeezed(text)`."""
    return list(accumulate(map(len, map(_FOLDED.__getitem__, map(ord, _with_figures(text))))))


def joins_a_word(one: str, other: str) -> bool:
    """Whether one text has "re-sign" where the other has "resign". Only a hyphen at a line's end may be spacing."""
    for hyphenated, solid in ((one, other), (other, one)):
        for word in _HYPHENATED.findall(hyphenated) if "-" in hyphenated else ():
            if solid.count(joined := word.replace("-", "")) > hyphenated.count(joined):
                return True
    return False


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def _with_figures(text: str) -> str:
    return _MINUS.sub(_SIGN, _BETWEEN_FIGURES.sub(_GAP, text))


def _shared_run(parts: list[str], opening: list[str]) -> range:
    """The longest run of a citation's parts with which a line opens."""
    runs = (range(start, start + size) for size in range(len(parts), 0, -1) for start in range(len(parts) - size + 1))
    return next((run for run in runs if parts[run.start : run.stop] == opening[: len(run)]), range(0))
