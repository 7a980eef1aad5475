"""A frozen protocol, and finding one in a study."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, Field, JsonValue, field_validator

from workbench.errors import CheckError, InputError
from workbench.store.arms import FrozenArm
from workbench.store.digests import Digest, hex_of, short
from workbench.store.records import Extended, Model, Record
from workbench.store.store import Bound, Store
from workbench.store.views import Binding, Extent


class InputFile(Extended):
    """A file that the protocol named. Its bytes are in the store."""

    added = ("read_as",)

    #: The key that named it, such as `corpus.sources` or `arms.mine.path`.
    key: str
    #: With its folders, where another source has the same name.
    name: str
    digest: Digest
    #: Of a source. The first release did not store it.
    read_as: Literal["document", "passages"] | None = None


class FrozenCorpus(Extended):
    """The objects that were derived from the sources and their companions."""

    added = ("editions",)

    snapshot: Digest
    catalogue: Digest
    links: Digest
    vocabulary: Digest
    stopwords: Digest
    profiles: Digest
    rationales: Digest
    structural_cards: Digest
    semantic_cards: Digest | None
    #: With these, `links` are those of the newest editions.
    editions: Digest | None = None


class FrozenQuestions(Extended):
    added = ("columns", "groups")

    binding: Binding
    #: As claimed. Whether a claim of `held-out` stands is assessed by each run.
    exposure: Literal["development", "held-out"]
    written_by: str
    method: str
    leads: Digest | None
    #: An object: by question id, the filled cells of the file's other columns.
    columns: Digest | None = None
    #: The same for the column that groups them, with a digest for each cell. A bundle without text keeps it.
    groups: Digest | None = None


class FrozenJudgments(Model):
    binding: Binding
    labelled_by: Literal["model", "people"]


class SweepPlan(Model):
    """The values to try for some of one arm's settings."""

    arm: str
    grid: dict[str, Annotated[list[JsonValue], Field(min_length=1)]] = Field(min_length=1)
    folds: int = Field(5, ge=2, strict=True)

    @field_validator("grid", mode="before")
    @classmethod
    def _dotted(cls, grid: Any) -> Any:
        """TOML reads `cut.bytes = [...]` as a table within the grid."""
        for name, values in list(grid.items()) if isinstance(grid, dict) else ():
            if isinstance(values, dict):
                inner = {f"{name}.{key}": each for key, each in values.items()}
                grid = {key: each for key, each in grid.items() if key != name} | inner
        return grid


class Tuning(Model):
    """Says that a protocol's settings were chosen by a sweep."""

    #: Its seal.
    sweep: Digest
    #: By that sweep and those before it.
    settings_tried: int = Field(ge=1, strict=True)

    def sentence(self) -> str:
        return f"The settings were chosen from {self.settings_tried:,} that were tried (sweep {short(self.sweep)})."


class FrozenProtocol(Record):
    """All that a run needs, with every default written out. Its digest is the protocol's."""

    folder = "protocols"

    name: str
    version: int
    #: The versions that this one follows: none for the first, and several where it resolves a fork.
    parents: list[Digest]
    reason: str
    frozen_at: AwareDatetime
    hypothesis: str
    measures: list[str]
    depth: int
    candidates: int
    package_bytes: int
    corpus: FrozenCorpus
    questions: FrozenQuestions
    judgments: FrozenJudgments | None
    arms: list[FrozenArm]
    #: The `[evidence]` and `[decision]` tables; the stages that use them own their schemas.
    evidence: dict[str, JsonValue]
    decision: dict[str, JsonValue]
    sweep: SweepPlan | None
    tuning: Tuning | None
    #: The version of each stage after freezing.
    stages: dict[str, int]
    #: By dotted key, without paths. `stated` is what the file said; `settings` adds the defaults at freezing.
    stated: dict[str, JsonValue]
    settings: dict[str, JsonValue]
    inputs: list[InputFile]
    #: Every object that this protocol binds, inputs and derived ones alike.
    objects: list[Bound]

    @property
    def bindings(self) -> list[Binding]:
        return [self.questions.binding, *([self.judgments.binding] if self.judgments else [])]

    @property
    def extent(self) -> Extent:
        """What the span of a judgment labels."""
        return "span" if self.settings.get("judgments.extent") == "span" else "start"

    @property
    def ignore_identical_ids(self) -> bool:
        return self.settings.get("questions.ignore_identical_ids") is True

    def arm(self, name: str) -> FrozenArm:
        for arm in self.arms:
            if arm.name == name:
                return arm
        names = ", ".join(arm.name for arm in self.arms)
        raise InputError(f'The protocol "{self.name}" has no arm "{name}". Its arms are: {names}.')


def versions_of(store: Store, name: str) -> dict[str, FrozenProtocol]:
    """Every frozen version of one protocol by digest, oldest first.

    A damaged record raises `CheckError`, unless its readable copy lies under the name of another protocol.
    """
    faults: list[str] = []
    found = [(key, frozen) for key, frozen in store.records(FrozenProtocol, faults).items() if frozen.name == name]
    for digest, fault in store.damage(FrozenProtocol).items() if faults else ():
        owners = {copy.parent.name for copy in store.root.parent.glob(f"protocols/frozen/*/{hex_of(digest)}.json")}
        if name in owners or not owners:
            raise CheckError(fault)
    return dict(sorted(found, key=lambda item: (item[1].version, item[1].frozen_at)))


def heads_of(versions: Mapping[str, FrozenProtocol]) -> list[str]:
    """The versions that none follows. More than one is a fork, as after a git merge."""
    followed = {parent for frozen in versions.values() for parent in frozen.parents}
    return [digest for digest in versions if digest not in followed]


def current_objects(store: Store) -> list[Bound]:
    """What the newest version of each protocol binds, the latest frozen first."""
    versions = store.readable(FrozenProtocol)
    heads = sorted((versions[digest] for digest in heads_of(versions)), key=lambda frozen: frozen.frozen_at)
    return [item for frozen in reversed(heads) for item in frozen.objects]


def describe(digest: str, frozen: FrozenProtocol) -> str:
    return f"{frozen.name} version {frozen.version} ({short(digest)})"
