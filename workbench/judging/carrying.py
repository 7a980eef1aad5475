"""`workbench carry`: laying a frozen version's judgments on the sources as they are now."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from workbench.cards.writing import write_rows
from workbench.cores import collector_paused
from workbench.corpus.catalogue import read_catalogue
from workbench.display import Block, Passage, Result, Rows, Table, plural
from workbench.errors import InputError, at
from workbench.evaluation.judgments import LabelEntry, strength
from workbench.judging.assessing import Judging
from workbench.judging.batches import pending
from workbench.judging.changed import changed_labels
from workbench.judging.labels import Pair
from workbench.judging.related import destination, judgments_of, why_ended
from workbench.lineage.appending import close, replace
from workbench.lineage.entries import Entries
from workbench.lineage.ledger import Ledger
from workbench.lineage.listings import Listing
from workbench.lineage.reasons import BY_KIND, Grounds, Stated, default_author
from workbench.protocol.derive import dated_editions, derive_snapshot
from workbench.protocol.drift import same_units
from workbench.protocol.following import Followed, Follower, count_states
from workbench.protocol.lookup import ProtocolLike, find_draft, only_head
from workbench.protocol.standing_labels import Standing, standing_labels, unclosed_labels
from workbench.store.carries import CARRIED, CarriedLabel, Carry, statement_of
from workbench.store.digests import digest_value, short
from workbench.store.pools import Pool
from workbench.store.protocols import FrozenProtocol, describe, versions_of
from workbench.store.store import PendingStore, Store
from workbench.store.study import StudyLike
from workbench.store.views import Binding

_REASONS = {"same": "carried", "changed": "text-changed", "gone": "text-gone"}


@dataclass(frozen=True, repr=False)
class Carried(Result):
    labels: list[CarriedLabel]
    #: The version of the manifest that holds the carried labels. `None` where none was needed or wanted.
    version: Binding | None
    notices: list[str]

    @property
    def unanswered(self) -> list[str]:
        """The questions that had a positive label, and keep none."""
        positive = [label for label in self.labels if label.grade > 0]
        kept = {label.question_id for label in positive if label.state == "same"}
        return list(dict.fromkeys(label.question_id for label in positive if label.question_id not in kept))

    def to_json(self) -> dict[str, Any]:
        named = {"lineage_id", "cohort", "regime", "version", "digest"}
        return {
            "labels": self._main_rows(),
            "counts": dict.fromkeys(_REASONS, 0) | Counter(label.state for label in self.labels),
            "unanswered": self.unanswered,
            "manifest": self.version and self.version.model_dump(include=named),
            "notices": self.notices,
        }

    def _main_rows(self) -> Rows:
        """A label whose words now lie in several units has a row for each."""
        return [
            {"question_id": label.question_id, "old_unit_id": label.old_unit_id, "state": label.state}
            | {"unit_id": unit_id, "grade": label.grade}
            for label in self.labels
            for unit_id in label.unit_ids or (None,)
        ]

    def blocks(self) -> Iterator[Block]:
        yield count_states(self.labels)
        yield Table("Not carried", [row for row in self._main_rows() if row["state"] != "same"])
        if self.unanswered:
            yield f"{plural(len(self.unanswered), 'question')} lost the last answer: {', '.join(self.unanswered)}."
        yield from map(Passage, self.notices)


@collector_paused()
def carry(
    protocol: ProtocolLike = None, output: Path | str | None = None, *, dry_run: bool = False, study: StudyLike = None
) -> Carried:
    """Follows each judgment of the last frozen version, pooled ones too, to the units that hold its words now.

    The carried labels become a new version of the manifest, under a new regime, and the next `freeze` pins it.

    Args:
        protocol: The protocol's file or name. By default the study's only one.
        output: A new table to write the carried labels to as well.
        dry_run: Report what would be carried, and leave the study as it is.
        study: The study's folder. By default the one that holds the current folder.

    >>> source = Path("data/sample/sources/ism-chapter-12.txt")
    >>> _ = source.write_text(source.read_text().replace("12061 ", "12061 From 2032: "))
    >>> {(label.old_unit_id, label.state) for label in workbench.carry().labels if label.state != "same"}
    {('ism-chapter-12:12061', 'changed')}
    """
    home, draft = find_draft(protocol, study)
    store = home.store
    if not (versions := versions_of(store, draft.name)):
        raise InputError(f"{at(draft.file.path)} is not frozen, so it has no judgments to carry.")
    if output is not None and Path(output).exists():
        raise InputError(f"{at(Path(output))}: name a file that does not exist yet. No file is ever replaced.")
    digest = only_head(versions)
    frozen, snapshot = versions[digest], derive_snapshot(PendingStore(store), draft)
    editions = dated_editions(draft, snapshot, read_catalogue(draft.path("corpus.catalogue")))
    with store.lock():
        standing = standing_labels(store, frozen)
        unclosed = unclosed_labels(store, frozen, list(standing.labels) if standing else [])
        waiting = {(label.question_id, label.unit_id) for label in unclosed} | _ready_to_close(store, frozen)
        notices = [_close_first(len(waiting))] if waiting else []
        if standing is None or (waiting and not dry_run):
            raise InputError(notices[0] if notices else f"{describe(digest, frozen)} has no judgments to carry.")
        follower = Follower(store, snapshot, frozen.extent, editions)
        followed, unplaced = follower.follow(standing.labels, frozen.corpus.snapshot)
        entries = _merged([*(entry for label in followed for entry in label.new), *unplaced])
        labels, version = [label.outcome for label in followed], None
        if unplaced:
            notices.append(f"Left as they are: {plural(len(unplaced), 'label')} that lay on no text.")
        if output is not None:
            _write(Path(output), entries)
            notices.append(f"Wrote the carried labels to {output}. To edit them, name that file in the protocol.")
        texts = {standing.snapshot, *(label.old_snapshot for label in labels)}
        needless = texts == {snapshot.digest} and all(label.old == label.new for label in followed)
        if not needless:
            notices += _never_judged(store, frozen, labels)
        if needless:
            notices.append("The labels were given for this very text, so the study is as it was.")
        elif dry_run:
            notices.append("The study is as it was. Without --dry-run, the carried labels become a new version.")
        else:
            version = _append(store, digest, standing, snapshot.digest, followed, entries)
            anew = frozen.corpus.snapshot != snapshot.digest and same_units(draft, frozen)
            notices += _next_steps(version, labels, f"{draft.argument}{' --refresh' * anew}")
    return Carried(labels, version, notices)


def _ready_to_close(store: Store, frozen: FrozenProtocol) -> set[Pair]:
    """The pairs that closing would add or regrade. After a carry, their pools could no longer be closed."""
    judgments = judgments_of(store, frozen)
    return {
        pair
        for digest, pool in store.records(Pool).items()
        if destination(store, pool) == judgments and not why_ended(store, pool)
        for pair in pending(Judging(store, digest)).new
    }


def _close_first(pairs: int) -> str:
    return (
        f"{plural(pairs, 'graded pair')} that a pool has not closed would be left behind. Settle any that differ, run "
        "`workbench pool close`, and carry again."
    )


def _never_judged(store: Store, frozen: FrozenProtocol, labels: Sequence[CarriedLabel]) -> Iterator[str]:
    judged = {(label.question_id, label.old_unit_id) for label in labels}
    if left := [pair for pair in changed_labels(store, frozen) if pair not in judged]:
        yield (
            f"Left behind: {plural(len(left), 'label')} that the last carry found changed, and that nobody has judged "
            f'again. The first is {left[0][1]} for question "{left[0][0]}". `pool draw --changed` on the new text '
            "will not offer these."
        )


def _next_steps(version: Binding, labels: Sequence[CarriedLabel], arguments: str) -> Iterator[str]:
    yield f"{version} holds the carried labels. Earlier runs keep their own."
    yield f'Next: workbench freeze {arguments} --reason "…"'
    if any(label.state == "changed" for label in labels):
        yield "After a run, `workbench pool draw --changed` pools the changed ones, each with both texts."


def _merged(labels: Sequence[LabelEntry]) -> Entries:
    """Where units were joined, the highest grade counts, as it does between spans in one unit."""
    kept = {label.occurrence_id: label for label in sorted(labels, key=strength)}
    return Entries(LabelEntry._fields, {label.occurrence_id: tuple(kept[label.occurrence_id]) for label in labels})


def _append(
    store: Store, protocol: str, old: Standing, snapshot: str, followed: Sequence[Followed], entries: Entries
) -> Binding:
    """Carrying the same labels to the same text again gives the same version."""
    ledger, lineage, before = Ledger(store), old.lineage, old.version
    frozen = store.record(FrozenProtocol, protocol)
    regime = before.regime.partition(CARRIED)[0] + CARRIED + short(digest_value([old.version.digest, snapshot]))
    labels = [label.outcome for label in followed]
    source = lineage.versions[before.digest]
    note = f"Carried from {source} of {describe(protocol, frozen)} to the snapshot {short(snapshot)}. "
    listing, head = Listing("The carried labels", "judgments", entries, from_pool=True), lineage.head()
    if done := ledger.of_cohort(before.cohort, regime):
        version = next(each for each in done[0].versions.values() if each.manifest.regime == regime)
        if Entries.load(store, version.manifest.entries).states.keys() != entries.states.keys():
            raise InputError(
                "The labels were already carried to this text, when other editions were in force for the questions. "
                "Freeze the protocol, and then carry again."
            )
    elif head.digest == old.version.digest:
        grounds = Grounds(
            dict.fromkeys(BY_KIND, "carried"),
            default_author(),
            note + count_states(labels),
            dict(_reasons(labels, entries)),
        )
        version = replace(ledger, lineage, listing, [head], grounds, regime=regime)
    else:
        # The lineage has gone on to a regime that another text may be using, and a new version would end that.
        version = close(ledger, listing, before.cohort, regime)
    if not any(each.manifest == version.digest for each in store.records(Carry).values()):
        record = Carry(
            protocol=protocol,
            old_manifest=old.version.digest,
            old_regime=before.regime,
            statement=statement_of(frozen),
            snapshot=snapshot,
            cohort=before.cohort,
            lineage_id=version.manifest.lineage_id,
            regime=regime,
            manifest=version.digest,
            labels=store.put_json(list(map(tuple, labels)), "carried labels"),
        )
        store.append(record)
    return version.bind("as-recorded", version.recorded_at)


def _reasons(labels: Iterable[CarriedLabel], entries: Entries) -> Iterator[tuple[str, Stated]]:
    """An id that another label has taken over is a carried one."""
    for label in labels:
        for key in label.old_occurrences:
            if key not in entries.states:
                yield key, Stated(_REASONS[label.state], "", "")


def _write(path: Path, entries: Entries) -> None:
    if not entries:
        raise InputError("No label can be carried, so nothing was written. --dry-run lists what became of each.")
    write_rows(
        path, [dict(zip(("grade", *entries.columns[1:]), state, strict=True)) for state in entries.states.values()]
    )
