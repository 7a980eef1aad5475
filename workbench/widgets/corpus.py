"""The corpus browser: a page with its units marked, a way to each defect, and boundary reviews."""

from base64 import b64encode
from collections import Counter
from collections.abc import Iterator

import ipywidgets
from markupsafe import Markup

from workbench.corpus.boundaries import BoundaryReview, Standing, Verdict
from workbench.errors import InputError
from workbench.store.snapshot import Unit
from workbench.study.browsing import OpenCorpus, Page, Piece, open_corpus
from workbench.widgets.changes import ChangeBrowser
from workbench.widgets.frame import MAX_OPTIONS, Frame, offer, row
from workbench.widgets.markup import MAX_SHOWN, act, badge, html, shown, spaced, tag, text_style, unit_view
from workbench.widgets.picker import Picker
from workbench.widgets.unsaved import field

#: Units shown of one page, around the chosen one. A file without page breaks is one page, however long it is.
SHOWN_UNITS = 40
#: The most characters shown of those units together: ten printed pages. "The whole unit" shows the rest of one.
_SHOWN_OF_PAGE = 45_000
_STANDINGS = {"right": "good", "wrong": "bad", "disputed": "warn", "stale": "warn"}
_HEADINGS = {"checked": "good", "detected": "", "unresolved": "warn"}


class CorpusBrowser(Frame):
    def __init__(self, corpus: OpenCorpus, reviewer: str | None) -> None:
        super().__init__("Corpus browser", corpus.study)
        self.corpus = corpus
        self._document_ids = list(corpus.documents)
        self.document = Picker(self, "document", self._open_document)
        self.document.fill(self._document_ids, 0)
        self.page_number = ipywidgets.IntText(1, description="Page", layout={"width": "8em"})
        self.watch(self.page_number, self._open_page)
        self.previous = self.stepper("‹", lambda: self._turn(-1), tooltip="Previous page")
        self.next = self.stepper("›", lambda: self._turn(1), tooltip="Next page")

        kinds = Counter(defect.kind for defect in corpus.defects)
        self.kind = ipywidgets.Dropdown(
            options=[(f"{kind} ({count:,})", kind) for kind, count in kinds.items()], description="Jump to"
        )
        self.defect = Picker(self, "defect", self._jump)
        self.watch(self.kind, self._choose_kind)

        self.unit = Picker(self, "unit", lambda _: self._draw())
        self.acts["choose"] = self._choose_frame
        self.reviewer = field("Reviewer", reviewer, hint="your name")
        self.note = field("Note", hint="optional").add_class("wb-grow")
        self.right = self.button("Boundaries are right", lambda: self._review("right"))
        self.wrong = self.button("Boundaries are wrong", lambda: self._review("wrong"))
        self.view = self.pane()
        self.whole = self.pane(static=False)
        self.printed, self.reviews = self.unsaved_pane().add_class("wb-printed"), self.unsaved_pane()
        self.with_print = ipywidgets.Checkbox(True, description="PDF page", indent=False, layout={"width": "auto"})
        self.watch(self.with_print, self._draw_print)
        self.acts["reviewed"] = self._open_reviewed
        self.changes = ChangeBrowser(self, corpus)
        self.lay_out(
            row(self.document.list, self.page_number, self.previous, self.next, self.with_print),
            row(self.kind, *self.defect.controls) if kinds else ipywidgets.HTML("No structural defect was found."),
            self.changes.box,
            ipywidgets.Box([self.view, self.printed]).add_class("wb-spread"),
            row(*self.unit.controls),
            self.whole,
            row(self.reviewer, self.note, row(self.right, self.wrong)),
            self.message,
            self.reviews,
        )
        self._list_defects()
        self.go(0)

    def go(self, index: int, unit_id: str = "") -> None:
        """Shows a page, with this unit chosen, or else its first rule."""
        self._index, self.page = index, self.corpus.page(index)
        # Beside the printed page there is too little room for the printed lines.
        self._is_pdf = self.corpus.pdf_of(index) is not None
        self.document.set(self._document_ids.index(self.page.document_id))
        self.changes.turn_to(self.page.document_id)
        with self.quietly():
            self.page_number.value = self.page.number
        self.previous.disabled, self.next.disabled = index == 0, index == self.corpus.page_count - 1
        self._units = list({piece.unit.unit_id: piece.unit for piece in self.page.pieces}.values())
        wanted = (
            at
            for at, unit in enumerate(self._units)
            if unit.unit_id == unit_id or (not unit_id and unit.role == "rule")
        )
        labels = [f"{unit.unit_id} · {unit.role} · {unit.text[:200]}" for unit in self._units]
        self.unit.fill(labels, next(wanted, 0 if labels else None))
        self._draw()
        self._draw_print()
        self._list_reviews()

    def renew(self) -> None:
        self.go(self._index, "" if self.unit.index is None else self._units[self.unit.index].unit_id)

    def _choose_frame(self, place: str) -> None:
        """Chooses the unit whose outline was clicked. `place` includes the page, as another may be shown by now."""
        index, at = map(int, place.split())
        self.go(index, self.corpus.page(index).pieces[at].unit.unit_id)

    def _open_reviewed(self, position: str) -> None:
        unit = self.corpus.report.snapshot.unit(int(position))
        self.go(self.corpus.page_index(unit.document_id, unit.spans[0].page), unit.unit_id)
        self.say(f"{unit.unit_id} is chosen above.")

    def _draw_print(self) -> None:
        try:
            picture = self.corpus.picture(self._index)
            image = picture and Markup('<img alt="Page %s as printed" src="data:image/jpeg;base64,%s">') % (
                self.page.number,
                b64encode(picture).decode(),
            )
        except InputError as error:
            image = tag("p.note.warn", str(error))
        offer(self.with_print, image)
        offer(self.printed, image and self.with_print.value)
        self.show(self.printed, image if image and self.with_print.value else None)

    def _list_reviews(self) -> None:
        rows, positions = self.corpus.reviews().rows, self.corpus.report.snapshot.positions
        lines = []
        for each in rows[:MAX_OPTIONS]:
            unit_id, verdict, standing = each["unit_id"], each["verdict"], each["standing"]
            cells = (
                act(unit_id, "reviewed", str(positions[unit_id])) if unit_id in positions else unit_id,
                (badge(verdict, _STANDINGS[verdict]), " ", None if standing == verdict else badge(standing, "warn")),
                f"{each['reviewer']}, {each['reviewed_at'][:10]}",
                each["note"],
            )
            lines.append(tag("tr", (tag("td", cell) for cell in cells)))
        more = f"The newest {len(lines)} are listed; reviews() has all. " if len(rows) > len(lines) else ""
        listing = (
            tag("h4", f"Boundary reviews ({len(rows):,})"),
            tag("div.reviews", tag("table", lines)),
            tag("p.muted", f"{more}The form in 2-protocol.ipynb takes them into a frozen protocol."),
        )
        self.show(self.reviews, listing if rows else None)

    def _open_document(self, index: int) -> None:
        self.go(self.corpus.page_index(self._document_ids[index], 1))

    def _open_page(self) -> None:
        self.go(self.corpus.page_index(self.page.document_id, self.page_number.value))

    def _turn(self, by: int) -> None:
        self.go(min(max(self._index + by, 0), self.corpus.page_count - 1))

    def _list_defects(self) -> None:
        self._defects = [defect for defect in self.corpus.defects if defect.kind == self.kind.value]
        self.defect.fill([each.summary for each in self._defects], None)

    def _choose_kind(self) -> None:
        self._list_defects()
        self.defect.pick(0)

    def _jump(self, index: int) -> None:
        self.go(self._defects[index].page_index, self._defects[index].unit_id)

    def _review(self, verdict: Verdict) -> None:
        if self.unit.index is None:
            raise InputError("This page has no unit to review.")
        unit = self._units[self.unit.index]
        with self.study.store.lock():
            self.spell_as_stored(
                self.reviewer, (one.reviewer for one in self.study.store.records(BoundaryReview).values())
            )
            self.require_shown(chosen_unit=unit, review_of_this_unit=_standing(self.corpus.page(self._index), unit))
            self.corpus.review(unit, verdict, self.reviewer.value, self.note.value)
        self.note.value = ""
        self.go(self._index, unit.unit_id)
        self.say(f"Saved: the boundaries of {unit.unit_id} are {verdict}.")

    def _draw(self) -> None:
        page, chosen = self.page, None if self.unit.index is None else self._units[self.unit.index]
        at = next((at for at, piece in enumerate(page.pieces) if piece.unit == chosen), 0)
        start = max(0, min(at - SHOWN_UNITS // 2, len(page.pieces) - SHOWN_UNITS))
        pieces = page.pieces[start : start + SHOWN_UNITS]
        where = f"{page.document_id}, page {page.number} of {len(self.corpus.documents[page.document_id]):,}"
        if len(pieces) < len(page.pieces):
            where += f": parts {start + 1:,} to {start + len(pieces):,} of {len(page.pieces):,}, around the chosen unit"
        body = [
            self._piece(piece, at, piece.unit == chosen, _SHOWN_OF_PAGE // len(pieces))
            for at, piece in enumerate(pieces, start)
        ]
        self.show(self.view, tag("p.muted", where), tag("div.pieces", body or tag("p", "This page has no text.")))
        whole = None if chosen is None else tag("details", tag("summary", "The whole unit"), unit_view(chosen))
        self.show(self.whole, whole)
        self.note.turn_to(chosen and chosen.unit_id)
        self.showing(chosen_unit=chosen, review_of_this_unit=_standing(page, chosen))

    def _piece(self, piece: Piece, at: int, chosen: bool, room: int) -> Markup:
        unit = piece.unit
        classes = {"chosen": chosen, "opens": piece.opens, "closes": piece.closes, unit.role.replace(" ", "-"): True}
        text = shown(piece.text.strip("\n"), min(room, MAX_SHOWN // 2))
        selector = ".".join(["div.piece", *(name for name, holds in classes.items() if holds)])
        return tag(
            selector,
            tag("div.margin", self._margin(piece)),
            tag(text_style(unit.role), spaced(html(text), rewrap=self._is_pdf and unit.role == "rule")),
            data_act="choose",
            data_item=f"{self._index} {at}",
        )

    def _margin(self, piece: Piece) -> Iterator[Markup]:
        unit = piece.unit
        yield tag("div", tag("code", unit.unit_id.removeprefix(f"{unit.document_id}:")), " ", badge(unit.role))
        if unit.role in ("rule", "table", "unresolved"):
            status = badge(f"heading {unit.heading_status}", _HEADINGS[unit.heading_status])
            yield tag("div.muted", unit.heading, " ", status)
        ends = [words for words, holds in (("↑ continued", piece.opens), ("↓ continues", piece.closes)) if not holds]
        yield tag("div.muted", ", ".join(ends))
        yield from (tag("div", badge(kind.lower(), "warn")) for kind in self.corpus.defect_kinds(unit.unit_id))
        if piece.standing:
            yield tag("div", badge(f"reviewed: {piece.standing}", _STANDINGS[piece.standing]))


def _standing(page: Page, unit: Unit | None) -> Standing | None:
    return next((piece.standing for piece in page.pieces if piece.unit == unit), None)


def corpus_browser(corpus: OpenCorpus | None = None, *, reviewer: str | None = None) -> CorpusBrowser:
    """Shows the documents page by page, with the units that they were cut into.

    Args:
        corpus: What `workbench.open_corpus` returns. By default the sources of the study's only protocol.
        reviewer: Your name. It can also be typed in the widget.

    >>> browser = widgets.corpus_browser(workbench.open_corpus(sources="data/sample/sources/ism-chapter-12.txt"))
    >>> list(browser.corpus.documents)
    ['ism-chapter-12']
    """
    return CorpusBrowser(corpus or open_corpus(), reviewer)
