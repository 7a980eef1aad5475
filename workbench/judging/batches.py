"""Closing what a pool has decided as a version of the judgments' manifest."""

from collections import defaultdict
from typing import NamedTuple

from workbench.judging import appending
from workbench.judging.assessing import Judging
from workbench.judging.labels import Labels, Pair, outcome
from workbench.store.digests import short
from workbench.store.pools import Batch, Label
from workbench.store.views import Binding


class Pending(NamedTuple):
    #: Pairs decided since the last batch, or decided otherwise, with the labels that decide them.
    new: dict[Pair, Labels]
    #: Pairs that a batch closed, and that have since been undone or disputed. The manifest keeps their grades.
    reopened: list[Pair]


def batches_of(judging: Judging) -> dict[str, Batch]:
    """By digest, oldest first."""
    own = [item for item in judging.store.records(Batch).items() if item[1].pool == judging.digest]
    return dict(sorted(own, key=lambda item: len(item[1].parents)))


def pending(judging: Judging) -> Pending:
    """What a batch closed is not offered again, so closing once more never reverts a correction made since."""
    closed: dict[Pair, Labels] = {}
    for batch in batches_of(judging).values():
        grouped: defaultdict[Pair, dict[str, Label]] = defaultdict(dict)
        for digest in batch.labels:
            label = judging.store.record(Label, digest)
            grouped[label.question_id, label.unit_id][digest] = label
        closed |= grouped
    decided: dict[Pair, Labels] = {
        pair: {digest: judging.labels(pair)[digest] for digest in found.labels}
        for pair, found in judging.outcomes().items()
        if found.grade is not None
    }
    new = {
        pair: labels for pair, labels in decided.items() if _judgment(pair, labels) != _judgment(pair, closed.get(pair))
    }
    return Pending(new, [pair for pair in closed if pair not in decided])


def close_batch(judging: Judging, new: dict[Pair, Labels], questions: Binding, bound: Binding | None) -> Binding:
    """Appends the new pairs to the lineage of `bound`, or starts one for the questions. Hold the store's lock."""
    labels = {digest: label for deciding in new.values() for digest, label in deciding.items()}
    binding = appending.append_labels(
        judging.store,
        filter(None, (_judgment(pair, deciding) for pair, deciding in new.items())),
        questions=questions,
        judgments=bound,
        snapshot=judging.snapshot,
        by=", ".join(sorted({label.assessor for label in labels.values()})),
        note=f"Judged blind in the pool {short(judging.digest)}.",
    )
    parents = sorted(batches_of(judging))
    judging.store.append(Batch(pool=judging.digest, labels=sorted(labels), manifest=binding.digest, parents=parents))
    return binding


def _judgment(pair: Pair, deciding: Labels | None) -> appending.Label | None:
    """It is model-labelled unless a person gave that grade."""
    found = outcome(deciding or {})
    if not deciding or found.grade is None:
        return None
    by_person = any(label.assessor_kind == "person" for label in deciding.values())
    return appending.Label(*pair, found.grade, found.role, "people" if by_person else "model")
