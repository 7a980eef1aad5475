"""The headings of ready-cut passages, which follow from their numbers: 4.2.1 lies under a short passage 4.2."""

from collections.abc import Sequence
from typing import Any

from workbench.store.snapshot import Column

#: Characters. A longer passage, or one that ends as a sentence or opens a list, is a rule with parts.
MAX_HEADING = 160


def lies_under(label: str, parent: str) -> bool:
    """`4.2.1` and `4.2(a)` lie under `4.2`; `4.21` and `4.2A` do not."""
    stem = parent.rstrip(". ")
    return label.startswith(stem) and not label[len(stem) : len(stem) + 1].isalnum() and label.rstrip(". ") != stem


def _reads_as_heading(text: str) -> bool:
    return 0 < len(text) <= MAX_HEADING and "\n" not in text and text[-1] not in ".:;,—–-" and "; " not in text[-5:]


class Outline:
    """Takes passages in file order, and gives the columns that place them."""

    def __init__(self) -> None:
        self._roles: list[str] = []
        self._headings: list[str] = []
        self._statuses: list[str] = []
        self._paths: list[tuple[str, ...]] = []
        #: For each document, the passages that may head what follows: label, position and section path.
        self._open: dict[int, list[tuple[str, int, tuple[str, ...]]]] = {}

    def add(self, document: int, label: str, stated_heading: str, text: str) -> None:
        """A heading that the file states is "detected"; one that the numbers confirm is "checked"."""
        path = self._enter(document, label, text.strip()) if label else ()
        heading = " ".join(stated_heading.split())
        if heading and path[-1:] != (heading,):
            self._append(heading, "detected", (*path, heading))
        else:
            self._append(path[-1] if path else "", "checked" if path else "unresolved", path)

    def columns(self) -> dict[Column, Sequence[Any]]:
        return {
            "role": self._roles,
            "heading": self._headings,
            "detected_heading": self._headings,
            "heading_status": self._statuses,
            "section_path": self._paths,
        }

    def _enter(self, document: int, label: str, text: str) -> tuple[str, ...]:
        stack = self._open.setdefault(document, [])
        while stack and not lies_under(label, stack[-1][0]):
            stack.pop()
        path: tuple[str, ...] = ()
        if stack:
            # Only now is the passage above known to be a heading: something lies under it.
            _, parent, path = stack[-1]
            self._roles[parent], self._statuses[parent] = "heading", "checked"
            self._headings[parent], self._paths[parent] = path[-1], path
        if _reads_as_heading(text):
            stack.append((label, len(self._roles), (*path, " ".join(text.split()))))
        return path

    def _append(self, heading: str, status: str, path: tuple[str, ...]) -> None:
        self._roles.append("rule")
        self._headings.append(heading)
        self._statuses.append(status)
        self._paths.append(path)
