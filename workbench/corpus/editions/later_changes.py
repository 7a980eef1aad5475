"""For each unit of an edition, the first later edition that changes it."""

from collections import defaultdict
from itertools import pairwise

from workbench.corpus.alignment import Wording, align
from workbench.store.editions import Editions, LaterChange
from workbench.store.snapshot import Snapshot


def later_changes(snapshot: Snapshot, editions: Editions) -> dict[str, LaterChange]:
    """By unit id. A unit whose words stand in every later edition has none."""
    ids, units = snapshot.unit_ids, defaultdict(list)
    for position, document in enumerate(snapshot.unit_documents.tolist()):
        units[snapshot.documents[document].document_id].append(position)
    wording, changes = Wording(snapshot), dict[str, LaterChange]()
    for own in editions.documents.values():
        for later, earlier in pairwise(reversed(own)):
            for old, match in align(wording, wording, units[earlier.document_id], units[later.document_id]).items():
                new = [ids[position] for position in match.positions]
                if match.state != "same":
                    changes[ids[old]] = LaterChange(
                        state=match.state, effective=later.effective, unit_id=next(iter(new), "")
                    )
                elif ahead := [changes[unit_id] for unit_id in new if unit_id in changes]:
                    changes[ids[old]] = min(ahead, key=lambda change: change.effective)
    return changes
