"""Whether a protocol's questions are held out, from all that the study has seen."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from functools import cache
from typing import NamedTuple

from workbench.display import plural
from workbench.errors import CheckError
from workbench.evaluation.judgments import questions_of
from workbench.lineage.identity import normalise
from workbench.lineage.sightings import Sighting, settings_digest
from workbench.protocol.near_duplicates import near_duplicates
from workbench.store.exposure import Exposure
from workbench.store.protocols import FrozenProtocol, describe
from workbench.store.runs import runs_of
from workbench.store.store import Store
from workbench.store.study import Study

#: Places that the reasons name one by one.
_NAMED = 5


class Seen(NamedTuple):
    """Questions that were in view while settings could still be changed."""

    where: str
    #: Normalised text, to how a report names that question.
    questions: Mapping[str, str]


def assess_exposure(study: Study, digest: str, frozen: FrozenProtocol) -> Exposure:
    """Call it before the run is published. A claim of `held-out` stands only if no reason speaks against it."""
    store = study.store
    # A damaged record may have exposed these questions. The run goes on, but they do not count as held out.
    damage: list[str] = []
    protocols = store.records(FrozenProtocol, damage)
    bindings = {other.questions.binding.entries: other.questions.binding for other in [*protocols.values(), frozen]}

    @cache
    def wordings(entries: str) -> dict[str, str]:
        try:
            return {one.question_id: normalise(one.text) for one in questions_of(store, bindings[entries])}
        except CheckError as error:
            damage.append(str(error))
            return {}

    own = frozen.questions.binding.entries

    @cache
    def overlaps(entries: str) -> bool:
        return entries == own or not set(filter(None, wordings(own).values())).isdisjoint(wordings(entries).values())

    others = {key: other for key, other in protocols.items() if key != digest}
    sharing = {key for key, other in others.items() if overlaps(other.questions.binding.entries)}
    counts = {"earlier_versions": len(sharing), "earlier_runs": _count_runs(study, sharing | {digest})}
    if frozen.questions.exposure == "development":
        reasons = ["The protocol declares them development questions."]
        return Exposure(
            claimed="development", status="exposed", reasons=reasons, seen_questions=[], near_duplicates=[], **counts
        )
    settings = settings_digest(frozen)
    alike = {key: other.frozen_at for key, other in others.items() if settings_digest(other) == settings}
    # Settings that were frozen without these questions cannot have been tuned to them afterwards.
    fixed_at = min((at for key, at in alike.items() if key not in sharing), default=frozen.frozen_at)
    seen = list(_sightings(store, settings, damage))
    for key, other in others.items():
        developed = other.questions.exposure == "development" and (key not in sharing or other.frozen_at < fixed_at)
        if key not in alike or developed:
            how = "as development questions in" if key in alike else "under other settings in"
            binding = other.questions.binding
            named = {text: f'"{name}" of "{binding.cohort}"' for name, text in wordings(binding.entries).items()}
            seen.append(Seen(f"{how} {describe(key, other)}", named))
    reasons = [*_unmet_conditions(frozen, fixed_at), *_seen_reasons(wordings(own), seen)]
    reasons += [f"What the study has seen cannot all be read: {fault}" for fault in damage[:1]]
    known = {text: name for one in seen for text, name in one.questions.items() if text}
    return Exposure(
        claimed="held-out",
        status="exposed" if reasons else "held-out",
        reasons=reasons,
        seen_questions=[name for name, text in wordings(own).items() if text in known],
        near_duplicates=near_duplicates({key: text for key, text in wordings(own).items() if text not in known}, known),
        **counts,
    )


def _sightings(store: Store, settings: str, damage: list[str]) -> Iterator[Seen]:
    by_how: dict[str, dict[str, str]] = {}
    for sighting in store.records(Sighting, damage).values():
        try:
            texts = sighting.texts(store) if sighting.settings != settings else []
        except CheckError as error:
            damage.append(str(error))
        else:
            by_how.setdefault(sighting.how, {}).update(dict.fromkeys(texts, f"seen in {sighting.how}"))
    return (Seen(f"under other settings in `{how}`", texts) for how, texts in sorted(by_how.items()))


def _unmet_conditions(frozen: FrozenProtocol, fixed_at: datetime) -> Iterator[str]:
    """`fixed_at` is when its settings were first frozen without any of these questions."""
    if not frozen.questions.written_by.strip():
        yield "The protocol does not state who wrote them (`written_by` under [questions])."
    if not frozen.questions.method.strip():
        yield "The protocol does not state how they were written (`method` under [questions])."
    if fixed_at >= frozen.frozen_at:
        yield "No earlier frozen version had the same arms, cards and vocabulary before these questions came in."


def _seen_reasons(own: Mapping[str, str], seen: Sequence[Seen]) -> Iterator[str]:
    found = [(one.where, [name for name, text in own.items() if text and text in one.questions]) for one in seen]
    found = [(where, names) for where, names in found if names]
    for where, names in found[:_NAMED]:
        yield f'The study has seen {plural(len(names), "question")} of them {where}, such as "{names[0]}".'
    if len(found) > _NAMED:
        yield f"It has seen some in {plural(len(found) - _NAMED, 'other place')} too."


def _count_runs(study: Study, protocols: set[str]) -> int:
    count = 0
    for run in runs_of(study):
        try:
            if run.seal:
                count += any(item.digest in protocols for item in run.seal.inputs)
            elif run.failure:
                count += run.failure.protocol_digest in protocols
        except CheckError:
            # A damaged run must not stop a new one. It may have been on these questions, so it counts.
            count += 1
    return count
