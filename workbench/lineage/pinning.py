"""Choosing the version that a protocol pins, and appending one only where its file says something new."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from workbench.errors import InputError
from workbench.lineage.appending import changes_of, close, replace
from workbench.lineage.entries import Change, Entries, delta, list_changes, summarise
from workbench.lineage.graph import Lineage
from workbench.lineage.identity import kept_occurrences, resembles, same_name
from workbench.lineage.ledger import Ledger
from workbench.lineage.listings import Listing
from workbench.lineage.manifest import Version
from workbench.lineage.overlap import overlaps
from workbench.lineage.reasons import AUTHOR_VARIABLE, Grounds
from workbench.lineage.references import pool_cohort
from workbench.store.carries import carries_to
from workbench.store.digests import bulk_json, digest_bytes, short
from workbench.store.protocols import FrozenProtocol
from workbench.store.store import Store
from workbench.store.views import Binding

#: The regime of a protocol that names none.
DEFAULT_REGIME = "initial"
_SUFFIX = "@"


class Pin(NamedTuple):
    binding: Binding
    #: What the user must be told: what was appended, or that a correction exists which this pin lacks.
    notices: list[str]


def default_cohort(ledger: Ledger, listing: Listing, previous: Binding | None) -> str:
    """The cohort's name where the protocol states none: the file's name, with two exceptions.

    A renamed copy of the file that was last pinned stays in its cohort. Unrelated content under a name that is taken
    gets a suffix. So a correction is not filed as a new cohort, nor a new cohort as a correction.
    """
    if previous:
        old = Entries.load(ledger.store, previous.entries)
        if _belongs(old, listing, known=_named_after(previous.cohort, listing)):
            return previous.cohort
    namesakes = [lineage for lineage in ledger.lineages.values() if _named_after(lineage.cohort, listing)]
    # One that merely shares an occurrence is named too, so that `pin` refuses what could be either.
    found = _holding(ledger, namesakes, listing, known=False) or _holding(ledger, namesakes, listing, known=True)
    if found:
        return found.cohort
    own = short(digest_bytes(bulk_json(listing.entries.states)))[:6]
    return f"{listing.source}{_SUFFIX}{own}" if namesakes else listing.source


def lineage_for(ledger: Ledger, cohort: str, regime: str | None, previous: Binding | None) -> Lineage | None:
    """The lineage that has had the regime, else the one that the protocol pinned, else the cohort's newest."""
    lineages = ledger.of_cohort(cohort)
    with_regime = [lineage for lineage in lineages if regime in lineage.regimes]
    pinned = [lineage for lineage in lineages if previous and lineage.lineage_id == previous.lineage_id]
    return next(iter([*with_regime, *pinned, *reversed(lineages)]), None)


def pooled_regime(store: Store, frozen: FrozenProtocol) -> str:
    """For a protocol without judgments: the regime under which its pools' labels lie on its text."""
    carries = carries_to(store, frozen, pool_cohort(frozen.questions.binding))
    return next((carry.regime for carry in carries), DEFAULT_REGIME)


def pin(
    ledger: Ledger, listing: Listing, *, cohort: str, regime: str | None, reason: str, previous: Binding | None
) -> Pin:
    """`previous` is what the protocol's last version pinned; `reason` is the free text given to `freeze`."""
    lineage = lineage_for(ledger, cohort, regime, previous)
    if lineage is None:
        first = close(ledger, listing, cohort, regime or DEFAULT_REGIME)
        return Pin(bind(ledger, first, previous), list(_started(ledger, listing, first, previous)))
    head = lineage.head()
    pinned = lineage.versions.get(previous.digest) if previous else None
    regime = regime or (pinned or lineage.first).manifest.regime
    same = _same_version(ledger.store, lineage, listing, regime, pinned)
    if same is not None:
        return pin_version(ledger, lineage, same, previous)
    old = Entries.load(ledger.store, head.manifest.entries)
    if lineage.kind != listing.kind or not _belongs(old, listing, known=pinned is not None):
        raise InputError(
            f'{listing.source}: this study already has a cohort "{cohort}" with other entries, so this file is not a '
            f'correction of it. Give it a name of its own: set `cohort = "..."` under [{listing.kind}].'
        )
    changes = delta(old, listing.entries)
    undone = list(_undone(ledger.store, lineage, changes, pinned))
    if undone and pinned is not head:
        raise InputError(
            f'{listing.source} is a stale copy: "{cohort}" has been corrected up to {head}, and the file would undo '
            f"that.\n{list_changes(undone, old.columns)}\nTake the corrections into the file (`workbench manifest diff "
            f"{lineage.lineage_id}` lists them), or undo them on purpose with `workbench manifest replace`."
        )
    if regime != head.manifest.regime and reason.strip():
        grounds = Grounds.from_code("new-regime", None, reason.strip(), listing.stated)
    else:
        grounds = Grounds.from_text(reason, listing.stated)
    version = replace(ledger, lineage, listing, [head], grounds, regime=regime)
    notices = list(_appended(head, version, changes_of(ledger.store, version), undone, old.columns))
    return Pin(bind(ledger, version, previous), notices)


def pin_version(ledger: Ledger, lineage: Lineage, version: Version, previous: Binding | None) -> Pin:
    """Pins a version that exists, and says so if it has been superseded."""
    head = lineage.head()
    notice = (
        f'This protocol pins "{lineage.cohort}" {version}, which has been superseded: the lineage ends at {head}, '
        f"and that correction stands. `workbench manifest diff {lineage.lineage_id}` shows it. To undo it, use "
        f"`workbench manifest replace {lineage.lineage_id} FILE --supersedes {head.manifest.version}`."
    )
    return Pin(bind(ledger, version, previous), [] if version is head else [notice])


def bind(ledger: Ledger, version: Version, previous: Binding | None) -> Binding:
    # Put again, so that a freeze lists it among the protocol's objects.
    entries = ledger.store.get(version.manifest.entries, "a manifest's entries")
    ledger.store.put(entries, f'entries of "{version.manifest.cohort}"')
    if previous and previous.digest == version.digest:
        return previous
    return version.bind("as-recorded", max(ledger.present, version.recorded_at))


def _named_after(cohort: str, listing: Listing) -> bool:
    return any(same_name(name, listing.source) for name in (cohort, cohort.rpartition(_SUFFIX)[0]))


def _belongs(old: Entries, listing: Listing, *, known: bool) -> bool:
    """Whether the listing is a version of `old`.

    If it is `known` as the cohort's file, one shared occurrence is enough. Otherwise its name may match by accident, so
    it must resemble `old`.
    """
    if known:
        return kept_occurrences(old, listing.entries, listing.identified_by) > 0
    return resembles(old, listing.entries)


def _holding(ledger: Ledger, lineages: Iterable[Lineage], listing: Listing, *, known: bool) -> Lineage | None:
    """The first of these lineages whose first or latest version the listing belongs to."""
    for lineage in lineages:
        ends = {version.manifest.entries for version in (lineage.first, *lineage.heads())}
        olds = (Entries.load(ledger.store, digest) for digest in ends)
        if lineage.kind == listing.kind and any(_belongs(old, listing, known=known) for old in olds):
            return lineage
    return None


def _started(ledger: Ledger, listing: Listing, first: Version, previous: Binding | None) -> Iterator[str]:
    """Notices that a new cohort was started, where the user may have meant to correct an old one."""
    cohort = first.manifest.cohort
    if previous or cohort.startswith(listing.source + _SUFFIX):
        yield f'{listing.source} starts the new cohort "{cohort}", and corrects no earlier run. `cohort` names it.'
    yield from overlaps(ledger.store, [*ledger.lineages.values(), Lineage([first])], first.manifest.lineage_id)


def _same_version(
    store: Store, lineage: Lineage, listing: Listing, regime: str, pinned: Version | None
) -> Version | None:
    """The newest version of the regime with exactly these entries; or the pinned one, if it has them."""
    outcomes = listing.entries.outcomes()
    for version in [*filter(None, [pinned]), *reversed(lineage.versions.values())]:
        manifest = version.manifest
        alike = (manifest.kind, manifest.regime, manifest.outcomes) == (listing.kind, regime, outcomes)
        if alike and Entries.load(store, manifest.entries) == listing.entries:
            return version
    return None


def _undone(store: Store, lineage: Lineage, changes: Sequence[Change], pinned: Version | None) -> Iterator[Change]:
    """The changes that put an occurrence back as it was before a correction.

    A protocol that is behind is asked only about the corrections that it has not seen.
    """
    behind = pinned is not None and pinned is not lineage.head()
    seen = lineage.history(pinned) if pinned and behind else []
    unseen = [version for version in lineage.versions.values() if version not in seen]
    former = {(change.occurrence_id, change.before) for version in unseen for change in changes_of(store, version)}
    return (change for change in changes if (change.occurrence_id, change.after) in former)


def _appended(
    head: Version, version: Version, changes: Sequence[Change], undone: Sequence[Change], columns: Sequence[str]
) -> Iterator[str]:
    old, new = head.manifest, version.manifest
    yield f'"{new.cohort}" {version} supersedes {head}: {summarise(changes)}.\n{list_changes(changes, columns)}'.strip()
    if givers := sorted({change.by for change in changes}):
        yield f"Recorded as given by {', '.join(givers)}. A `by` column or {AUTHOR_VARIABLE} sets that name."
    if undone:
        yield f"Of these, some undo an earlier correction: {summarise(undone)}.\n{list_changes(undone, columns)}"
    if new.regime != old.regime:
        yield f'It starts the regime "{new.regime}". Results under it are new evidence, and correct no earlier run.'
    elif classes := sorted(new.outcomes.keys() - old.outcomes.keys()):
        yield (
            f"It has outcomes that were not used before: {', '.join(classes)}. If the scale has changed, that needs "
            "a new `regime`."
        )
