"""What the links of an XML document refer to. A link that is in doubt is left to be read from its words."""

import re
from collections.abc import Iterator, Mapping

from workbench.corpus.readers.xml_page import Page
from workbench.corpus.readers.xml_vocabularies import Vocabulary
from workbench.corpus.source import Reference

_NUMBER = re.compile(r"\d[\w.-]*(?:\(\w{1,6}\))*")
#: The subsections that follow a link on the section's number alone: "<link>7</link>(1)(a)".
_DEEPER = re.compile(r" ?(?:\((?:\d[\w.]{0,5}|[a-zA-Z]{1,4}(?:\.\d+)?)\))+")
_PARTS = re.compile(r"(?<=\()\w+(?=\))|\d\w*")


def references(
    vocabulary: Vocabulary, page: Page, citations: Mapping[str, str], url: str, name: str
) -> Iterator[Reference]:
    """`citations` are by the ids of the file's provisions. `url` and `name` are the file's own."""
    text = page.text
    own = {"", name, _split(vocabulary, url)[0]}
    for element, start, end in sorted(page.links, key=lambda link: link[1]):
        words = text[start:end].lstrip()
        start = end - len(words)
        target = str(element.xpath(f"normalize-space({vocabulary.target})"))
        # Akoma Ntoso points into the same file with "~" as well as with "#".
        document, citation = _split(vocabulary, re.sub("^~", "#", target))
        if known := citations.get(target) or (document in own and citations.get(re.split("[#~]", target)[-1])):
            document, citation = "", known
        elif element.get("Ref"):
            continue
        elif not citation and _NUMBER.fullmatch(words) and not document.startswith(("http", "/")):
            citation = words
        if citation == words and (deeper := _DEEPER.match(text, end)):
            citation, end = citation + deeper[0].strip(), deeper.end()
        if words and document not in own:
            yield Reference(1, start, end, citation, document)
        elif words and citation and _agree(words, citation):
            yield Reference(1, start, end, citation)


def _split(vocabulary: Vocabulary, address: str) -> tuple[str, str]:
    """The document of an address, and the citation of the provision in it."""
    match = re.fullmatch(vocabulary.address, address)
    if match is None:
        return address, ""
    section, *deeper = (match["path"] or "").split("/")
    return match["document"], section + "".join(f"({part})" for part in deeper)


def _agree(words: str, citation: str) -> bool:
    """Whether each number in a link's words is in its target. Publishers' links are sometimes wrong."""
    return set(_PARTS.findall(words)) <= set(_PARTS.findall(citation))
