"""Positive judgments that no arm can earn. They lower every mean, and look like poor retrieval."""

from collections.abc import Iterator, Sequence

from workbench.ranking.collection import SIGNPOST_ROLES
from workbench.store.questions import Judgment
from workbench.store.snapshot import Snapshot

#: From this share of the positive judgments, they are named beside the means.
MANY = 0.1


def judgment_warnings(judgments: Sequence[Judgment], snapshot: Snapshot) -> Iterator[str]:
    """A sentence on those that name no unit, and one on those that lie on headings, where together they are many."""
    positive, positions = [judgment for judgment in judgments if judgment.grade > 0], snapshot.positions
    absent = [judgment for judgment in positive if judgment.unit_id not in positions]
    on_headings = [one for one in positive if one.unit_id in positions and _is_signpost(snapshot, one.unit_id)]
    if len(absent) + len(on_headings) < MANY * len(positive):
        return
    kinds = {
        "are unusable: they name nothing in this corpus or are stale, so every arm misses them": absent,
        "lie on headings, contents lists or reserved numbers, which no built-in arm returns as units": on_headings,
    }
    for what, found in kinds.items():
        if found:
            yield (
                f"{len(found):,} of {len(positive):,} positive judgments {what}. They lower the means. "
                f'The first: question "{found[0].question_id}", {found[0].unit_id}.'
            )


def _is_signpost(snapshot: Snapshot, unit_id: str) -> bool:
    position = snapshot.positions[unit_id]
    ready_cut = snapshot.documents[snapshot.unit_documents[position]].ready_cut
    return not ready_cut and snapshot.column("role")[position] in SIGNPOST_ROLES
