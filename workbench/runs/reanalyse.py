"""A new, sealed analysis of a run's rankings. The run stays byte for byte."""

from datetime import datetime

from workbench.lineage.ledger import sealed_inputs
from workbench.runs.analyses import FOLDER, RECORD_FILE, Reanalysis, analyses_of
from workbench.runs.rescoring import rescore
from workbench.runs.sealing import staged
from workbench.runs.verify import intact_seal
from workbench.store.runs import RunLike, find_run
from workbench.store.seals import Seal, record_input
from workbench.store.study import StudyLike


def reanalyse(
    run: RunLike, *, corrected_as_of: datetime | str, judgments: str | None = None, study: StudyLike = None
) -> Reanalysis:
    """Scores a run under its manifests as corrected at a cutoff, within the regimes that it bound.

    The same run and cutoff give the same analysis again. `judgments` names a lineage for a run that had none, and is
    needed only where several could serve.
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
        for earlier in analyses_of(files):
            if earlier.record.manifests == record.manifests:
                return earlier
        with staged(home) as staging:
            staging.write(RECORD_FILE, record.to_bytes())
            staging.write_lines("measures.jsonl", rows)
            parent = home.root / FOLDER / name
            folder = staging.seal(parent, kind="analysis", name=name, started_at=record.cutoff, inputs=inputs)
    return Reanalysis(folder, home)
