"""The review panel's debate: its positions and turns, and whichever of a turn and a verdict can come next."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

import ipywidgets
from markupsafe import Markup

from workbench.debates.artifacts import Artifacts
from workbench.debates.comments import Posted
from workbench.debates.debate import Debate, find_debate
from workbench.debates.speaking import close, speak
from workbench.debates.transcript import cited, transcript
from workbench.debates.wording import checked_author, checked_text
from workbench.errors import CheckError, InputError
from workbench.runs.analyses import Reanalysis
from workbench.runs.reanalyse import correction_state
from workbench.store.debates import Turn
from workbench.widgets.frame import offer, row
from workbench.widgets.markup import Content, badge, tag
from workbench.widgets.threads import byline
from workbench.widgets.unsaved import field

if TYPE_CHECKING:
    from workbench.widgets.reviewing import ReviewPanel

VERDICTS = {
    "upheld": "The claim stands",
    "refuted": "The objection stands",
    "corrected": "The questions or judgments were mended",
    "unresolved": "The evidence does not decide",
}
PARTS = {
    "Theorist": "argues for the claim",
    "Skeptic": "argues for the objection",
    "Expert": "weighs the facts",
    "Synthesizer": "sums up",
}


class DebateSection:
    def __init__(self, panel: "ReviewPanel") -> None:
        self.panel = panel
        #: The digest of the comment whose debate is shown.
        self.chosen: str | None = None
        self._seat_is_free = False
        self.facts: dict[str, object] = {}
        self.view, self.notice = panel.unsaved_pane().add_class("wb-debate"), panel.unsaved_pane()
        self.text = field("Your words", kind="lines").add_class("wb-grow")
        self.send = panel.button("Speak", self.speak, button_style="primary")
        verdicts = [("None chosen", ""), *((f"{words} ({verdict})", verdict) for verdict, words in VERDICTS.items())]
        self.verdict = ipywidgets.Dropdown(options=verdicts, description="Verdict").add_class("wb-grow")
        self._closing = panel.button("Close the debate…", self.close)
        # Any action cancels a pending confirmation. This empty one makes an edit of the text cancel it too.
        panel.watch(self.text, lambda: None)
        panel.watch(self.verdict, self._offer_turn)
        panel.acts["debate"] = self._show
        controls = row(self.send, self.verdict, self._closing)
        self.box = ipywidgets.VBox([self.view, row(self.text), controls, self.notice]).add_class("wb-section")

    def choose(self, comment: str | None) -> None:
        if comment != self.chosen:
            self.chosen = comment
            with self.panel.quietly():
                self.text.turn_to(comment)
                self.verdict.value = ""

    def speak(self) -> None:
        panel = self.panel
        with panel.study.store.lock():
            debate = self._as_shown()
            if self.verdict.value:
                raise InputError("A verdict is chosen. Close the debate with it, or choose none to speak.")
            speak(debate.debate_id, self.text.value, author=panel.author.value, resolve=True, study=panel.study)
        self._said()

    def close(self) -> None:
        panel, debate, verdict = self.panel, self._as_shown(), self.verdict.value
        if not verdict:
            raise InputError("Choose a verdict first. What you typed is kept.")
        author, text = checked_author(panel.author.value), checked_text(self.text.value, "text of your reasons")
        linked = self._correction(debate) if verdict == "corrected" else None
        record = f"This closes the debate for good. Verdict, by {author}: {VERDICTS[verdict].lower()} ({verdict})."
        if linked:
            bound = " and ".join(f'"{each.cohort}" version {each.version}' for each in linked.record.manifests)
            record += f" It links the reanalysis {linked.analysis_id}, which binds {bound}."
            if linked.record.cutoff < debate.opening.opened_at:
                record += " That reanalysis is older than this debate. If you have mended more since, freeze it first."
        panel.ask(record, f"Close as {verdict}", partial(self._close, verdict, text, author, linked))

    def draw(self, roots: Sequence[Posted]) -> None:
        """The chosen debate; at first, the oldest that is open, or else the newest."""
        debates = {root.digest: root.debate for root in roots if root.debate}
        if self.chosen not in debates:
            still_open = (digest for digest, debate in debates.items() if not debate.closing)
            self.choose(next(still_open, next(reversed(debates), None)))
        debate = debates.get(self.chosen or "")
        offer(self.box, debate)
        self.facts = _facts(debate) if debate else {}
        if debate:
            self.panel.show(self.view, self._debate_view(debate))
            self.send.description = f"Speak as the {debate.next_seat}" if debate.next_seat else "Speak"
            self._seat_is_free = debate.next_seat is not None
            if not debate.can_close:
                with self.panel.quietly():
                    self.verdict.value = ""
            self._offer_turn()
            offer(self.verdict, debate.can_close)
            offer(self._closing, debate.can_close)
            # Words for a debate that someone else has just closed stay in sight, to be copied.
            offer(self.text, not debate.closing or self.text.value)

    def _offer_turn(self) -> None:
        """With a verdict chosen, the words are its reasons, and must not be sent as a turn."""
        offer(self.send, self._seat_is_free and not self.verdict.value)

    def _show(self, comment: str) -> None:
        self.choose(comment)
        self.panel.renew()

    def _as_shown(self) -> Debate:
        self.panel.answer_in(self.notice)
        debate = find_debate(self.panel.study.store, self.chosen or "")
        self.panel.require_shown(**_facts(debate))
        return debate

    def _correction(self, debate: Debate) -> Reanalysis:
        """The one reanalysis that a correction may link: that which binds the manifests as they are now."""
        state = correction_state(Artifacts(self.panel.study).get(debate.opening.host).run or self.panel.run)
        if not state.corrected:
            raise InputError("Nothing is corrected yet. Mend the questions or judgments, and freeze with a reason.")
        if state.reanalysis is None:
            self.panel.renew()
            raise InputError("No reanalysis has the latest correction yet. Press Reanalyse above, then close.")
        return state.reanalysis

    def _close(self, verdict: str, text: str, author: str, linked: Reanalysis | None) -> None:
        study = self.panel.study
        with study.store.lock():
            debate = self._as_shown()
            if linked and self._correction(debate).seal_digest != linked.seal_digest:
                raise InputError("Nothing was saved: a newer reanalysis has been made. Close the debate again.")
            close(debate.debate_id, verdict, text, author=author, reanalysis=linked, resolve=True, study=study)
        self._said()

    def _said(self) -> None:
        with self.panel.quietly():
            self.text.value = self.verdict.value = ""
        self.panel.renew()

    def _debate_view(self, debate: Debate) -> Iterator[Content]:
        opening, artifacts = debate.opening, Artifacts(self.panel.study)
        yield tag("h4", f"Debate: {opening.topic} ", badge(debate.verdict or "open", "" if debate.closing else "warn"))
        claim = tag("div.card", tag("b", "The claim"), tag("div.text", opening.position_a))
        objection = [
            tag("b", f"The objection, from {', '.join(opening.refuters)}"),
            tag("div.text", opening.position_b),
        ]
        yield tag("div.columns", claim, tag("div.card", objection, tag("div.muted", cited(opening.evidence))))
        yield from (tag("div.said", _turn_view(turn, artifacts)) for turn in debate.turns.values())
        try:
            facts: Content = transcript(debate, artifacts).facts
        except CheckError as error:
            facts = tag("p.note.bad", str(error))
        summary = tag("summary", "The facts: recomputations, cited units, and questions gained and lost")
        yield tag("details", summary, facts, **({"open": ""} if debate.next_seat == "Expert" else {}))
        yield tag("p.note", _next_step(debate))


def _facts(debate: Debate) -> dict[str, object]:
    return {"chosen_debate": debate.debate_id, "turn_in_this_debate": debate.heads}


def _turn_view(turn: Turn, artifacts: Artifacts) -> Iterator[Markup]:
    model = badge("written by a model", "warn") if turn.written_by == "model" else None
    yield byline(turn.author, turn.spoken_at, f" as the {turn.seat}, round {turn.round} ", model)
    yield tag("div.text", turn.text)
    if turn.citations:
        yield tag("div.muted", cited(turn.citations))
    if turn.correction:
        again = artifacts.reanalyses.get(turn.correction.reanalysis)
        yield tag("div.muted", f"It links the reanalysis {again.analysis_id if again else 'that is now missing'}.")


def _next_step(debate: Debate) -> str:
    if debate.verdict:
        return f"Closed as {debate.verdict}: {VERDICTS[debate.verdict].lower()}."
    steps = []
    if debate.forked:
        steps.append(f"A merge left {len(debate.heads)} last turns. What you add follows from all of them.")
    if seat := debate.next_seat:
        steps.append(f"Round {debate.round} of {debate.opening.rounds}: the {seat} speaks, and {PARTS[seat]}.")
    if debate.can_close:
        steps.append(f"{'Or' if seat else 'No turn is left:'} the Synthesizer closes it, with a verdict and reasons.")
    return " ".join([*steps, "What you record cannot be edited."])
