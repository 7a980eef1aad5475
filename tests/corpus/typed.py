"""Segments text that a test has typed."""

from types import SimpleNamespace

from workbench.corpus.segmentation.schemes import stated_schemes
from workbench.corpus.segmentation.units import segment
from workbench.corpus.source import Content


def cut(text, numbering=None, **hints):
    """The units of a document named `d`, each with its `text`. A form feed starts a page."""
    pages = text.split("\f")
    found = segment(Content(pages, document_id="d", **hints), numbering and stated_schemes(numbering))
    return [
        SimpleNamespace(
            **unit._asdict(), text="".join(pages[page - 1].encode()[a:b].decode() for page, a, b in unit.spans)
        )
        for unit in found
    ]


def rules(text, numbering=None, **hints):
    """The numbered paragraphs by label."""
    return {unit.label: unit for unit in cut(text, numbering, **hints) if unit.role == "rule" and unit.label}


def outline(text):
    """Each unit's role and first line."""
    return [(unit.role, unit.text.strip().splitlines()[0].strip()) for unit in cut(text)]
