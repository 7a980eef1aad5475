"""A lineage: its versions as a graph, one view of it, the delta, and a run's measures under that view."""

import ipywidgets
from markupsafe import Markup

from workbench.errors import InputError
from workbench.lineage.graph import Lineage
from workbench.lineage.history import diff
from workbench.lineage.ledger import Ledger
from workbench.lineage.references import pool_cohort
from workbench.lineage.times import iso
from workbench.lineage.views import view
from workbench.runs.rescoring import preview
from workbench.runs.view import Run
from workbench.store.digests import short
from workbench.store.runs import RunFiles, RunLike, find_run
from workbench.store.study import StudyLike
from workbench.widgets.folding import folded
from workbench.widgets.frame import Frame, options, row
from workbench.widgets.markup import tag
from workbench.widgets.unsaved import field

#: Pixels from one version to the next, and from one side of a fork to the other.
STEP, LANE = 190, 64


def lineage(run: RunLike | None = None, *, study: StudyLike = None) -> "LineageBrowser":
    """Shows the versions of a run's questions and judgments, and what their corrections do to its scores.

    Args:
        run: A run, its folder or its id. By default the study's newest.
        study: The study's folder. By default the one that holds the current folder.

    >>> widgets.lineage().cohort.label
    'sample-judgments'
    """
    return LineageBrowser(find_run(run, study))


class LineageBrowser(Frame):
    def __init__(self, run: RunFiles) -> None:
        super().__init__("Lineage", run.study)
        self.run = run
        self.graph, self.delta, self.measures = self.pane(), self.pane(), self.pane()
        ledger = Ledger(run.store)
        bound = run.record.manifests
        # If the run had no judgments, open on those that a pool has added since: they are the likely interest.
        pooled = [] if run.record.protocol.judgments else ledger.of_cohort(pool_cohort(bound[0]))
        first = pooled[0].lineage_id if pooled else bound[-1].lineage_id
        self.cohort = ipywidgets.Dropdown(options=self._cohorts(ledger), value=first, description="Cohort")
        self.view = ipywidgets.Dropdown(options=["corrected-as-of", "as-recorded"], description="View")
        self.cutoff = field("Cutoff", "now")
        for control in (self.cohort, self.view, self.cutoff):
            self.watch(control, self.refresh)
        self.cutoff.entered_again = self.guarded(self.refresh)
        controls = row(self.cohort, self.view, self.cutoff, self.button("Refresh", self.refresh))
        self.lay_out(controls, self.message, self.graph, self.delta, self.measures)
        self.guarded(self.refresh)()

    def refresh(self) -> None:
        ledger = Ledger(self.run.store)
        found = ledger.find(self.cohort.value)
        with self.quietly():
            self.cohort.options, self.cohort.value = self._cohorts(ledger), found.lineage_id
        bound = next((one for one in self.run.record.manifests if one.lineage_id == found.lineage_id), None)
        as_recorded = self.view.value == "as-recorded"
        self.cutoff.layout.display = "none" if as_recorded else None
        # Clear the old figures first, so that an error below (a bad cutoff, a fork) leaves only the graph.
        self.delta.value = self.measures.value = ""
        self.show(self.graph, _graph(found, None))
        if as_recorded:
            if bound is None:
                raise InputError("The run bound no version of this cohort. Choose corrected-as-of.")
            seen = view(found.lineage_id, as_recorded=self.run)
        else:
            regime = bound.regime if bound else None
            seen = view(found.lineage_id, corrected_as_of=self.cutoff.value, regime=regime, study=self.study)
        chosen = f"{seen.binding}, {seen.binding.view} at {iso(seen.binding.cutoff)}."
        self.show(self.graph, _graph(found, seen.version.digest), tag("p", chosen), seen.notices)
        start = bound.digest if bound else found.first.digest
        changes = diff(found.lineage_id, start, seen.version.digest, study=self.study)
        self.show(
            self.delta,
            tag("h4", f"Since {'the run' if bound else 'the first version'}"),
            folded(changes, "Versions", "When each version was recorded"),
        )
        if as_recorded:
            self.show(self.measures, Run(self.run.folder, self.study))
        else:
            corrected = preview(self.run, corrected_as_of=seen.binding.cutoff)
            self.show(self.measures, folded(corrected, "Changes", "The questions that moved, and the whole analysis"))

    def _cohorts(self, ledger: Ledger) -> list[tuple[str, object]]:
        return options((self.withheld(found.cohort), key) for key, found in ledger.lineages.items())


def _graph(found: Lineage, chosen: str | None) -> Markup:
    """Left to right by version number. The chosen version is filled."""
    places: dict[str, tuple[int, int]] = {}
    for digest, version in found.versions.items():
        x = 14 + STEP * (version.manifest.version - 1)
        places[digest] = x, 14 + LANE * sum(taken == x for taken, _ in places.values())
    parts = []
    for digest, version in found.versions.items():
        (x, y), manifest = places[digest], version.manifest
        for start_x, start_y in (places[parent] for parent in manifest.supersedes if parent in places):
            parts.append(tag("path", d=f"M{start_x + 8} {start_y}L{x - 8} {y}", stroke="currentColor"))
        fill = "currentColor" if digest == chosen else "none"
        parts.append(tag("circle", cx=str(x), cy=str(y), r="8", fill=fill, stroke="currentColor"))
        regime = f", {manifest.regime[:16]}" if len(found.regimes) > 1 else ""
        lines = (f"v{manifest.version} {short(digest)}", f"{manifest.entry_count:,} entries{regime}")
        for offset, line in zip((24, 39), lines, strict=True):
            parts.append(tag("text", line, x=str(x - 8), y=str(y + offset), fill="currentColor", font_size="12"))
    width, height = max(x for x, _ in places.values()) + STEP, max(y for _, y in places.values()) + 46
    drawing = tag("svg", parts, width=str(width), height=str(height), role="img", aria_label="The versions")
    return tag("div", drawing, style="overflow-x:auto")
