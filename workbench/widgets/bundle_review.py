"""Reviewing a bundle, which holds a run and keeps no comments; and how any review shows a recomputation."""

from collections.abc import Iterator
from pathlib import Path

from markupsafe import Markup

from workbench.errors import CheckError, InputError
from workbench.recomputation.recompute import Recomputation, recompute
from workbench.runs.analyses import Reanalysis
from workbench.runs.estimates import AuditEstimate
from workbench.runs.verify import verify_folder
from workbench.runs.view import Run
from workbench.store.bundles import open_sealed
from workbench.store.digests import digest_file
from workbench.store.runs import RunFiles
from workbench.store.study import Study
from workbench.widgets.frame import Frame, row
from workbench.widgets.markup import badge, html, tag
from workbench.widgets.unsaved import field


class BundleReview(Frame):
    def __init__(self, path: Path, author: str | None) -> None:
        self.path = path.resolve()
        super().__init__("Review of a bundle", Study(self.path.parent))
        self.standing, self.outcome, self.results = self.pane(), self.unsaved_pane(), self.pane()
        self.author = field("Your name", author, hint="for the record of your review")
        self.expect = field("Published seal", hint="optional: sha256:…").add_class("wb-grow")
        self.lay_out(
            self.standing,
            row(self.author, self.expect, self.button("Recompute", self.recompute)),
            self.message,
            self.outcome,
            self.results,
        )
        self._read()

    def renew(self) -> None:
        try:
            self._read()
        except (CheckError, InputError) as error:
            self._draw(str(error), "", "")

    def _read(self) -> None:
        self.results.value = ""
        self.showing(bundle=self._on_disk())
        with open_sealed(self.path) as files:
            verification = verify_folder(files, zipped=True)
            results = _results(files) if verification.ok else None
        self._draw(verification.why_failed(), "not recomputed here", "")
        self.show(self.results, results and tag("details", tag("summary", "Its results"), results))

    def _on_disk(self) -> str | None:
        return digest_file(self.path) if self.path.is_file() else None

    def recompute(self) -> None:
        self.outcome.value = ""
        self.require_shown(bundle=self._on_disk())
        try:
            result = recompute(self.path, expect=self.expect.value.strip() or None, reviewer=self.author.value)
        except CheckError as error:
            self._draw(str(error), "", "")
            return
        agreed = [stage.agrees for stage in result.review.stages]
        words = "recomputed" if all(agreed) else "partly recomputed" if any(agreed) else "not recomputed"
        self._draw(result.why_failed(), words, "good" if all(agreed) else "warn")
        self.show(self.outcome, recomputation_view(result))

    def _draw(self, failure: str | None, words: str, tone: str) -> None:
        name = f"Bundle {self.path.name}"
        limits = (
            "Only a seal that was published apart from the bundle shows that this is the run that was meant. "
            "A bundle keeps no comments, debates or later corrections: for those, open the run in a copy of its study."
        )
        headline = failure_view(name, failure) if failure else tag("h4", f"{name}: ", badge(words, tone))
        self.show(self.standing, headline, tag("p.muted", limits))


def failure_view(name: str, failure: str | None) -> Iterator[Markup]:
    yield tag("h4", f"{name}: ", badge("failed its check", "bad"))
    yield tag("p.note.bad", failure)


def recomputation_view(result: Recomputation) -> Markup:
    """Where files do not verify, the stages that agree vouch for nothing, so the files come first."""
    if result.verification.ok:
        return tag("details", tag("summary", "The recomputation, stage by stage"), result, open="")
    return html(result.verification) + tag("details", tag("summary", "The stages, on these changed files"), result)


def _results(files: RunFiles) -> Markup | None:
    """Drawn while the bundle is unpacked."""
    kind = files.seal and files.seal.kind
    if kind == "run":
        return html(Run(files.folder, files.study))
    if kind == "audit":
        return html(AuditEstimate(files.folder, files.study))
    return html(Reanalysis(files.folder, files.study)) if kind == "analysis" else None
