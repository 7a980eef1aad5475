"""Reviewing a run, read as a conversation: the run's standing, then the threads on it, then a debate."""

from collections.abc import Iterator
from pathlib import Path

import ipywidgets
from markupsafe import Markup

from workbench.debates.comments import Discussion, comments
from workbench.debates.standing import Standing, standing
from workbench.errors import CheckError, InputError
from workbench.recomputation.recompute import recompute
from workbench.runs.bundle import bundle
from workbench.runs.reanalyse import correction_state, reanalyse
from workbench.runs.verify import verify_folder
from workbench.store.bundles import is_bundle
from workbench.store.runs import RunFiles, RunLike, find_run
from workbench.store.study import StudyLike, open_study, study_holding
from workbench.study.browsing import within
from workbench.widgets.bundle_review import BundleReview, failure_view, recomputation_view
from workbench.widgets.debating import DebateSection
from workbench.widgets.folding import folded
from workbench.widgets.frame import Frame, offer, row
from workbench.widgets.markup import badge, tag
from workbench.widgets.threads import ThreadsSection
from workbench.widgets.unsaved import field

_TONES = {"recomputed": "good", "disputed": "warn", "refuted": "bad", "some records unreadable": "bad"}


def review_panel(
    run: RunLike | None = None, *, author: str | None = None, study: StudyLike = None
) -> "ReviewPanel | BundleReview":
    """Shows a run's checks, comments and debates. Nothing is written until a button is pressed.

    Args:
        run: A run, its folder or its id, or a bundle. By default the study's newest run.
        author: Your name, for comments and reviews. It can also be typed in the widget.
        study: The study's folder. By default the one that holds the current folder.

    >>> widgets.review_panel(author="Ada").author.value
    'Ada'
    """
    if not is_bundle(run):
        return ReviewPanel(find_run(run, study), author)
    in_study = study is not None or study_holding(Path.cwd()) is not None
    return BundleReview(within(open_study(study), str(run)) if in_study else Path(str(run)).expanduser(), author)


class ReviewPanel(Frame):
    def __init__(self, run: RunFiles, author: str | None) -> None:
        super().__init__("Review", run.study)
        self.run = run
        #: Why the run's files, or this panel's recomputation of them, failed. The store keeps no record of that.
        self._unverified: str | None = None
        self._differs: str | None = None
        self.standing, self.outcome, self._notice = self.pane(), self.unsaved_pane(), self.message
        self.author = field("Your name", author, hint="for what you record here")
        self.watch(self.author, self.renew)
        self.threads, self.debate = ThreadsSection(self), DebateSection(self)
        self._reanalyse = self.button("Reanalyse", self.reanalyse, tooltip="Score the same rankings, as corrected")
        self._bundle = self.button("Write a bundle", self.bundle, tooltip="A zip that anyone can recompute")
        self._discussion = ipywidgets.VBox([self.threads.box, self.debate.box])
        refresh = self.button("Refresh", self.refresh, tooltip="Show what others have added")
        controls = row(self.author, self.button("Recompute", self.recompute), self._reanalyse, self._bundle, refresh)
        self.lay_out(self.standing, controls, self.message, self.outcome, self._discussion)
        self.refresh()

    def recompute(self) -> None:
        self.answer_in(self._notice)
        self.outcome.value, outcome = "", None
        try:
            result = recompute(self._read_anew(), reviewer=self.author.value)
        except CheckError as error:
            self._differs = str(error)
        else:
            self._differs, outcome = result.why_failed(), recomputation_view(result)
        self.refresh()
        self.show(self.outcome, outcome)

    def bundle(self) -> None:
        self.answer_in(self._notice)
        name = f"{self.run.run_id}.zip"
        made = bundle(self._read_anew(), self.study.root / name)
        named = f" It names who corrected its manifests: {', '.join(made.names)}." if made.names else ""
        self.say(
            f"Wrote {name} in the study's folder. It holds the sources.{named} A reviewer opens it in this panel. "
            f"Publish the seal apart from it: {made.index.seal}"
        )

    def reanalyse(self) -> None:
        self.answer_in(self._notice)
        made = reanalyse(self._read_anew(), corrected_as_of="now")
        self.show(self.outcome, folded(made, "Changes", "The questions that moved, and the whole analysis"))
        self.renew()

    def refresh(self) -> None:
        """As `renew`, and it checks the run's files against their seal, which takes longer."""
        self.answer_in(self._notice)
        try:
            self._unverified = verify_folder(self._read_anew()).why_failed()
        except CheckError as error:
            self._unverified = str(error)
        if self._unverified:
            self._differs, self.outcome.value = None, ""
        self.renew()

    def renew(self) -> None:
        failure = self._unverified or self._differs
        try:
            found = standing(self._read_anew())
        except CheckError as error:
            found, failure = None, failure or str(error)
        name = f"Run {self.run.run_id}"
        self.show(self.standing, failure_view(name, failure) if failure or not found else _standing_view(name, found))
        offer(self._bundle, not self._unverified)
        offer(self._reanalyse, found and not self._unverified and self._awaits_reanalysis())
        offer(self._discussion, found)
        if found:
            discussion = comments(study=self.study)
            roots = self.threads.draw(discussion, self._hosts(found, discussion))
            self.debate.draw(roots)
            self.showing(comment_being_answered=self.threads.reply_to, **self.debate.facts)

    def _hosts(self, found: Standing, discussion: Discussion) -> list[str]:
        """The digests of what this panel is about: the run first, its protocol, its reanalyses, and any proposal."""
        own = [self.run.seal_digest or "", self.run.record.protocol_digest]
        proposals = [each.digest for each in discussion.artifacts if each.type == "analysis_proposal"]
        return [*own, *(again.seal_digest for again in found.reanalyses), *proposals]

    def _awaits_reanalysis(self) -> bool:
        try:
            state = correction_state(self.run)
        except (InputError, CheckError):
            # Such as a forked lineage. The button then says what is in the way.
            return True
        return state.corrected and state.reanalysis is None

    def _read_anew(self) -> RunFiles:
        """`RunFiles` keeps what it has read, and so would not see a file that has changed since."""
        self.run = RunFiles(self.run.folder, self.study)
        return self.run


def _standing_view(name: str, found: Standing) -> Iterator[Markup]:
    protocol = found.run.record.protocol
    if failure := found.why_failed():
        yield from failure_view(name, failure)
    else:
        words = found.summary.split(", ")
        yield tag("h4", f"{name}: ", ((badge(word, _TONES.get(word, "")), " ") for word in words))
    yield tag("p", tag("b", f"{protocol.name}, version {protocol.version}. "), protocol.hypothesis)
    yield tag("ul", (tag("li", notice) for notice in found.notices))
