"""XML: legislation in a publisher's vocabulary, or any other as its text. No entity is resolved and nothing fetched."""

import re
from pathlib import Path
from typing import Any

from lxml import etree

from workbench.corpus.limits import check_nesting
from workbench.corpus.readers.xml_references import references
from workbench.corpus.readers.xml_vocabularies import COMMON, UNKNOWN, VOCABULARIES, Role, Vocabulary
from workbench.corpus.readers.xml_walk import Walk
from workbench.corpus.source import Content, Notice
from workbench.errors import InputError, at

_OTHER = "Its XML vocabulary is not known, so it is read as plain text, and its structure is found from that."
_ENTITIES = "It uses entities, such as {}, which are not resolved and stand as typed. Replace them with their text."
_DATE = re.compile(r"\d{4}-(?:0[1-9]|1[0-2])-(?:0[1-9]|[12]\d|3[01])")


def read(path: Path) -> Content:
    root = _parse(path)
    notices = [_ENTITIES.format(name) for name in _keep_entities_as_text(root)[:1]]
    _drop_namespaces(path, root)
    vocabulary = next((known for known in VOCABULARIES if root.xpath(f"boolean({known.test})")), UNKNOWN)
    roles = _roles(root, vocabulary)
    walk = Walk(vocabulary, roles, _notes(root, vocabulary, roles), set(_select(root, vocabulary.references)))
    page = walk.run(root)
    url, effective = _first(root, vocabulary.url), _DATE.match(_first(root, vocabulary.effective))
    has_sections = any(provision.kind == "section" for provision in page.provisions)
    return Content(
        pages=[page.text],
        marks=page.marks,
        notices=[Notice(1, text) for text in [_OTHER] * (vocabulary is UNKNOWN) + notices + list(walk.notices)],
        title=next(filter(None, (_words(walk, root, title) for title in vocabulary.title)), ""),
        url=url,
        effective=effective[0] if effective else "",
        provisions=page.provisions if has_sections else (),
        references=list(references(vocabulary, page, walk.citations, url, path.stem)),
    )


def _parse(path: Path) -> etree._Element:
    parser = etree.XMLParser(
        resolve_entities=False, load_dtd=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        return etree.fromstring(path.read_bytes().lstrip(b" \t\r\n"), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(f"{at(path)}: it is not well-formed XML ({error.msg}). Correct or replace it.") from None


def _keep_entities_as_text(root: etree._Element) -> list[str]:
    entities = list(root.iter(etree.Entity))
    names = [entity.text or "" for entity in entities]
    for entity, name in zip(entities, names, strict=True):
        entity.tail = name + (entity.tail or "")
    etree.strip_elements(root, etree.Entity, with_tail=False)
    return names


def _drop_namespaces(path: Path, root: etree._Element) -> None:
    depth = 0
    for event, element in etree.iterwalk(root, events=("start", "end")):
        depth += 1 if event == "start" else -1
        if event == "start":
            check_nesting(path, depth)
            element.tag = element.tag.rpartition("}")[2]
            for name in [name for name in map(str, element.attrib) if name[0] == "{"]:
                if (plain := name.rpartition("}")[2]) not in element.attrib:
                    element.set(plain, element.get(name, ""))


def _roles(root: etree._Element, vocabulary: Vocabulary) -> dict[etree._Element, Role]:
    by_name = {
        name: role for table in (COMMON, vocabulary.names) for role, names in table.items() for name in names.split()
    }
    roles = {element: by_name[element.tag] for element in root.iter(*by_name)}
    for role, place in reversed(vocabulary.places):
        roles.update(dict.fromkeys(_select(root, place), role))
    return roles


def _notes(
    root: etree._Element, vocabulary: Vocabulary, roles: dict[etree._Element, Role]
) -> dict[etree._Element, list[etree._Element]]:
    """By the element that first points to them, the notes that the file keeps at its end."""
    by_id = {note.get("id") or note.get("eId"): note for note, role in roles.items() if role == "note"}
    notes: dict[etree._Element, list[etree._Element]] = {}
    for pointer in _select(root, vocabulary.note_pointers):
        for name in pointer.replace("#", "").split():
            if name in by_id:
                notes.setdefault(pointer.getparent(), []).append(by_id.pop(name))
    return notes


def _select(root: etree._Element, path: str) -> list[Any]:
    found = root.xpath(path)
    return found if isinstance(found, list) else []


def _first(root: etree._Element, paths: tuple[str, ...]) -> str:
    return next(filter(None, (str(root.xpath(f"normalize-space({path})")) for path in paths)), "")


def _words(walk: Walk, root: etree._Element, path: str) -> str:
    return next((found if isinstance(found, str) else walk.words(found) for found in _select(root, path)), "")
