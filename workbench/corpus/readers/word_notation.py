"""Rewriting a Word document's struck, raised and lowered runs and its equations as the plain text that they mean."""

from itertools import groupby

from lxml import etree

from workbench.corpus.readers import notation
from workbench.corpus.readers.word_styles import Styles, W, is_on, value

M = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_EFFECTS = ("strike", "dstrike", "vertAlign")
_SHOWN = (W + "t", W + "tab", W + "noBreakHyphen", W + "footnoteReference", W + "endnoteReference")


def rewrite(tree: etree._Element, styles: Styles) -> bool:
    """Changes the tree in place, and says whether it had text that is struck through."""
    struck = False
    for paragraph in tree.iter(W + "p"):
        style_id = value(paragraph, "pPr/pStyle") or ""
        if not _may_have_effects(paragraph, styles, style_id):
            continue
        for run in list(paragraph.iter(W + "r", M + "r")):
            if any(is_on(styles.of_run(run, style_id, path)) for path in ("rPr/strike", "rPr/dstrike")):
                struck = struck or any((text.text or "").strip() for text in run.iter(W + "t", M + "t"))
                etree.strip_elements(run, *_SHOWN, M + "t")
                _close_gap(run)
        _rewrite_scripts(paragraph, styles, style_id)
    for equation in list(tree.iter(M + "oMath")):
        previous = equation.getprevious()
        after_digit = previous is not None and "".join(t.text or "" for t in previous.iter(W + "t"))[-1:].isdigit()
        text = " " * after_digit + _formula(equation)
        equation.clear()
        etree.SubElement(equation, W + "t").text = text
    return struck


def _may_have_effects(paragraph: etree._Element, styles: Styles, style_id: str) -> bool:
    """Most paragraphs have none, and this is quicker than to ask each of their runs."""
    used = {style_id, *(style.get(W + "val", "") for style in paragraph.iter(W + "rStyle"))}
    own = next(paragraph.iter(*(W + effect for effect in _EFFECTS)), None) is not None
    return own or any(styles.inherited(style, f"rPr/{effect}") for style in used for effect in _EFFECTS)


def _close_gap(run: etree._Element) -> None:
    """Of the spaces on both sides of a run that is taken out, one is enough."""
    before, after = (next(run.itersiblings(W + "r", preceding=back), None) for back in (True, False))
    last, first = (None if side is None else side.find(W + "t") for side in (before, after))
    if last is not None and first is not None and (last.text or "").endswith(" "):
        first.text = (first.text or "").removeprefix(" ")


def _rewrite_scripts(paragraph: etree._Element, styles: Styles, style_id: str) -> None:
    def position(text: etree._Element) -> str | None:
        return styles.of_run(text.getparent(), style_id, "rPr/vertAlign")

    groups = [(key, list(texts)) for key, texts in groupby(paragraph.iter(W + "t"), position)]
    words = ["".join(text.text or "" for text in texts) for _, texts in groups]
    for index, (key, texts) in enumerate(groups):
        if key in ("superscript", "subscript"):
            before, after = "".join(words[max(0, index - 1) : index]), "".join(words[index + 1 : index + 2])
            for text in texts:
                text.text = ""
            is_raised = key == "superscript"
            texts[0].text = (
                notation.raised(before, words[index], after) if is_raised else notation.lowered(words[index])
            )


def _formula(element: etree._Element | None) -> str:
    """An equation of Office Math on one line."""
    if element is None:
        return ""

    def part(name: str) -> str:
        return _formula(element.find(M + name))

    def sign(path: str, default: str) -> str:
        stated = element.find(f"*/{M}{path}")
        return default if stated is None else stated.get(M + "val", default)

    def scripts() -> str:
        index, exponent = part("sub"), part("sup")
        return notation.lowered(index) + (notation.power(exponent) if exponent else "")

    match element.tag.removeprefix(M):
        case "t":
            return element.text or ""
        case "f":
            return notation.fraction(part("num"), part("den"))
        case "sSup" | "sSub" | "sSubSup":
            return part("e") + scripts()
        case "rad":
            base = notation.grouped(part("e"))
            return f"{base}^(1/{degree})" if (degree := part("deg")) else f"√{base}"
        case "d":
            terms = map(_formula, element.iterchildren(M + "e"))
            return sign("begChr", "(") + sign("sepChr", "|").join(terms) + sign("endChr", ")")
        case "nary":
            return f"{sign('chr', '∫')}{scripts()} {part('e')}"
        case "func" | "limLow" | "limUpp" | "m" | "mr" | "eqArr":
            return " ".join(filter(None, map(_formula, element)))
    return notation.joined([(_formula(child), child.tag == M + "f") for child in element])
