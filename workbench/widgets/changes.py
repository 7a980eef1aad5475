"""Two editions of a unit side by side, and the corpus browser's way through the changes of a document."""

import ipywidgets
from markupsafe import Markup

from workbench.corpus.differences import differing
from workbench.study.browsing import OpenCorpus
from workbench.study.changes import EditionChanges, UnitChange
from workbench.widgets.frame import Frame, offer, row
from workbench.widgets.markup import badge, tag, unit_view
from workbench.widgets.picker import Picker


class ChangeBrowser:
    """Compares the document in view with its frozen text, or with another of its editions."""

    def __init__(self, frame: Frame, corpus: OpenCorpus) -> None:
        self._frame, self._corpus, self._document_id = frame, corpus, ""
        self._found = EditionChanges([], 0)
        self.other = ipywidgets.Dropdown(description="Compare with", style={"description_width": "initial"})
        self.change = Picker(frame, "change", self._draw)
        self.view = frame.pane()
        self._stepping = row(*self.change.controls)
        self.box = ipywidgets.VBox([row(self.other), self._stepping, self.view])
        frame.watch(self.other, self._compare)

    def turn_to(self, document_id: str) -> None:
        if document_id != self._document_id:
            self._document_id, others = document_id, self._corpus.other_editions(document_id)
            with self._frame.quietly():
                self.other.options = ["nothing", *others]
                self.other.index = 0
            offer(self.box, bool(others))
            self._compare()

    def _compare(self) -> None:
        chosen = self.other.value if self.other.index else None
        self._found = self._corpus.changes(self._document_id, chosen) if chosen else EditionChanges([], 0)
        listed = [" · ".join([each.change, each.place, *each.question_ids]) for each in self._found.changes]
        self.change.fill(listed, 0 if listed else None)
        offer(self._stepping, bool(listed))
        if listed:
            self._draw(0)
        else:
            self._frame.show(self.view, tag("p", "No unit differs.") if chosen else None)

    def _draw(self, index: int) -> None:
        self._frame.show(self.view, tag("p.muted", self._found.summary()), change_view(self._found.changes[index]))


def change_view(change: UnitChange) -> Markup:
    old, new = change.old, change.new
    marks = differing(old.text.rstrip(), new.text.rstrip()) if old and new else ([], [])
    sides = (
        tag("div", tag("b", title), unit_view(unit, marks=own) if unit else tag("p.muted", "Not in this edition."))
        for title, unit, own in zip(("Earlier", "Later"), (old, new), marks, strict=True)
    )
    touched = f" It touches {', '.join(change.question_ids)}." if change.question_ids else ""
    return tag("p", badge(change.change), f" {change.place}.{touched}") + tag("div.columns", sides)
