"""Card review: a seeded sample of semantic cards beside their units, accepted or rejected field by field."""

from collections.abc import Iterable, Iterator
from functools import partial

import ipywidgets
from markupsafe import Markup

from workbench.cards.fields import BOUNDS, WRITERS, FieldName
from workbench.cards.review import SAMPLE_SIZE, CardReview, FieldReview, Verdict
from workbench.cards.semantic import CardField
from workbench.protocol.card_review import open_card_review
from workbench.protocol.lookup import ProtocolLike
from workbench.store.study import Study, StudyLike
from workbench.study.card_sets import keep_reviewed_cards
from workbench.widgets.frame import Frame, row
from workbench.widgets.markup import badge, card_title, tag, unit_view
from workbench.widgets.picker import Picker
from workbench.widgets.unsaved import field


class FieldRow:
    def __init__(self, frame: "CardReviewer", name: FieldName) -> None:
        self.text = frame.pane(static=False).add_class("wb-grow")
        self.accept = frame.button("Accept", partial(frame.rule, name, "accept"), tooltip=f"Accept {name}")
        self.reject = frame.button("Reject", partial(frame.rule, name, "reject"), tooltip=f"Reject {name}")
        self.box = ipywidgets.HBox([self.text, self.accept, self.reject]).add_class("wb-field")


class CardReviewer(Frame):
    """A reviewer sees only their own verdicts, so that a second review is an independent one."""

    def __init__(self, review: CardReview, reviewer: str | None) -> None:
        super().__init__("Card review", Study(review.store.root.parent))
        self.review = review
        self.reviewer = field("Reviewer", reviewer, hint="your name")
        self.watch(self.reviewer, self.renew)
        self.card = Picker(self, "card", lambda _: self._turn())
        self.unit, self.card_head = self.pane(), self.pane()
        self.fields = {name: FieldRow(self, name) for name in BOUNDS}
        self.note = field("Note", hint="optional: saved with your next verdict on this card").add_class("wb-grow")
        self.accept_rest = self.button("Accept the rest", self._accept_rest)
        self.onward = self.button("Next unreviewed", self._resume, button_style="primary")
        self.rates = self.pane()
        self.keep = self.button("Write the reviewed card set", self._keep)
        card = ipywidgets.VBox([self.card_head, *(each.box for each in self.fields.values())]).add_class("wb-card")
        self.lay_out(
            row(self.reviewer, *self.card.controls),
            ipywidgets.Box([self.unit, card]).add_class("wb-columns"),
            row(self.note, self.accept_rest, self.onward),
            self.message,
            self.rates,
            row(self.keep),
        )
        strata = ((unit_id, review.show(unit_id).stratum) for unit_id in review.sample)
        self.card.fill([" · ".join(filter(None, (unit_id, *stratum))) for unit_id, stratum in strata], 0)
        self.note.turn_to(self._unit_id)
        self._resume()

    def rule(self, name: FieldName, verdict: Verdict) -> None:
        """Saves a verdict on a field of the card in view. The same verdict again withdraws it."""
        with self.study.store.lock():
            self.review.refresh()
            self.require_shown(**self._facts([name]))
            given: Verdict = "withdraw" if self._verdict(name) == verdict else verdict
            self.review.record(self._unit_id, name, given, self.reviewer.value, self.note.value)
        self.note.value = ""
        self._draw()

    def renew(self) -> None:
        self._read()
        self._draw()

    def static_panes(self) -> list[Markup]:
        unit, head, rates = super().static_panes()
        fields = (Markup(each.text.value) for each in self.fields.values())
        return [tag("div.columns", unit, tag("div.card", head, fields)), rates]

    @property
    def _unit_id(self) -> str:
        return self.review.sample[self.card.index or 0]

    def _verdict(self, name: FieldName) -> Verdict | None:
        own = self.review.verdicts(self._unit_id, name).get(" ".join(self.reviewer.value.split()))
        return own.verdict if own else None

    def _read(self) -> None:
        self.review.refresh()
        self.spell_as_stored(self.reviewer, (one.reviewer for one in self.study.store.records(FieldReview).values()))

    def _facts(self, names: Iterable[FieldName]) -> dict[str, object]:
        """Each field is a fact of its own, so that one can be ruled on while the verdict on another is being saved."""
        return {"card": self._unit_id} | {f"verdict_on_the_{name}": self._verdict(name) for name in names}

    def _accept_rest(self) -> None:
        with self.study.store.lock():
            self.review.refresh()
            self.require_shown(**self._facts(BOUNDS))
            rest = [name for name in self.review.show(self._unit_id).card.fields if self._verdict(name) is None]
            for name in rest:
                self.review.record(self._unit_id, name, "accept", self.reviewer.value, self.note.value)
        if rest:
            self.note.value = ""
        self._resume()

    def _turn(self) -> None:
        unsaved = self.note.value
        self.note.turn_to(self._unit_id)
        if unsaved.strip() and self.note.value != unsaved:
            self.say("Your note on the last card is not saved, since no verdict followed it. It waits there.", "warn")
        self._draw()

    def _resume(self) -> None:
        self._read()
        if (waiting := self.review.next_unit(self.reviewer.value)) is None:
            self.say("You have reviewed every card of the sample.")
        self.card.pick(self.review.sample.index(waiting or self._unit_id))

    def _keep(self) -> None:
        self.renew()
        path = keep_reviewed_cards(self.study, self.review).as_posix()
        self.say(
            f"Wrote {path}. The frozen set is unchanged. To use the new one, which leaves out the rejected fields, "
            f'set path = "../{path}" under [cards] and freeze with a reason.'
        )

    def _draw(self) -> None:
        item, snapshot = self.review.show(self._unit_id), self.review.snapshot
        where = f"Card {(self.card.index or 0) + 1} of {len(self.review.sample)}, drawn as "
        unit = snapshot.unit(snapshot.positions[self._unit_id])
        self.show(self.unit, unit_view(unit), tag("p.muted", where, badge(", ".join(filter(None, item.stratum)))))
        self.show(self.card_head, card_title("Semantic card", WRITERS[item.card.producer.written_by]))
        for name, controls in self.fields.items():
            written, verdict = item.card.fields.get(name), self._verdict(name)
            controls.box.layout.display = None if written else "none"
            self.show(controls.text, written and _field_view(name, written, verdict))
            controls.accept.button_style = "success" if verdict == "accept" else ""
            controls.reject.button_style = "danger" if verdict == "reject" else ""
        self.show(self.rates, self.review.error_rates())
        self.showing(**self._facts(BOUNDS))


def _field_view(name: str, field: CardField, verdict: Verdict | None) -> Iterator[Markup]:
    ruled = verdict and badge(f"{verdict}ed", "good" if verdict == "accept" else "bad")
    yield tag("div.muted", name.replace("_", " "), " ", ruled)
    yield tag("div", field.text)
    if field.quotation and field.quotation.split() != field.text.split():
        yield tag("div.muted", f"Cites: “{field.quotation}”")
    if field.ungrounded:
        yield tag("div.muted", badge("not in the unit", "warn"), " ", ", ".join(field.ungrounded))


def card_review(
    protocol: ProtocolLike = None,
    *,
    reviewer: str | None = None,
    size: int = SAMPLE_SIZE,
    seed: int = 0,
    study: StudyLike = None,
) -> CardReviewer:
    r"""Reviews a sample of a frozen protocol's semantic cards. Each verdict is saved at once.

    Args:
        protocol: A frozen protocol's file, name or digest. `None` is the study's only one.
        reviewer: Your name. It can also be typed in the widget.
        size: How many cards to draw.
        seed: Chooses the sample. The same size and seed give the same cards.
        study: The study's folder. By default the one that holds the current folder.

    >>> with open("protocols/sample.toml", "a") as file:
    ...     print("[[arms]]", 'name = "semantic"', 'kind = "semantic-cards"', sep="\n", file=file)
    >>> _ = workbench.freeze(reason="Add an arm with semantic cards")
    >>> len(widgets.card_review("sample", reviewer="Ada", size=2).review.sample)
    2
    """
    return CardReviewer(open_card_review(protocol, size=size, seed=seed, study=study), reviewer)
