"""Reviewing a run: recompute it, comment on it, and take part in the debates that refutations open."""

import ipywidgets
from markupsafe import Markup

from workbench.debates.comments import comment, comments, confirm_label
from workbench.debates.emitter import run_once
from workbench.debates.speaking import close, speak
from workbench.debates.standing import standing
from workbench.debates.transcript import show_debate
from workbench.debates.wording import SHORT_ID
from workbench.errors import InputError
from workbench.recomputation.recompute import recompute
from workbench.runs.analyses import analyses_of
from workbench.runs.bundle import bundle
from workbench.runs.reanalyse import reanalyse
from workbench.store.debates import LABELS, VERDICTS
from workbench.store.runs import RunFiles, RunLike, find_run
from workbench.store.study import StudyLike
from workbench.widgets.folding import folded
from workbench.widgets.frame import MAX_OPTIONS, Frame, options, row
from workbench.widgets.markup import tag
from workbench.widgets.unsaved import field


def review_panel(run: RunLike | None = None, *, author: str | None = None, study: StudyLike = None) -> "ReviewPanel":
    """The review of one run, by default the newest. Nothing is written until a button is pressed."""
    return ReviewPanel(find_run(run, study), author)


class ReviewPanel(Frame):
    def __init__(self, run: RunFiles, author: str | None) -> None:
        super().__init__("Review", run.study)
        self.run = run
        self.standing, self.outcome, self.thread = self.pane(), self.unsaved_pane(), self.unsaved_pane()
        self.author = field("Author", author)
        self.text = field("Text", hint="A comment, a turn or a verdict's reasons", kind="lines")
        self.label = ipywidgets.Dropdown(
            options=[("suggest one", ""), *zip(LABELS, LABELS, strict=True)], description="Label"
        )
        self.chosen = ipywidgets.Dropdown(description="Thread").add_class("wb-grow")
        self.verdict = ipywidgets.Dropdown(options=VERDICTS, description="Verdict")
        self.correction = ipywidgets.Dropdown(description="Correction").add_class("wb-grow")
        self.about = ipywidgets.Dropdown(description="About").add_class("wb-grow")
        self.resolve = ipywidgets.Checkbox(description="Continue from every side of the fork", indent=False)
        self.watch(self.about, self.refresh)
        self.watch(self.chosen, self.refresh)
        button = self.button
        self.lay_out(
            self.standing,
            row(
                self.author,
                button("Recompute", self.recompute),
                button("Bundle", self.bundle),
                button("Dry run", lambda: self.emit(dry_run=True)),
                button("Open debates", self.emit),
            ),
            row(self.about, self.chosen),
            row(self.text.add_class("wb-grow")),
            row(
                self.label,
                button("Comment", self.comment),
                button("Reply", lambda: self.comment(self._comment_id())),
                button("Confirm the label", self.confirm),
                button("Speak", self.speak),
                self.resolve,
            ),
            row(self.verdict, self.correction, button("Reanalyse", self.reanalyse), button("Close", self.close)),
            self.message,
            self.outcome,
            self.thread,
        )
        self.refresh()

    def recompute(self) -> None:
        self.show(self.outcome, recompute(self.run, reviewer=self.author.value))
        self.refresh()

    def bundle(self) -> None:
        name = f"{self.run.run_id}.zip"
        bundle(self.run, self.study.root / name)
        self.say(f"Wrote {name}. `workbench recompute` takes it anywhere, without the study.")

    def emit(self, dry_run: bool = False) -> None:
        self.show(self.outcome, run_once(dry_run, study=self.study))
        self.refresh()

    def reanalyse(self) -> None:
        self.show(self.outcome, reanalyse(self.run, corrected_as_of="now"))
        self.refresh()

    def comment(self, reply_to: str | None = None) -> None:
        posted = comment(
            self.about.value,
            author=self.author.value,
            text=self.text.value,
            label=self.label.value or None,
            reply_to=reply_to,
            study=self.study,
        )
        self._said(posted.comment_id)

    def confirm(self) -> None:
        confirm_label(self._comment_id(), author=self.author.value, label=self.label.value or None, study=self.study)
        self.refresh()

    def speak(self) -> None:
        speak(
            self._comment_id(), self.text.value, author=self.author.value, resolve=self.resolve.value, study=self.study
        )
        self._said()

    def close(self) -> None:
        linked = self.correction.value if self.verdict.value == "corrected" else None
        verdict, text = self.verdict.value, self.text.value
        close(
            self._comment_id(),
            verdict,
            text,
            author=self.author.value,
            reanalysis=linked,
            resolve=self.resolve.value,
            study=self.study,
        )
        self._said()

    def refresh(self, choose: str | None = None) -> None:
        found = standing(self.run)
        self.show(self.standing, tag("h4", f"Run {self.run.run_id}: {found.summary}"), found)
        about = self.about.value or self.run.seal_digest
        discussion = comments(study=self.study)
        hosts = [one for one in discussion.artifacts if one.digest != about][-MAX_OPTIONS + 1 :]
        hosts[:0] = (one for one in discussion.artifacts if one.digest == about)
        on_host = [one for one in discussion.comments if one.comment.host == about]
        posted = {one.comment_id: one for one in on_host[-MAX_OPTIONS:]}
        lines = [
            (
                f"{key[:SHORT_ID]} {one.comment.author}: {one.debate.state if one.debate else one.label or 'no label'}",
                key,
            )
            for key, one in posted.items()
        ]
        chosen, linked = choose or self.chosen.value, self.correction.value
        again = [one.analysis_id for one in reversed(analyses_of(self.run))]
        with self.quietly():
            self.about.options = options((host.title, host.digest) for host in hosts)
            self.about.value = about
            self.chosen.options = options([("choose a comment", ""), *lines])
            self.chosen.value = chosen if chosen in posted else ""
            self.correction.options = again
            self.correction.value = linked if linked in again else next(iter(again), None)
        one = posted.get(chosen)
        self.resolve.layout.display = None if one and one.debate and one.debate.forked else "none"
        self.show(self.thread, one, self._debate(chosen) if one and one.debate else None)

    def _debate(self, comment_id: str) -> Markup:
        found = show_debate(comment_id, self.study)
        step = tag("p.note", f"{'It is' if found.debate.closing else 'Next,'} {found.debate.next_step}.")
        return folded(found, "Facts for the Expert", "The recomputation, cited units, gains and losses") + step

    def _said(self, choose: str | None = None) -> None:
        self.text.value = self.label.value = self.outcome.value = ""
        self.refresh(choose)

    def _comment_id(self) -> str:
        if not self.chosen.value:
            raise InputError("Choose a comment under Thread first.")
        return str(self.chosen.value)
