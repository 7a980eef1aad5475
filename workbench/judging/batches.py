"""Closing what a pool has decided as a version of the judgments' manifest, and merging what two clones closed."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from workbench.display import plural
from workbench.errors import InputError
from workbench.evaluation.judgments import LabelEntry, Places
from workbench.judging import appending
from workbench.judging.assessing import Judging
from workbench.judging.labels import Labels, Pair, outcome, quotations
from workbench.judging.related import destination, destination_lineage, why_ended
from workbench.lineage.appending import changes_of
from workbench.lineage.graph import Lineage
from workbench.lineage.ledger import Ledger
from workbench.lineage.merging import Conflict, merge
from workbench.store.carries import Carry
from workbench.store.digests import short
from workbench.store.pools import Batch, Label
from workbench.store.protocols import FrozenProtocol
from workbench.store.store import Store
from workbench.store.views import Binding

#: The reasons of a change that came of merging, and is nobody's opinion of the entry.
_OF_MERGING = {"merge", "disputed"}
#: Conflicts that a message lists.
_LISTED = 10
#: For each pair, by the digest of each batch that closed it, the judgment that it was closed with.
Closed = Mapping[Pair, Mapping[str, appending.Label | None]]


class Pending(NamedTuple):
    """What `pool close` would do now."""

    #: Pairs decided since the last batch, or decided otherwise, with the labels that decide them.
    new: dict[Pair, Labels]
    #: Pairs that a batch closed, and that have since been undone or disputed.
    reopened: list[Pair]
    #: The sides of the judgments' fork, which closing merges; 0 without a fork.
    sides: int
    #: Pairs on which those sides conflict, and whose labels do not decide them yet.
    disputed: list[Pair]
    #: Conflicts with a correction from outside the pools, in words. The sides are not merged while there is one.
    against_corrections: dict[Pair, str]


def batches_of(judging: Judging) -> dict[str, Batch]:
    """This pool's own, by digest."""
    return {digest: batch for digest, batch in judging.store.records(Batch).items() if batch.pool == judging.digest}


def pending(judging: Judging) -> Pending:
    """What a batch closed is not offered again, so closing once more never reverts a correction made since."""
    store, batches = judging.store, _related_batches(judging)
    ledger = Ledger(store)
    ledger.require_complete(destination(store, judging.pool)[0])
    lineage, closed = destination_lineage(ledger, judging.pool), _closed(store, batches)
    here = [pair for pair, by in closed.items() if any(batches[digest].pool == judging.digest for digest in by)]
    done = set(here) - (_lost_in_merging(judging, lineage) if lineage else set())
    decided = {pair: _deciding(judging, pair) for pair, found in judging.outcomes().items() if found.grade is not None}
    new = {
        pair: labels
        for pair, labels in decided.items()
        if pair not in done or _last_closed(closed[pair], batches) != {_judgment(pair, labels)}
    }
    sides = len(lineage.heads()) if lineage else 0
    if lineage is None or sides == 1:
        return Pending(new, [pair for pair in here if pair not in decided], 0, [], {})
    disputed, against_corrections = [], {}
    batched = {digest for batch in batches.values() for digest in batch.labels}
    # A quotation and its unit are different entries, so the manifests alone show no conflict between them.
    for pair in [pair for pair, by in closed.items() if _quotes(by) and len(_last_closed(by, batches)) > 1]:
        if labels := _deciding(judging, pair):
            new[pair] = labels
        else:
            disputed.append(pair)
    for pair, conflict, by_pools in _conflicts(judging, lineage, closed):
        labels = _deciding(judging, pair)
        if not by_pools and not any(label.settles and digest not in batched for digest, label in labels.items()):
            against_corrections[pair] = conflict.describe(LabelEntry._fields)
            new.pop(pair, None)
        elif labels:
            new[pair] = labels
        elif pair not in disputed:
            disputed.append(pair)
    return Pending(new, [pair for pair in here if pair not in decided], sides, disputed, against_corrections)


def differences(judging: Judging, waiting: Pending) -> dict[Pair, str]:
    """The pool's pairs that wait to be settled. One that conflicts with a correction comes with the fork's sides."""
    against = waiting.against_corrections
    return dict.fromkeys(judging.differences(), "") | {
        pair: against[pair] for pair in judging.pairs if pair in against and judging.labels(pair)
    }


def corrected_since(judging: Judging, waiting: Pending) -> list[Pair]:
    """The closed pairs whose judgment a later correction has regraded or removed. The correction stands."""
    lineage = destination_lineage(Ledger(judging.store), judging.pool)
    grades = {pair: found.grade for pair, found in judging.outcomes().items() if found.grade is not None}
    closed = [pair for pair in grades if pair not in waiting.new and pair not in waiting.against_corrections]
    if lineage is None or not closed:
        return []
    places = Places(judging.snapshot)
    entries = map(LabelEntry._make, merge(judging.store, lineage).entries.states.values())
    held = {(appending.pair_of(entry, places), int(entry.outcome)) for entry in entries}
    return [pair for pair in closed if (pair, grades[pair]) not in held]


def close_batch(judging: Judging, waiting: Pending) -> Binding:
    """Appends the new pairs to the judgments' lineage, merging its fork, or starts one. Hold the store's lock."""
    store = judging.store
    frozen = store.record(FrozenProtocol, judging.pool.protocol)
    if ended := why_ended(store, judging.pool):
        raise InputError(ended)
    if waiting.against_corrections:
        raise InputError(_cannot_merge(destination(store, judging.pool)[0], waiting.against_corrections))
    labels = {digest: label for deciding in waiting.new.values() for digest, label in deciding.items()}
    # Not whoever happens to merge, so that two clones that merge the same sides make the same version.
    names = {label.assessor for label in labels.values()} or {assessor.name for assessor in judging.assessors}
    batches = _related_batches(judging)
    quoted = {pair: by for pair, by in _closed(store, batches).items() if _quotes(by)}
    binding = appending.append_labels(
        store,
        filter(None, (_judgment(pair, deciding) for pair, deciding in waiting.new.items())),
        questions=frozen.questions.binding,
        judgments=frozen.judgments.binding if frozen.judgments else None,
        snapshot=judging.snapshot,
        by=", ".join(sorted(names)) or "pool close",
        note=f"Judged blind in the pool {short(judging.digest)}.",
        earlier=[label for by in quoted.values() for label in by.values() if label],
        disputed=quoted.keys() & waiting.disputed,
        regime=destination(store, judging.pool)[1] if store.records(Carry) else None,
    )
    parents = sorted(batches)
    store.append(Batch(pool=judging.digest, labels=sorted(labels), manifest=binding.digest, parents=parents))
    return binding


def _related_batches(judging: Judging) -> dict[str, Batch]:
    return {digest: batch for digest, batch in judging.store.records(Batch).items() if batch.pool in judging.related}


def _closed(store: Store, batches: Mapping[str, Batch]) -> Closed:
    closed: defaultdict[Pair, dict[str, appending.Label | None]] = defaultdict(dict)
    for batch_digest, batch in batches.items():
        grouped: defaultdict[Pair, dict[str, Label]] = defaultdict(dict)
        for digest in batch.labels:
            label = store.record(Label, digest)
            grouped[label.question_id, label.unit_id][digest] = label
        for pair, labels in grouped.items():
            closed[pair][batch_digest] = _judgment(pair, labels)
    return dict(closed)


def _last_closed(by: Mapping[str, appending.Label | None], batches: Mapping[str, Batch]) -> set[appending.Label | None]:
    """The pair's judgments in its latest batches. There are several if two clones closed it independently."""
    earlier = {parent for digest in by for parent in batches[digest].parents}
    return {judgment for digest, judgment in by.items() if digest not in earlier}


def _quotes(by: Mapping[str, appending.Label | None]) -> bool:
    """Whether any batch closed the pair with a quotation."""
    return any(label and label.quoted for label in by.values())


def _lost_in_merging(judging: Judging, lineage: Lineage) -> set[Pair]:
    """Pairs whose judgment a resolving version left out, though nobody withdrew it."""
    if all(len(version.manifest.supersedes) < 2 for version in lineage.versions.values()):
        return set()
    lost: dict[str, Pair] = {}
    withdrawn, places = set(), Places(judging.snapshot)
    for version in lineage.versions.values():
        for change in changes_of(judging.store, version):
            if change.before is None or change.after is not None:
                lost.pop(change.occurrence_id, None)
            elif change.reason in _OF_MERGING:
                lost[change.occurrence_id] = appending.pair_of(LabelEntry._make(change.before), places)
            else:
                withdrawn.add(change.occurrence_id)
    return {pair for key, pair in lost.items() if key not in withdrawn}


def _conflicts(judging: Judging, lineage: Lineage, closed: Closed) -> Iterator[tuple[Pair, Conflict, bool]]:
    """Each conflict of the fork with its pair, and whether the pools' labels account for every side of it."""
    places, conflicts = Places(judging.snapshot), merge(judging.store, lineage).conflicts
    versions = {version.digest: version for conflict in conflicts.values() for version, _ in conflict.sides}
    merged = {
        digest: {change.occurrence_id for change in changes_of(judging.store, version) if change.reason in _OF_MERGING}
        for digest, version in versions.items()
    }
    for key, conflict in conflicts.items():
        pair = appending.pair_in(conflict, places)
        given = {(str(one.grade), one.role, one.labelled_by) for one in closed.get(pair, {}).values() if one}
        entries = [
            LabelEntry._make(state) if state else None
            for version, state in conflict.sides
            if key not in merged[version.digest]
        ]
        by_pools = all(
            (one.outcome, one.role, one.labelled_by) in given if one else _quotes(closed.get(pair, {}))
            for one in entries
        )
        yield pair, conflict, bool(given) and by_pools


def _cannot_merge(cohort: str, conflicts: Mapping[Pair, str]) -> str:
    first = "".join(f"  {pair[0]} {pair[1]}: {sides}\n" for pair, sides in list(conflicts.items())[:_LISTED])
    return (
        f'"{cohort}" has a fork. On {plural(len(conflicts), "pair")}, a correction from outside the pools conflicts '
        f"with another side, so nothing was closed.\n{first}Decide each with `workbench pool settle` if it has a label "
        f"in this pool, and close again; or use `workbench manifest view {shlex.quote(cohort)} --merged -o FILE`."
    )


def _deciding(judging: Judging, pair: Pair) -> Labels:
    """The labels that give the pair its grade; none while it has no grade."""
    labels = judging.labels(pair)
    return {digest: labels[digest] for digest in outcome(labels).labels}


def _judgment(pair: Pair, deciding: Labels) -> appending.Label | None:
    """The judgment that these labels give, if any. It counts as model-labelled unless a person gave one of them."""
    found = outcome(deciding)
    if found.grade is None:
        return None
    by_person = any(label.assessor_kind == "person" for label in deciding.values())
    return appending.Label(*pair, found.grade, found.role, "people" if by_person else "model", quotations(deciding))
