"""A run in two steps, as `run.ipynb` takes them: compute and show the results, then seal them."""

from collections.abc import Iterator
from contextlib import nullcontext
from html import escape
from pathlib import Path
from typing import Any

from workbench.cores import collector_paused
from workbench.display import NO_MATHS, Block, Result
from workbench.protocol.lookup import ProtocolLike
from workbench.protocol.opened import OpenProtocol
from workbench.runs.attempt import attempt
from workbench.runs.execute import open_for_run, seal, write_results
from workbench.runs.parameters import given_staging, refuse_swallowed_error
from workbench.runs.results import Results, measure, pack, rank
from workbench.runs.view import brief_link, record_blocks
from workbench.runs.workers import workers_for
from workbench.store.study import Study, StudyLike


class SealMessage(str):
    """Says where a run is. As a cell's value, it links to the run's brief."""

    link = ""

    def _repr_html_(self) -> str:
        return f'<p class="{NO_MATHS}">{escape(self)}</p>{self.link}'


class UnsealedResults(Result):
    """What `compute` returns: results that are not yet a run."""

    def __init__(self, study: Study, opened: OpenProtocol, results: Results) -> None:
        self._study, self._opened, self._results = study, opened, results
        self._sealed: Path | None = None

    def seal(self) -> str:
        """Seals the results, once, and says where they are."""
        refuse_swallowed_error()
        if given := given_staging(self._study):
            write_results(given, self._opened, self._results)
            return SealMessage("The results are staged, to be sealed together with this notebook.")
        # After a refused run, a notebook's variable still holds the results of the run before.
        done = "Nothing new was sealed. These results are from an earlier run, already in"
        if self._sealed is None:
            done = "Sealed as"
            with attempt(self._study, self._opened) as staging:
                write_results(staging, self._opened, self._results)
                self._sealed = seal(staging, self._opened).folder
        folder = self._sealed.relative_to(self._study.root).as_posix()
        message = SealMessage(f"{done} {folder}. Its brief is {folder}/data/brief.html")
        message.link = brief_link(self._sealed, self._study)
        return message

    def to_json(self) -> dict[str, Any]:
        return {"results_digest": self._results.record.results_digest, "arms": self._results.record.analysis.means}

    def blocks(self) -> Iterator[Block]:
        return record_blocks(self._results.record, self._study.store)


@collector_paused()
def compute(protocol: ProtocolLike = None, *, scheduler: str | None = None, study: StudyLike = None) -> UnsealedResults:
    """Ranks, packs and scores as `run` does, but does not seal. `run.ipynb` shows the results, then calls `seal()`.

    Args:
        protocol: A frozen protocol's file, name or digest. `None` is the study's only one.
        scheduler: The address of a Dask cluster to do the work.
        study: The study's folder. By default the one that holds the current folder.

    >>> results = workbench.compute("protocols/sample.toml")
    >>> results.seal()  # doctest: +ELLIPSIS
    'Sealed as runs/sample/... Its brief is runs/sample/.../data/brief.html'
    """
    home, opened = open_for_run(protocol, study, scheduler)
    # If `run` started this notebook, it supplied a staging folder, and it records any failure itself.
    with nullcontext() if given_staging(home) else attempt(home, opened):
        with workers_for(opened, scheduler) as workers:
            rankings = rank(opened, workers)
            packages = pack(opened, workers, rankings)
        return UnsealedResults(home, opened, measure(home, opened, rankings, packages, workers.clock))
