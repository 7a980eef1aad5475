"""A study at a glance: its protocols, runs and disputes, and what to do next."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from workbench.debates.overview import debate_status
from workbench.debates.standing import Standing, standings
from workbench.display import Block, Heading, Passage, Result, Rows, Table
from workbench.errors import CheckError, InputError, WorkbenchError
from workbench.protocol.draft import Draft
from workbench.protocol.drift import changes
from workbench.store.protocols import FrozenProtocol, heads_of, versions_of
from workbench.store.references import store_faults
from workbench.store.runs import RunFiles, runs_of
from workbench.store.study import Study, StudyLike, open_study
from workbench.study.unresolved import Unresolved, unresolved


class ProtocolState(NamedTuple):
    name: str
    #: Within the study; `None` where only the frozen versions are left.
    file: str | None
    state: Literal["draft", "frozen", "drifted", "forked", "invalid", "damaged"]
    version: int | None = None
    digest: str | None = None
    detail: str = ""
    #: Why that version was frozen.
    reason: str = ""


class RunState(NamedTuple):
    run_id: str
    protocol: str
    state: Literal["sealed", "failed", "damaged"]
    protocol_digest: str | None
    detail: str


@dataclass(frozen=True, repr=False)
class Status(Result):
    study: Study
    protocols: list[ProtocolState]
    runs: list[RunState]
    disputes: list[dict[str, object]]
    next_steps: list[str]
    #: Forks of manifests, versions that are missing, and pools with differences.
    unresolved: Sequence[Unresolved] = ()
    #: Records that are damaged, and files that a record names and the store lacks.
    damage: Sequence[str] = ()

    def to_json(self) -> dict[str, Any]:
        return {
            "study": str(self.study.root),
            "damage": list(self.damage),
            "protocols": [protocol._asdict() for protocol in self.protocols],
            "runs": [run._asdict() for run in self.runs],
            "disputes": self.disputes,
            "unresolved": [one._asdict() for one in self.unresolved],
            "next": self.next_steps,
        }

    def _main_rows(self) -> Rows:
        """The protocols."""
        return [block for block in self.blocks() if isinstance(block, Table)][1].rows

    def blocks(self) -> Iterator[Block]:
        yield Table("Damage in the store", [{"problem": fault} for fault in self.damage])
        shown = (
            "name",
            "file",
            "state",
            "version",
            "detail",
            *["reason"] * any(each.reason for each in self.protocols),
        )
        yield Table("Protocols", [{key: getattr(each, key) for key in shown} for each in self.protocols])
        shown_of_run = ("run_id", "protocol", "state", "detail")
        yield Table("Runs, newest first", [{key: getattr(run, key) for key in shown_of_run} for run in self.runs[::-1]])
        yield Table("Disputes", self.disputes)
        yield Table("To resolve", [{"name": one.name, "problem": one.problem} for one in self.unresolved])
        yield Heading("Next")
        yield Passage("\n".join(self.next_steps))


def status(study: StudyLike = None) -> Status:
    """Lists the study's protocols, runs and debates, and what to do next.

    It changes nothing. A damaged protocol or run is listed as such, and raises no error.

    Args:
        study: The study's folder. By default the one that holds the current folder.

    >>> [(protocol.name, protocol.state) for protocol in workbench.status().protocols]
    [('sample', 'frozen')]
    """
    home = open_study(study)
    protocols = [_protocol_state(home, path) for path in home.protocol_files()]
    damage = store_faults(home.store)
    names = {frozen.name for frozen in home.store.records(FrozenProtocol, damage).values()}
    protocols += [_frozen_state(home, name) for name in sorted(names - {protocol.name for protocol in protocols})]
    runs = {run: _run_state(run) for run in runs_of(home)}
    sealed = standings(home, [run for run in runs if runs[run].state == "sealed"])
    for found in sealed:
        runs[found.run] = runs[found.run]._replace(detail=found.summary)
    debates = debate_status(home)
    damage = list(dict.fromkeys([*damage, *debates.damage, *(fault for found in sealed for fault in found.damage)]))
    waiting = list(unresolved(home.store))
    steps = list(dict.fromkeys(one.next_step for one in waiting))
    steps += [_next_step(home, protocol, sealed) for protocol in protocols]
    steps += [f"workbench debates show {debate.debate_id}" for debate in debates.debates if debate.verdict is None]
    steps = steps or ["Write a protocol in protocols/."]
    return Status(home, protocols, list(runs.values()), debates.rows, steps, waiting, damage)


def _frozen_state(study: Study, name: str) -> ProtocolState:
    try:
        digest, frozen = versions_of(study.store, name).popitem()
    except CheckError as error:
        return ProtocolState(name, None, "damaged", detail=str(error))
    return ProtocolState(name, None, "frozen", frozen.version, digest, reason=frozen.reason)


def _protocol_state(study: Study, path: Path) -> ProtocolState:
    file, name = path.relative_to(study.root).as_posix(), path.stem
    try:
        draft = Draft(path)
        name = draft.name
        versions = versions_of(study.store, name)
        if not versions:
            return ProtocolState(name, file, "draft")
        *others, head = heads_of(versions)
        drift = changes(draft, versions[head])
    except InputError as error:
        return ProtocolState(name, file, "invalid", detail=str(error))
    except CheckError as error:
        return ProtocolState(name, file, "damaged", detail=str(error))
    state: Literal["forked", "drifted", "frozen"] = "forked" if others else "drifted" if drift else "frozen"
    return ProtocolState(name, file, state, versions[head].version, head, "; ".join(drift), versions[head].reason)


def _run_state(run: RunFiles) -> RunState:
    try:
        if failed := run.failure:
            return RunState(run.run_id, failed.protocol.name, "failed", failed.protocol_digest, failed.error)
        if run.seal:
            return RunState(run.run_id, run.record.protocol.name, "sealed", run.record.protocol_digest, "")
        cause = "It has no seal."
    except WorkbenchError as error:
        cause = str(error)
    return RunState(run.run_id, run.folder.parent.name, "damaged", None, cause)


def _next_step(study: Study, protocol: ProtocolState, sealed: Sequence[Standing]) -> str:
    if protocol.state == "damaged":
        return f"Restore the damaged record of {protocol.name} from a copy."
    if protocol.state == "invalid":
        return f"Mend {protocol.file}."
    name = shlex.quote(protocol.file) if protocol.file else protocol.digest
    if protocol.state != "frozen":
        return f"workbench freeze {name}" + ("" if protocol.state == "draft" else ' --reason "…"')
    own = [found for found in sealed if found.run.record.protocol_digest == protocol.digest]
    if not study.store.record(FrozenProtocol, str(protocol.digest)).questions.binding.entry_count:
        return f'workbench ask {name} "…"   # to run it, add questions: see `workbench questions generate --help`'
    if not own:
        return f"workbench run {name}"
    newest, run_id = own[-1], own[-1].run.run_id
    if newest.run.record.protocol.judgments is None and not newest.reanalyses:
        return f"workbench pool draw {run_id}"
    return f"workbench bundle {run_id} -o {run_id}.zip" if newest.reviews else f"workbench recompute {run_id}"
