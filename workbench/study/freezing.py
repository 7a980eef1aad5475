"""Freezing from a notebook: a preview of what it would record, and a guard against reusing an old reason."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from pydantic import JsonValue

from workbench.errors import InputError
from workbench.evaluation.measures import check_measures
from workbench.protocol.draft import Draft
from workbench.protocol.drift import changes
from workbench.protocol.freeze import Frozen, freeze
from workbench.protocol.lookup import ProtocolLike, find_draft, listed
from workbench.store.protocols import InputFile, heads_of, versions_of
from workbench.store.study import Study, StudyLike
from workbench.study.boundary_reviews import not_taken_in


class Outlook(NamedTuple):
    """A protocol's text against its last frozen version."""

    name: str
    #: By dotted key, with the defaults.
    settings: dict[str, JsonValue]
    inputs: list[InputFile]
    #: The last version's digest, number and reason.
    head: str | None = None
    version: int = 0
    reason: str = ""
    changes: Sequence[str] = ()
    #: The units whose boundary reviews that version lacks.
    reviewed: Sequence[str] = ()


def outlook(study: Study, draft: Draft) -> Outlook:
    """Raises `InputError` for a mistake that shows without reading the sources or downloading anything."""
    check_measures(draft.spec.measures, draft.file.at(["measures"]))
    check_measures([draft.spec.decision.measure], draft.file.at(["decision", "measure"]))
    _ = draft.depth
    if not (versions := versions_of(study.store, draft.name)):
        return Outlook(draft.name, draft.settings, draft.inputs_at_hand([]))
    *others, head = heads_of(versions)
    frozen = versions[head]
    return Outlook(
        draft.name,
        draft.settings,
        draft.inputs_at_hand(frozen.inputs),
        head,
        max(each.version for each in versions.values()),
        frozen.reason,
        [*(["it follows a fork"] if others else []), *changes(draft, frozen)],
        not_taken_in(study.store, frozen),
    )


def freeze_with_new_reason(
    protocol: ProtocolLike = None, *, reason: str | None = None, refresh: bool = False, study: StudyLike = None
) -> Frozen:
    """As `freeze`, but refuses a change that repeats an earlier version's reason, as a rerun notebook cell would."""
    home, draft = find_draft(protocol, study)
    versions, reason = versions_of(home.store, draft.name), (reason or "").strip()
    used = [each.version for each in versions.values() if reason and each.reason == reason]
    if used and (drift := changes(draft, versions[heads_of(versions)[-1]], fetch=True)):
        raise InputError(
            f'The reason "{reason}" is that of version {max(used)}. Since the last version:\n{listed(drift)}\n'
            "Give a reason for this change. Nothing was frozen."
        )
    frozen = freeze(draft.file.path, reason=reason, refresh=refresh, study=home)
    if reason and not used and not frozen.created:
        unused = "The reason was not recorded. Clear it, or it will be taken for that of your next change."
        return replace(frozen, notices=[*frozen.notices, unused])
    return frozen
