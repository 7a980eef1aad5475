"""A new, sealed analysis of a run's rankings. The run stays byte for byte."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from workbench.lineage.ledger import sealed_inputs
from workbench.lineage.times import is_now
from workbench.runs.analyses import FOLDER, RECORD_FILE, Reanalysis, ReanalysisRecord, analyses_of
from workbench.runs.rescoring import bindings_now, rescore
from workbench.runs.sealing import staged
from workbench.runs.verify import intact_seal, verify_folder
from workbench.store.runs import RunFiles, RunLike, find_run
from workbench.store.seals import Seal, record_input
from workbench.store.study import StudyLike
from workbench.store.views import Binding


def reanalyse(
    run: RunLike, *, corrected_as_of: datetime | str, judgments: str | None = None, study: StudyLike = None
) -> Reanalysis:
    """Scores a run again with the corrections made to its questions and judgments up to a time, and seals that.

    Only corrections within the run's own regimes (its rules for labelling) count. The same run and time give the same
    analysis again, and so does "now" while nothing has changed.

    Args:
        run: A run, its folder or its id.
        corrected_as_of: A time, or "now".
        judgments: The lineage of judgments for a run that had none. It is needed only where several could serve.
        study: The study's folder. By default the one that holds the current folder.

    >>> table = Path("data/sample/judgments.csv")
    >>> _ = table.write_text(table.read_text().replace("q01,ism-chapter-12:12062,1", "q01,ism-chapter-12:12062,2"))
    >>> _ = workbench.replace_manifest("sample-judgments", table, supersedes=1, reason="correction")
    >>> analysis = workbench.reanalyse(workbench.open_run(), corrected_as_of="now")
    >>> [(binding.cohort, binding.version) for binding in analysis.record.manifests]
    [('sample-questions', 1), ('sample-judgments', 2)]
    """
    files = find_run(run, study)
    digest, seal = intact_seal(files, "not reanalysed")
    record, rows = rescore(files, corrected_as_of, judgments)
    home, name = files.study, seal.name
    inputs = [
        record_input(Seal, digest, "the run's seal"),
        *seal.inputs,
        *(item for binding in record.manifests for item in sealed_inputs(files.store, binding)),
    ]
    with files.store.lock():
        for earlier in reversed(analyses_of(files)):
            if earlier.record.manifests == record.manifests:
                return earlier
            if is_now(corrected_as_of) and _findings(earlier.record) == _findings(record) and _intact(earlier):
                return earlier
        with staged(home) as staging:
            staging.write(RECORD_FILE, record.to_bytes())
            staging.write_lines("measures.jsonl", rows)
            parent = home.root / FOLDER / name
            folder = staging.seal(parent, kind="analysis", name=name, started_at=record.cutoff, inputs=inputs)
    return Reanalysis(folder, home)


class CorrectionState(NamedTuple):
    #: Whether any manifest of the run has a later version that a reanalysis would bind.
    corrected: bool
    #: The newest reanalysis that binds exactly the versions of now.
    reanalysis: Reanalysis | None


def correction_state(run: RunFiles) -> CorrectionState:
    current = _versions(bindings_now(run))
    found = (again for again in reversed(analyses_of(run)) if _versions(again.record.manifests) == current)
    return CorrectionState(current != _versions(run.record.manifests), next(found, None))


def _versions(bindings: Sequence[Binding]) -> list[str]:
    return [binding.digest for binding in bindings]


def _findings(record: ReanalysisRecord) -> tuple[object, ...]:
    """What a reanalysis says, whatever its cutoff."""
    return _versions(record.manifests), record.results_digest, record.labelled_by, record.extent, record.notices


def _intact(again: Reanalysis) -> bool:
    return verify_folder(again.files).ok
