"""A study at a glance: its protocols, runs and disputes, and what to do next."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from workbench.display import Block, Heading, Passage, Result, Table
from workbench.errors import CheckError, InputError
from workbench.protocol.draft import Draft
from workbench.protocol.drift import changes
from workbench.review.overview import debate_status
from workbench.review.standing import standings
from workbench.store.protocols import FrozenProtocol, heads_of, versions_of
from workbench.store.runs import RunFiles, runs_of
from workbench.store.study import Study, StudyLike, open_study


class ProtocolState(NamedTuple):
    name: str
    #: Within the study; `None` where only the frozen versions are left.
    file: str | None
    state: Literal["draft", "frozen", "drifted", "forked", "invalid"]
    version: int | None = None
    digest: str | None = None
    detail: str = ""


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

    def to_json(self) -> dict[str, Any]:
        return {
            "study": str(self.study.root),
            "protocols": [protocol._asdict() for protocol in self.protocols],
            "runs": [run._asdict() for run in self.runs],
            "disputes": self.disputes,
            "next": self.next_steps,
        }

    def blocks(self) -> Iterator[Block]:
        shown = ("name", "file", "state", "version", "detail")
        yield Table("Protocols", [{key: getattr(each, key) for key in shown} for each in self.protocols])
        shown_of_run = ("run_id", "protocol", "state", "detail")
        yield Table("Runs, newest first", [{key: getattr(run, key) for key in shown_of_run} for run in self.runs[::-1]])
        yield Table("Disputes", self.disputes)
        yield Heading("Next")
        yield Passage("\n".join(self.next_steps))


def status(study: StudyLike = None) -> Status:
    """It changes nothing, and a broken protocol or run is a row like the others."""
    home = open_study(study)
    protocols = [_protocol_state(home, path) for path in sorted(home.protocols.glob("*.toml"))]
    without_file = {frozen.name for frozen in home.store.records(FrozenProtocol).values()} - {p.name for p in protocols}
    for name in sorted(without_file):
        digest, frozen = versions_of(home.store, name).popitem()
        protocols.append(ProtocolState(name, None, "frozen", frozen.version, digest))
    runs = _run_states(home)
    debates = debate_status(home)
    steps = [step for protocol in protocols if (step := _next_step(protocol, runs))]
    steps += [f"workbench debates show {debate.debate_id}" for debate in debates.debates if debate.verdict is None]
    return Status(home, protocols, runs, debates.rows, steps or ["Write a protocol in protocols/."])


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
    state: Literal["forked", "drifted", "frozen"] = "forked" if others else "drifted" if drift else "frozen"
    return ProtocolState(name, file, state, versions[head].version, head, "; ".join(drift))


def _run_states(study: Study) -> list[RunState]:
    runs = runs_of(study)
    unsealed = {run.folder: state for run in runs if (state := _unsealed_state(run))}
    sealed = [run for run in runs if run.folder not in unsealed]
    states = unsealed | {
        each.run.folder: RunState(
            each.run.run_id, each.run.record.protocol.name, "sealed", each.run.record.protocol_digest, each.summary
        )
        for each in standings(study, sealed)
    }
    return [states[run.folder] for run in runs]


def _unsealed_state(run: RunFiles) -> RunState | None:
    run_id, name = run.folder.name, run.folder.parent.name
    try:
        if run.failure:
            return RunState(run_id, name, "failed", run.failure.protocol_digest, run.failure.error)
        if run.record and run.seal:
            return None
    except CheckError as error:
        return RunState(run_id, name, "damaged", None, str(error))
    return RunState(run_id, name, "damaged", None, "It has no seal.")


def _next_step(protocol: ProtocolState, runs: list[RunState]) -> str | None:
    if protocol.state == "invalid":
        return f"Mend {protocol.file}."
    if protocol.state != "frozen":
        return f"workbench freeze {protocol.file}" + ("" if protocol.state == "draft" else ' --reason "…"')
    sealed = [run for run in runs if run.state == "sealed" and run.protocol_digest == protocol.digest]
    if not sealed:
        return f"workbench run {protocol.file or protocol.digest}"
    newest = sealed[-1]
    if newest.detail.startswith("not recomputed"):
        return f"workbench recompute {newest.run_id}"
    return f"workbench bundle {newest.run_id} -o {newest.run_id}.zip"
