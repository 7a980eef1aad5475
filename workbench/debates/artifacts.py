"""What can be commented on: hypotheses, analyses and proposals, each with a UUID that follows from its digest."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

from workbench.debates.proposals import proposal_of_table, protocol_or_proposal
from workbench.debates.wording import named_digests
from workbench.errors import CheckError, InputError, did_you_mean
from workbench.report.summary import verdict_line
from workbench.runs.analyses import Reanalysis, analyses_in
from workbench.store.analysis import Analysis
from workbench.store.debates import ArtifactType, Proposal
from workbench.store.digests import digest_bytes, digest_file, short
from workbench.store.protocols import FrozenProtocol, describe, heads_of, versions_of
from workbench.store.runs import RunFiles, runs_of
from workbench.store.seals import SEAL_FILE, uuid_of
from workbench.store.study import Study, StudyLike, open_study, study_holding

#: How a caller names an artifact: itself, a UUID, a digest, an id, a protocol's name, or a folder or file.
ArtifactLike: TypeAlias = RunFiles | Reanalysis | Path | str


@dataclass(frozen=True)
class Artifact:
    digest: str
    type: ArtifactType
    title: str
    claim: str
    #: The frozen protocol that it is, or that it ran.
    protocol: FrozenProtocol | None = None
    #: The run that it is, or that it scored anew.
    run: RunFiles | None = None
    analysis: Analysis | None = None
    #: Its record, which the first comment on it stores.
    proposal: Proposal | None = None

    @property
    def uuid(self) -> str:
        return uuid_of(self.digest)

    def to_json(self) -> dict[str, str]:
        return {"artifact_id": self.uuid, "artifact_type": self.type, "title": self.title, "digest": self.digest}


class Artifacts:
    """The artifacts of one study, each read when it is first asked for."""

    def __init__(self, study: Study) -> None:
        self.study = study
        #: What is wrong with the records that have been passed over so far.
        self.damage: list[str] = []
        self._read: dict[str, Artifact] = {}

    @cached_property
    def protocols(self) -> dict[str, FrozenProtocol]:
        found = self.study.store.records(FrozenProtocol, self.damage)
        return dict(sorted(found.items(), key=lambda item: item[1].frozen_at))

    @cached_property
    def runs(self) -> dict[str, RunFiles]:
        return {run.seal_digest: run for run in runs_of(self.study) if run.seal_digest}

    @cached_property
    def reanalyses(self) -> dict[str, Reanalysis]:
        return {found.seal_digest: found for found in analyses_in(self.study)}

    @cached_property
    def proposals(self) -> dict[str, Proposal]:
        return self.study.store.records(Proposal, self.damage)

    @cached_property
    def digests(self) -> list[str]:
        return [*self.protocols, *self.runs, *self.reanalyses, *self.proposals]

    def get(self, digest: str) -> Artifact:
        """Raises `CheckError` if the study no longer holds it as it was."""
        if digest not in self._read:
            self._read[digest] = self._describe(digest)
        return self._read[digest]

    def all(self) -> list[Artifact]:
        """Those that can be read. What is wrong with the others is added to `damage`."""
        found = []
        for digest in self.digests:
            try:
                found.append(self.get(digest))
            except CheckError as error:
                self.damage.append(str(error))
        return found

    def find(self, name: ArtifactLike) -> Artifact:
        """Writes nothing. Raises `InputError` unless `name` stands for exactly one artifact."""
        if isinstance(name, RunFiles | Reanalysis):
            name = name.folder
        if str(name) not in self._names and (path := _existing(name, self.study.root)):
            return self._at(path)
        # Through `versions_of`, so that a damaged newest version is not passed over for an older one.
        is_protocol = any(frozen.name == name for frozen in self.protocols.values())
        found = heads_of(versions_of(self.study.store, str(name))) if is_protocol else self._names.get(str(name))
        found = found or named_digests(str(name), self.digests)
        if len(found) > 1:
            raise InputError(f'"{name}" stands for {", ".join(map(uuid_of, found))}. Name one of them.')
        if not found:
            advice = did_you_mean(str(name), self._names) or " `workbench comments` lists the artifacts."
            raise InputError(
                f'"{name}" names no frozen protocol, sealed run, reanalysis or file in this study.{advice}'
            )
        return self.get(found[0])

    @cached_property
    def _names(self) -> dict[str, list[str]]:
        names = {
            name: heads_of({digest: frozen for digest, frozen in self.protocols.items() if frozen.name == name})
            for name in {frozen.name for frozen in self.protocols.values()}
        }
        names |= {run.run_id: [digest] for digest, run in self.runs.items()}
        return names | {again.analysis_id: [digest] for digest, again in self.reanalyses.items()}

    def _at(self, path: Path) -> Artifact:
        if path.is_dir():
            digest = digest_file(path / SEAL_FILE) if (path / SEAL_FILE).is_file() else None
            if digest is None or digest not in self.digests:
                raise InputError(f'"{path}" is not the folder of a sealed run or reanalysis of this study.')
            return self.get(digest)
        if path.suffix.lower() == ".zip":
            raise InputError(f"{path.name} is a bundle, which keeps no comments. Name its run in a copy of the study.")
        if path.suffix == ".json" and digest_file(path) in self.protocols:
            return self.get(digest_file(path))
        if path.suffix.lower() == ".toml":
            found = protocol_or_proposal(path, self.study.store.records(FrozenProtocol))
        else:
            found = proposal_of_table(path)
        return self.get(found) if isinstance(found, str) else _of_proposal(digest_bytes(found.to_bytes()), found)

    def _describe(self, digest: str) -> Artifact:
        if frozen := self.protocols.get(digest):
            return Artifact(digest, "hypothesis", f"Protocol {describe(digest, frozen)}", frozen.hypothesis, frozen)
        if run := self.runs.get(digest):
            return _of_analysis(digest, f"Run {run.run_id}", run, run.record.analysis)
        if (again := self.reanalyses.get(digest)) and (run := self.runs.get(again.record.run_seal)):
            return _of_analysis(digest, f"Reanalysis {again.analysis_id}", run, again.record.analysis)
        if proposal := self.proposals.get(digest):
            return _of_proposal(digest, proposal)
        raise CheckError(f"The artifact {uuid_of(digest)} ({short(digest)}) is missing from this study. Restore it.")


def artifacts_around(name: ArtifactLike | None, study: StudyLike) -> Artifacts:
    """Those of the study that is named, else of the one that holds the artifact, else of the current one."""
    if isinstance(name, RunFiles | Reanalysis):
        name = name.folder
    if study is None and name is not None and (path := _existing(name, Path.cwd())):
        study = study_holding(path)
    return Artifacts(open_study(study))


def _existing(name: Path | str, root: Path) -> Path | None:
    return next((path for path in (Path(name), root / name) if str(name).strip() and path.exists()), None)


def _of_analysis(digest: str, name: str, run: RunFiles, analysis: Analysis) -> Artifact:
    """Its claim is the hypothesis, with what was decided about it."""
    frozen = run.record.protocol
    verdicts = "; ".join(verdict_line(decision) for decision in analysis.decisions)
    claim = f"{frozen.hypothesis} By {analysis.deciding_measure}: {verdicts}.".strip()
    return Artifact(digest, "analysis", f"{name} of {frozen.name}", claim, frozen, run, analysis)


def _of_proposal(digest: str, proposal: Proposal) -> Artifact:
    title = f"{proposal.kind.capitalize()} {proposal.name} ({short(proposal.content)})"
    return Artifact(digest, "analysis_proposal", title, proposal.claim, proposal=proposal)
