"""Profiles: what a complete answer to a kind of question requires. They judge a package and never seed a search."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError

from workbench.cards.vocabulary import Vocabulary
from workbench.errors import InputError, at, did_you_mean
from workbench.store.records import Model, Stored
from workbench.store.snapshot import Snapshot
from workbench.store.store import Store
from workbench.tables.files import read_json
from workbench.tables.rows import clean

#: An obligation with any other status, or with none, is open.
SETTLED = ("closed", "resolved", "discharged")


class Profile(Model):
    profile_id: str
    #: It applies to a question that names all these concepts.
    when_all: tuple[str, ...]
    #: The ids of the required units that the snapshot has, and the names of those that it lacks.
    units: tuple[str, ...]
    outside: tuple[str, ...]
    open_obligations: tuple[str, ...]


class Profiles(Stored):
    profiles: tuple[Profile, ...] = ()

    def applying_to(self, concept_ids: Iterable[str]) -> list[Profile]:
        named = set(concept_ids)
        return [profile for profile in self.profiles if named.issuperset(profile.when_all)]


def _as_text(value: object) -> object:
    return clean(str(value)) if type(value) in (str, int) else value


_Id = Annotated[str, BeforeValidator(_as_text)]


class _Requirement(BaseModel):
    model_config = ConfigDict(defer_build=True)

    unit_id: _Id = ""
    document_id: _Id = ""
    paragraph: _Id = ""


class _Obligation(BaseModel):
    model_config = ConfigDict(defer_build=True)

    id: _Id
    category: _Id = ""
    status: _Id = ""


class _Stated(BaseModel):
    # A misspelt "obligations" would make a package sufficient that is not.
    model_config = ConfigDict(defer_build=True, extra="forbid")

    id: _Id
    label: str = ""
    description: str = ""
    when_all: list[_Id] = Field(min_length=1)
    requires: list[_Requirement]
    obligations: list[_Obligation] = []


def write_profiles(store: Store, path: Path | None, snapshot: Snapshot, vocabulary: Vocabulary) -> str:
    """Freezes a profiles file, if there is one, with its requirements found in the snapshot."""
    profiles: tuple[Profile, ...] = ()
    if path:
        stated = _read(path, vocabulary)
        paragraphs = _paragraphs(snapshot, {need.paragraph for profile in stated for need in profile.requires})
        profiles = tuple(_resolved(profile, paragraphs, snapshot) for profile in stated)
    return store.put(Profiles(profiles=profiles).to_bytes(), "profiles")


def load_profiles(store: Store, digest: str) -> Profiles:
    return Profiles.from_bytes(store.get(digest, "profiles"), "The profiles")


def _read(path: Path, vocabulary: Vocabulary) -> list[_Stated]:
    value = read_json(path)
    try:
        stated = TypeAdapter(list[_Stated]).validate_python(value)
    except ValidationError as error:
        first = min(error.errors(), key=lambda item: item["type"] != "extra_forbidden")
        if not first["loc"]:
            raise InputError(f"{at(path)}: it is not a list of profiles. Put them between [ and ].") from None
        index, *key = first["loc"]
        name = ".".join(str(part + 1) if isinstance(part, int) else part for part in key)
        cause = f'"{name}": {first["msg"]}.' if key else "it is not an object."
        if first["type"] == "extra_forbidden":
            cause = f'unknown key "{name}".{did_you_mean(name, _Stated.model_fields)}'
        raise InputError(f"{at(path)}, profile {int(index) + 1}: {cause} docs/packages.md shows one.") from None
    for number, profile in enumerate(stated, 1):
        if fault := _fault(profile, stated[: number - 1], vocabulary):
            raise InputError(f"{at(path)}, profile {number}: {fault}")
    return stated


def _fault(profile: _Stated, earlier: Sequence[_Stated], vocabulary: Vocabulary) -> str:
    if any(other.id == profile.id for other in earlier):
        return f'the id "{profile.id}" is used twice. Give each profile its own.'
    if not all(need.unit_id or (need.document_id and need.paragraph) for need in profile.requires):
        return 'each of "requires" needs a "document_id" and a "paragraph", or a "unit_id".'
    unknown = [concept for concept in profile.when_all if concept not in vocabulary.numbers]
    # A protocol may leave the vocabulary out. No profile then applies, and every package says so.
    if unknown and any(concept.origin == "governed" for concept in vocabulary.concepts):
        advice = did_you_mean(unknown[0], vocabulary.numbers) or " Add it there."
        return f'the concept "{unknown[0]}" is not in the vocabulary, so the profile could never apply.{advice}'
    return ""


def _paragraphs(snapshot: Snapshot, labels: set[str]) -> dict[tuple[str, str], str]:
    """Unit ids by document and label. Where a number recurs, as in an appendix, the first rule is meant."""
    found: dict[tuple[str, str], str] = {}
    positions = [position for position, label in enumerate(snapshot.column("label")) if label in labels]
    for position in sorted(positions, key=lambda position: snapshot.column("role")[position] != "rule"):
        document = snapshot.documents[snapshot.unit_documents[position]]
        found.setdefault((document.document_id, snapshot.column("label")[position]), snapshot.unit_ids[position])
    return found


def _resolved(profile: _Stated, paragraphs: dict[tuple[str, str], str], snapshot: Snapshot) -> Profile:
    units, outside = [], []
    for need in profile.requires:
        unit_id = need.unit_id or paragraphs.get((need.document_id, need.paragraph), "")
        if unit_id in snapshot.positions:
            units.append(unit_id)
        else:
            outside.append(need.unit_id or f"{need.document_id} {need.paragraph}")
    return Profile(
        profile_id=profile.id,
        when_all=tuple(profile.when_all),
        units=tuple(dict.fromkeys(units)),
        outside=tuple(dict.fromkeys(outside)),
        open_obligations=tuple(
            f"{obligation.id} ({obligation.category})" if obligation.category else obligation.id
            for obligation in profile.obligations
            if obligation.status.lower() not in SETTLED
        ),
    )
