"""Freezing: fixing a protocol, with its inputs and all that follows from them, before any result is seen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from workbench.cluster import mapping_on
from workbench.corpus.counterparts import Move
from workbench.display import Block, Passage, Result, Table, plural
from workbench.errors import InputError, at
from workbench.evaluation.judgments import labels_of, questions_of
from workbench.lineage.pinning import Pin
from workbench.pipeline.answers import Asker
from workbench.progress import say
from workbench.protocol.carried import pin_labels, waiting_carry
from workbench.protocol.cohorts import pin_questions
from workbench.protocol.derive import derive_retriever, derive_snapshot
from workbench.protocol.draft import Draft
from workbench.protocol.drift import changes, derived_changes, setting_changes, unread_notices, version_changes
from workbench.protocol.following import Follower
from workbench.protocol.groups import group_cells
from workbench.protocol.label_checks import require_usable
from workbench.protocol.lookup import ProtocolLike, find_draft, listed
from workbench.protocol.opened import OpenProtocol, outdated_pins
from workbench.protocol.question_files import read_leads
from workbench.protocol.unit_changes import carry_advice, check_labels, describe_moves, kept_snapshot
from workbench.ranking.kind import Freezing
from workbench.ranking.scripts import script_notices
from workbench.store.files import write_atomically
from workbench.store.protocols import (
    FrozenJudgments,
    FrozenProtocol,
    FrozenQuestions,
    current_objects,
    describe,
    heads_of,
    versions_of,
)
from workbench.store.records import now
from workbench.store.seals import uuid_of
from workbench.store.snapshot import Snapshot
from workbench.store.store import PendingStore
from workbench.store.study import Study, StudyLike

#: Inputs that hold none of the sources' words, and so stay in a bundle for a restricted corpus.
_TEXT_FREE = ("corpus.catalogue", "corpus.stopwords", "corpus.profiles", "corpus.words")


@dataclass(frozen=True, repr=False)
class Frozen(Result):
    digest: str
    protocol: FrozenProtocol
    #: False where nothing had changed, and nothing was written.
    created: bool
    changes: list[str]
    notices: list[str]
    #: The last version's unit ids that no longer name their text.
    moves: Sequence[Move] = ()

    @property
    def version(self) -> int:
        return self.protocol.version

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.protocol.name,
            "digest": self.digest,
            "version": self.version,
            "uuid": uuid_of(self.digest),
            "created": self.created,
            "reason": self.protocol.reason,
            "changes": self.changes,
            "manifests": [binding.model_dump(mode="json") for binding in self.protocol.bindings],
            "notices": self.notices,
            "units": [move._asdict() for move in self.moves],
        }

    def blocks(self) -> Iterator[Block]:
        name = f"{self.protocol.name} version {self.version}"
        yield f"Froze {name}: {self.digest}" if self.created else f"Nothing has changed since {name}: {self.digest}"
        if self.protocol.reason:
            yield f"Reason for version {self.version}: {self.protocol.reason}"
        if self.changes:
            yield Passage("\n".join(self.changes))
        rows = [
            {"arm": arm.name, "kind": arm.settings.get("plugin") or arm.kind, "builds on": arm.builds_on}
            for arm in self.protocol.arms
        ]
        yield Table(plural(len(rows), "arm"), rows)
        for bound in self.protocol.bindings:
            yield f"{bound.cohort}: version {bound.version}, {bound.entry_count:,} entries."
        yield from self.notices


def freeze(
    protocol: ProtocolLike = None,
    *,
    reason: str | None = None,
    refresh: bool = False,
    scheduler: str | None = None,
    study: StudyLike = None,
) -> Frozen:
    """Stores a protocol with all its inputs, so that later edits cannot change a run.

    Where nothing has changed it writes nothing. If it raises `InputError`, nothing was written.

    Args:
        protocol: The protocol's file or name. By default the study's only one.
        reason: Why the protocol or its inputs changed. Every version after the first needs one.
        refresh: Derive everything from the inputs again, although they have not changed. A different result makes a
            version.
        scheduler: The address of a Dask cluster for the embedding work.
        study: The study's folder. By default the one that holds the current folder.

    >>> workbench.freeze("protocols/sample.toml").version
    1
    >>> path = Path("protocols/sample.toml")
    >>> _ = path.write_text(path.read_text().replace("candidates = 16", "candidates = 8"))
    >>> workbench.freeze(path, reason="Try fewer hits").version
    2
    """
    home, draft = find_draft(protocol, study)
    if not home.protocols.is_dir() and not home.store.root.is_dir():
        say(f"The study is {home.root}, the parent of the protocol's folder. --study names another.")
    asker = Asker(home.store.cache, refresh=refresh)
    while True:
        pending = PendingStore(home.store)
        with mapping_on(scheduler) as spread:
            frozen = _prepare(pending, draft, (reason or "").strip(), refresh, Freezing((), (), asker, map=spread))
        # The commit fails only if someone else froze or corrected something meanwhile. Then try again.
        if not (frozen.created or refresh) or pending.commit(current_objects(home.store)):
            asker.finish()
            _keep_copy(home, frozen.digest, draft.name)
            return frozen


def _prepare(store: PendingStore, draft: Draft, reason: str, refresh: bool, freezing: Freezing) -> Frozen:
    versions = versions_of(store, draft.name)
    heads = heads_of(versions)
    previous = versions[heads[-1]] if heads else None
    changed = changes(draft, previous, fetch=True) if previous else []
    if len(heads) > 1:
        changed.insert(0, f"it follows a fork: {' and '.join(describe(head, versions[head]) for head in heads)}")
    if previous and not changed and waiting_carry(store, previous):
        changed.append("its judgments were carried to its text")
    if previous and not changed and not refresh:
        return Frozen(
            heads[0], previous, False, [], [*outdated_pins(store, previous), *unread_notices(draft, previous)]
        )

    draft.try_out()
    snapshot = (None if refresh else kept_snapshot(store, draft, previous)) or derive_snapshot(store, draft)
    # Pinning comes before the refusal below, since its own refusal shows which entries changed.
    pins, moves, stale = _pin(store, draft, snapshot, reason, previous, refresh)
    if previous and changed and not reason:
        raise InputError(
            f"{at(draft.file.path)} differs from {describe(heads[-1], previous)}:\n{listed(changed)}\n"
            'Say why with --reason "…", and it becomes the next version.'
        )
    version = 1 + max((each.version for each in versions.values()), default=0)
    questions, earlier = questions_of(store, pins[0].binding), previous.arms if previous else []
    freezing = replace(freezing, questions=questions, asked=questions, previous={arm.name: arm for arm in earlier})
    frozen = _assemble(store, draft, snapshot, pins, freezing, version=version, parents=heads, reason=reason)
    if previous and changed:
        changed += version_changes(previous, frozen)
    elif previous:
        changed = [*setting_changes(previous.settings, frozen.settings), *derived_changes(previous, frozen)]
        if not changed:
            return Frozen(heads[0], previous, False, [], [])
        frozen = frozen.model_copy(update={"reason": reason or "Derived anew from the same inputs."})
    digest = store.append(frozen)
    notices = [*stale, *(notice for pin in pins for notice in pin.notices), *OpenProtocol(store, digest).notices()]
    searchers = [(arm.name, str(arm.settings["analyzer"])) for arm in frozen.arms if "analyzer" in arm.settings]
    notices += script_notices(snapshot.text_bytes, searchers)
    if previous and moves:
        notices.insert(0, describe_moves(moves, Snapshot(store, previous.corpus.snapshot)))
    if previous and reason and reason == previous.reason:
        notices.insert(0, f"The reason is the same as for version {previous.version}. Was it left from that change?")
    return Frozen(digest, frozen, True, changed, notices, moves)


def _pin(
    store: PendingStore, draft: Draft, snapshot: Snapshot, reason: str, previous: FrozenProtocol | None, refresh: bool
) -> tuple[list[Pin], list[Move], list[str]]:
    """The manifest of the questions, and then that of the judgments if there are any, which must fit the units.

    Also the last version's ids that no longer name their text, and a notice if labels went stale with them.
    """
    asked, judged = draft.spec.questions, draft.spec.judgments
    path = draft.path("questions.path")
    pinned = previous.questions.binding if previous else None
    pins = [pin_questions(store, path, cohort=asked.cohort, regime=asked.regime, reason=reason, previous=pinned)]
    before = previous if previous and previous.corpus.snapshot != snapshot.digest else None
    follower = Follower(store, snapshot, previous.extent if previous else "start")
    try:
        pins += [pin_labels(store, draft, snapshot, reason, previous)] if judged else []
        stale = (
            check_labels(store, draft, before, pins[1].binding if judged else None, follower, refresh) if before else []
        )
        if judged:
            labels, questions = labels_of(store, pins[1].binding), questions_of(store, pins[0].binding)
            require_usable(labels, questions, snapshot, judged.extent, draft.path("judgments.path"))
    except InputError as error:
        if before and (advice := carry_advice(store.committed, draft, before, follower)):
            raise InputError(f"{error}\n{advice}") from error
        raise
    return pins, list(follower.units(before.corpus.snapshot).moves()) if before else [], stale


def _assemble(
    store: PendingStore, draft: Draft, snapshot: Snapshot, pins: list[Pin], freezing: Freezing, **history: Any
) -> FrozenProtocol:
    spec = draft.spec
    retriever = derive_retriever(store, draft, snapshot, freezing)
    leads = columns = groups = None
    if draft.question_columns:
        columns = store.put_json(draft.question_columns, "columns of questions", holds_source_text=True)
    if column := spec.decision.group_by:
        groups = store.put_json(group_cells(column, draft.question_columns), "groups of questions")
    if path := draft.path("questions.leads"):
        leads = store.put_json([lead._asdict() for lead in read_leads(path, snapshot)], "leads")
    _copy_inputs(store, draft)
    return FrozenProtocol(
        name=spec.name,
        **history,
        frozen_at=now(),
        hypothesis=spec.hypothesis,
        measures=spec.measures,
        depth=draft.depth,
        candidates=spec.budget.candidates,
        package_bytes=spec.budget.package_bytes,
        corpus=retriever.corpus,
        questions=FrozenQuestions(
            binding=pins[0].binding,
            exposure=spec.questions.exposure,
            written_by=spec.questions.written_by,
            method=spec.questions.method,
            leads=leads,
            columns=columns,
            groups=groups,
        ),
        judgments=FrozenJudgments(binding=pins[1].binding, labelled_by=spec.judgments.labelled_by)
        if spec.judgments
        else None,
        arms=list(retriever.arms),
        evidence=retriever.evidence.model_dump(mode="json"),
        decision=spec.decision.model_dump(mode="json"),
        sweep=spec.sweep,
        tuning=spec.tuning,
        stages=draft.stages,
        stated=draft.stated,
        settings=draft.settings,
        inputs=draft.inputs,
        objects=store.bound,
    )


def _copy_inputs(store: PendingStore, draft: Draft) -> None:
    for (key, path), stated in zip(draft.files, draft.inputs, strict=True):
        if store.put(path.read_bytes(), path.name, holds_source_text=key not in _TEXT_FREE) != stated.digest:
            raise InputError(f"{at(path)} changed while it was being frozen. Freeze again.")


def _keep_copy(study: Study, digest: str, name: str) -> None:
    copy = study.frozen_copy(name, digest)
    if not copy.exists():
        write_atomically(copy, study.store.record_path(FrozenProtocol, digest).read_bytes())
