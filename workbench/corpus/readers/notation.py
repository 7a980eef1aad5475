"""Writing in a line of plain text what print shows by position: powers, indices, footnote marks and fractions."""

import re

from lxml import etree

#: What every reader says of text that it leaves out because it is struck through.
STRUCK = "Text that is struck through, or marked as deleted, is left out."
#: It shows only where a word is broken at a line's end, and would part the word for a search.
SOFT_HYPHEN = "\u00ad"

_PLAIN = "0123456789+-−–=()"
_RAISED = str.maketrans(_PLAIN, "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾")
_LOWERED = str.maketrans(_PLAIN, "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎")
_FIGURES = re.compile(r"[-−–+]?\d+")
_MARKS = re.compile(r"\(?(\d{1,3}(?:, ?\d{1,3})*)\)?")
#: What can be raised to a power: a number that is no sum of money, year or cited provision, or a formula's letter.
_BASE = re.compile(
    r"(?:(?<![£$€§\d.,])(?<!§ )(?<!graph )(?<!ction )(?<!ticle )(?<!ation )(?<!ule )(?!(?:19|20)\d\d$)\d+(?:[.,]\d+)*"
    r"|[-+−×*/] ?\w+\)|(?<![^\W\d_])(?<!['’])[^\W\d_])$"
)
_UNIT = re.compile(r"(?<![^\W\d_])(?<!['’])(?:[cdkm]?m|ft|yd)$")
#: Raised letters that are read as part of the number before them: 1st, 1er, 2bis.
_SUFFIX = re.compile(r"st|nd|rd|th|[eè]re?|[eè]me|e|re|[oºª°]|bis|ter|quater|[a-z]+ies", re.IGNORECASE)
_TERM = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+\w?|\([^()]*\)")


def raised(before: str, text: str, after: str = "", *, is_note: bool = False) -> str:
    """Superscript between two texts: 10³, m² and ¹/₂, but "insurance[2]" and "£25[1]" for the mark of a footnote.

    `is_note` says that there is a footnote with this mark, which settles whether 1³ is a power.
    """
    mark, before = text.strip(), before[-24:]
    if not any(map(str.isalnum, mark)) or mark[0] == "[" or before[-1:] in ("(", "[") or _SUFFIX.fullmatch(mark):
        return text
    if after[:1] in ("/", "⁄") and mark.isdecimal():
        return power(mark)
    if not before.strip():
        return f"{mark} "
    numbers = _MARKS.fullmatch(mark.replace(")(", ","))
    if _UNIT.search(before) or (_BASE.search(before) and not is_note and not (numbers and mark[0] == "(")):
        return text.replace(mark, power(mark))
    if numbers or len(mark) == 1 or before[-1].isdigit():
        return text.replace(mark, f"[{numbers[1] if numbers else mark}]")
    return text.replace(mark, power(mark)) if _FIGURES.fullmatch(mark) else text


def power(text: str) -> str:
    return text.translate(_RAISED) if _FIGURES.fullmatch(text) else f"^{grouped(text)}"


def lowered(text: str) -> str:
    """Subscript: CO₂. Letters stay as they are, since they cannot be taken for part of a number."""
    return text.translate(_LOWERED) if _FIGURES.fullmatch(text.strip()) else text


def fraction(numerator: str, denominator: str) -> str:
    return f"{grouped(numerator)}/{grouped(denominator)}"


def grouped(text: str) -> str:
    """In brackets, unless it is a single term."""
    text = text.strip()
    return text if _TERM.fullmatch(text) else f"({text})"


def joined(parts: list[tuple[str, bool]]) -> str:
    """The parts of a formula, each with whether it is a fraction. 2½ becomes "2 1/2", and ½x becomes "1/2 x"."""
    text, after_fraction = "", False
    for part, is_fraction in parts:
        if part:
            touch = text[-1:].isalnum() and (part[0].isalnum() or part[0] == "(")
            text += " " * (touch and (is_fraction or after_fraction)) + part
            after_fraction = is_fraction
    return text


def mathml(element: etree._Element) -> str:
    """A MathML formula on one line."""
    name = _name(element)
    children = [child for child in element.iterchildren("*") if not _name(child).startswith("annotation")]
    parts = [mathml(child) for child in children]
    match name, parts:
        case _, []:
            return " ".join((element.text or "").split())
        case "mfrac", [numerator, denominator]:
            return fraction(numerator, denominator)
        case "msup", [base, exponent]:
            return grouped(base) + power(exponent)
        case "msub", [base, index]:
            return base + lowered(index)
        case "msubsup", [base, index, exponent]:
            return base + lowered(index) + power(exponent)
        case "mroot", [base, degree]:
            return f"{grouped(base)}^(1/{degree})"
        case "msqrt", _:
            return "√" + grouped("".join(parts))
        case "mfenced", _:
            return element.get("open", "(") + ", ".join(parts) + element.get("close", ")")
        case "mtable" | "mtr" | "munder" | "mover" | "munderover", _:
            return ("; " if name == "mtable" else " ").join(parts)
    spaced = [f" {part} " if _name(child) == "mtext" else part for child, part in zip(children, parts, strict=True)]
    return " ".join(joined([(p, _name(c) == "mfrac") for c, p in zip(children, spaced, strict=True)]).split())


def _name(element: etree._Element) -> str:
    return re.split("[}:]", element.tag)[-1]
