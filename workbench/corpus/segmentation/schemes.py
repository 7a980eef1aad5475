"""The ways in which documents number their paragraphs."""

import re
from typing import NamedTuple

from workbench.errors import InputError


class Scheme(NamedTuple):
    #: Matches a `label`, or a range of reserved numbers from it to `last`, and the space before the words.
    pattern: re.Pattern[str]
    #: The scores of skipping numbers, and of going back; a clear start of a paragraph scores 1.
    skip: float = 0.0
    back: float = -0.8
    #: The share of a document's text that the scheme must cover. With less, its numbers are a list's or a quotation's.
    least_share: float = 0.1
    #: Lists inside paragraphs are numbered in the same way, and sections may start again at 1.
    like_lists: bool = False
    #: Years, postcodes and footnotes have this form too, so it counts only in a sequence that counts up.
    common: bool = False
    #: No list is numbered so, and no other scheme need be tried where this one holds most of the text.
    outermost: bool = False
    #: The user gave it, so it needs no evidence.
    stated: bool = False


def _opening(number: str) -> re.Pattern[str]:
    to_last = r"\s*(?:[-–—]|to)\s*(?P<last>[A-Z]*\d[\d.]{0,20}?)\.?(?=\s*(?:$|[\[(]?(?i:reserved|spare|not used)))"
    # Typists leave out the space after a stop, or before a bracket.
    return re.compile(rf"{number}(?:{to_last})?(?:\s+|$|(?=[\[—])|(?<=\.)(?=[A-Z][a-z]+ ))")


_FIRST_LEVEL = r"[A-Z]{0,2}\d{1,3}[A-Z]?|[A-Z](?=\.\d)"
_LEVEL = r"\d{1,3}[A-Z]?|\(\w{1,4}\)|[A-Z][a-z]+(?: [^\t.]{1,90})?(?=\.\d|\.?\t|$)"

SCHEMES = (
    # 77031, P4087. Manuals leave gaps in these for later use.
    Scheme(_opening(r"(?P<label>[A-Z]{1,3}\d{4,6}|\d{5,6})\.?"), outermost=True),
    # 4.2.1, B1.3, A.1, 4.2.1.(2), 4.2.Guidance.1
    Scheme(_opening(rf"(?P<label>(?:{_FIRST_LEVEL})(?:\.(?:{_LEVEL})){{1,8}})\.?"), skip=-0.3, back=-2.5),
    # 3. or 3)
    Scheme(_opening(r"(?P<label>\d{1,4}[A-Z]?)[.)]"), skip=-0.9, back=-4, least_share=0.35, like_lists=True),
    # [12], § 12
    Scheme(_opening(r"(?:\[|§\s*)(?P<label>\d{1,4}[a-z]?)[\].]?"), skip=-0.5, back=-3, common=True),
    # (3)
    Scheme(_opening(r"\((?P<label>\d{1,3})\)"), skip=-0.9, back=-4, least_share=0.6, like_lists=True, common=True),
    # B3, REQ-12
    Scheme(_opening(r"(?P<label>[A-Z]{1,3}-?\d{1,3})\.?"), skip=-0.9, back=-3, common=True),
    # 3, 1204
    Scheme(_opening(r"(?P<label>\d{1,4})"), skip=-0.9, back=-4, common=True),
)
#: A law's sections, whose forms are in `openings`. Codes leave wide gaps between their numbers.
SECTIONS = Scheme(re.compile(""), skip=-0.4, back=-3, like_lists=True)


def stated_schemes(example: str) -> tuple[Scheme, ...]:
    """The scheme of an example such as `77031`, `4.2.1`, `3.` or `Rule 12`; none for `none`."""
    example = example.strip()
    if example.lower() == "none":
        return ()
    if not re.search(r"\d", example) or "\\" in example or len(example) > 40:
        raise InputError(f'The numbering "{example}" is not a paragraph number. Give one, such as "4.2.1", or "none".')
    known = next((scheme for scheme in SCHEMES if scheme.pattern.fullmatch(example) and not scheme.common), None)
    form = re.sub(r"\d+", r"\\d{1,6}", re.escape(example.rstrip(".:")))
    return ((known or Scheme(_opening(rf"(?P<label>{form})[.:]?")))._replace(stated=True),)
