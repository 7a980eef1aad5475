"""The styles of a web page that change what its text says: struck through, raised and lowered."""

import re

from lxml import etree

_EFFECTS = {
    "del": re.compile(r"text-decoration(?:-line)?\s*:[^;]*line-through", re.IGNORECASE),
    "sup": re.compile(r"vertical-align\s*:\s*super", re.IGNORECASE),
    "sub": re.compile(r"vertical-align\s*:\s*sub", re.IGNORECASE),
}
#: Style sheets in other files are not fetched, but these classes say by their names what they do.
_CLASSES = {
    "del": ("strike", "strikethrough", "struck", "line-through"),
    "sup": ("super", "oj-super", "superscript"),
    "sub": ("oj-sub", "subscript"),
}
_SELECTOR = re.compile(r"(\w*)(?:\.([\w-]+))?")


def apply_styles(root: etree._Element) -> None:
    """Puts what each such element holds into the tag that says the same: `del`, `sup` or `sub`.

    Of the page's own style sheet, rules for a tag, a class or both are read.
    """
    rules = {("", name): tag for tag, names in _CLASSES.items() for name in names}
    rules |= {("s", ""): "del", ("strike", ""): "del"}
    for sheet in root.iter("style"):
        for rule in re.sub(r"<!--|/\*[^*]*\*/", "", sheet.text or "").split("}"):
            selectors, _, declarations = rule.rpartition("{")
            matches = filter(None, (_SELECTOR.fullmatch(selector.strip()) for selector in selectors.split(",")))
            if tag := _effect(declarations):
                rules |= {(match[1].lower(), match[2] or ""): tag for match in matches if match[0]}
    for element in list(root.iter("*")):
        keys = [(name, kind) for name in (element.tag, "") for kind in ("", *element.get("class", "").split())]
        tag = _effect(element.get("style", "")) or next((rules[key] for key in keys if key in rules), "")
        if tag and tag != element.tag and (tag == "del" or element.tag in ("span", "a", "font", "small")):
            inner = element.makeelement(tag)
            inner.text, element.text = element.text, None
            inner.extend(list(element))
            element.append(inner)
            # The slash of a fraction is looked for after the raised part.
            if tag == "sup":
                inner.tail, element.tail = element.tail, None


def _effect(declarations: str) -> str:
    return next((tag for tag, pattern in _EFFECTS.items() if pattern.search(declarations)), "") if declarations else ""
