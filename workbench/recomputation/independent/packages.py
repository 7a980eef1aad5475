"""A line of `packages.jsonl` from a ranking, as docs/spec/packages.md gives it."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from workbench.recomputation.independent.material import Material
from workbench.recomputation.independent.package_corpus import Units
from workbench.recomputation.independent.package_questions import Asked, Questions
from workbench.recomputation.independent.package_walk import Offered, Walk
from workbench.recomputation.independent.package_wording import (
    EMPTY_PACKAGE,
    GAP_DETAILS,
    NOTICE,
    Gap,
    filled,
    hit_line,
    listed,
    size,
    written,
)
from workbench.recomputation.independent.supersession import Supersession
from workbench.store.arms import Ranking
from workbench.store.questions import Question

#: The versions of each stage that this module knows.
VERSIONS = dict.fromkeys(("closure", "supersession", "rationale", "packing"), (1, 2))
_FAULTS = {"no-evidence", "ambiguous-term", "unknown-topic", "newer-version", "no-profile"}
_FAULTS |= {"required-missing", "required-outside", "open-obligation"}

Json = dict[str, Any]
#: The question's terms, and the grounds of each hit.
Matches = tuple[Sequence[str], Sequence[Sequence[int]]]
#: From a question's id and the positions of some units, to why each of its supplied lines fails beside those.
Validator = Callable[[str, Sequence[int]], Mapping[str, str]]


class Omission(NamedTuple):
    unit_id: str
    reason: str
    needed_by: str


class Packages:
    """`conventions` are those of the protocol's version of packing."""

    def __init__(self, material: Material, conventions: Mapping[str, Any], rejected: Validator) -> None:
        self._frozen, self._rejected = material.frozen, rejected
        settings: Any = material.frozen.evidence
        self._settings = settings
        self._ids, self._positions = material.snapshot.unit_ids, material.snapshot.positions
        self._units = Units(material, conventions)
        self._questions = Questions(material, self._units)
        self._supersession = Supersession(material.snapshot, self._units.catalogue, self._settings["policy"])
        self.supplied = material.store.get_json(self._frozen.corpus.rationales, "supplied rationales")["lines"]
        self._fills = (
            self._frozen.stages["closure"] >= 2 and settings["closure_depth"] > 0 and settings["fill_units"] > 0
        )

    def line(self, question: Question, ranking: Ranking, of_arm: Matches | None) -> Json:
        """`of_arm` is what the arm matched, for version 1 of the rationales."""
        count = self._frozen.candidates
        read = ranking.unit_ids[: count + self._settings["further_hits"] if self._fills else count]
        ranks = {self._positions[name]: rank for rank, name in enumerate(read, 1) if name in self._positions}
        terms, masks = of_arm or self._questions.matches(question.text, ranks)
        grounds = dict(zip(ranks, masks, strict=True))
        hits, superseded = self._offered(question.text, ranking, ranks, terms, grounds)
        asked = self._questions.asked(question.text)
        asked = asked._replace(gaps=asked.gaps + self._questions.unnamed_scope(asked, hits.candidates))

        walk = Walk(self._units, hits, self._room(asked, superseded), self._settings, self._frozen.stages["packing"])
        walk.walk()
        if self._fills:
            walk.fill(self._supersession)
        required = {name for profile in asked.profiles for name in profile["units"] + profile["outside"]}
        status, gaps, omissions = self._left(asked, hits, walk, required)

        rejected = self._rejected(ranking.question_id, walk.delivered) if hits.supplied else {}
        accepted = {name: line for name, line in hits.supplied.items() if name not in rejected}
        unit_ids = [self._ids[unit] for unit in walk.delivered]
        parts = {self._ids[unit]: part for unit, part in walk.parts.items()}
        texts = [self._units.text(unit, walk.parts.get(unit)).encode() for unit in walk.delivered]
        steps = dict(sorted((self._ids[unit], walk.steps[unit]) for unit in walk.delivered if unit in walk.steps))
        decisions = [status, unit_ids, list(map(_digest, texts)), steps, gaps, omissions]
        always = {
            "arm": ranking.arm,
            "question_id": ranking.question_id,
            "status": status,
            "unit_ids": unit_ids,
            "gaps": [gap._asdict() for gap in gaps],
            "omissions": [omission._asdict() for omission in omissions],
            "bytes": len(written(self._delivered(walk, accepted, status, gaps, superseded, omissions))),
            "source_bytes": sum(map(len, texts)),
            "digest": _digest(written([*decisions, [list(hit.values()) for hit in superseded]])),
        }
        unless_empty = {
            "superseded": superseded,
            "ranks": [ranks.get(unit, 0) for unit in walk.delivered],
            "steps": steps,
            "required": len(required),
            "required_delivered": len(required & set(unit_ids) - set(parts)),
            "ambiguous": [gap.subject for gap in gaps if gap.kind == "ambiguous-term"],
            "terms": terms,
            "grounds": [grounds.get(unit, []) for unit in walk.delivered],
            "supplied": {
                name: {"text": line["rationale"], "written_by": line["rationale_by"]} for name, line in accepted.items()
            },
            "rejected": rejected,
            "parts": parts,
        }
        return dict(json.loads(written(always | filled(unless_empty))))

    def _offered(
        self,
        text: str,
        ranking: Ranking,
        ranks: Mapping[int, int],
        terms: Sequence[str],
        grounds: Mapping[int, Sequence[int]],
    ) -> tuple[Offered, list[Json]]:
        """With the superseded hits as they are delivered."""
        ids, count, versions, policy = self._ids, self._frozen.candidates, self._frozen.stages, self._settings["policy"]
        candidates = {unit: rank for unit, rank in ranks.items() if rank <= count}
        largest = max([0, *map(abs, ranking.scores[:count])]) or 1
        relevance = {
            unit: round(
                1 - (rank - 1) / count if versions["supersession"] >= 2 else ranking.scores[rank - 1] / largest, 6
            )
            for unit, rank in candidates.items()
        }
        displaced, conflicts = self._supersession.resolve(relevance)
        superseded = [
            {"unit_id": ids[unit], "superseded_by": ids[by], "rule": f"{policy['name']}/{policy['version']}: {rule}"}
            for unit, (by, rule) in sorted(displaced.items(), key=lambda item: ranks[item[0]])
        ]
        supplied = self.supplied.get(ranking.question_id, {})
        own = {unit: self._units.unit(unit) for unit in ranks}
        offered = Offered(
            candidates=candidates,
            further={unit: rank for unit, rank in ranks.items() if rank > count},
            unplaced=[name for name in ranking.unit_ids[:count] if name not in self._positions],
            superseded=list(displaced),
            lines={u: hit_line(terms, grounds[u], own[u].role, own[u].heading, versions["rationale"]) for u in ranks},
            conflicts={
                u: [Gap("conflict", ids[u], [ids[v] for v in others])] for u, others in conflicts.items() if others
            },
            supplied={name: {"rationale": text, "rationale_by": by} for name, (text, by) in supplied.items()},
            passes_alone=lambda u: ids[u] in supplied and ids[u] not in self._rejected(ranking.question_id, [u]),
            excerpt=lambda u: self._questions.excerpt(text, u),
        )
        return offered, superseded

    def _room(self, asked: Asked, superseded: list[Json]) -> int:
        possible = [Gap("required-missing", profile["profile_id"], profile["units"]) for profile in asked.profiles]
        possible += [Gap("absent-definition", asked.term)] if asked.term else []
        room = self._frozen.package_bytes - EMPTY_PACKAGE
        return room - min(size([gap.shown() for gap in asked.gaps + possible] + superseded), room // 2)

    def _left(
        self, asked: Asked, hits: Offered, walk: Walk, required: set[str]
    ) -> tuple[str, list[Gap], list[Omission]]:
        stopped = walk.end()
        refused = {
            unit: Omission(self._ids[unit], reason, walk.steps[unit].source if unit in walk.steps else "")
            for unit, reason in walk.refused.items()
        }
        qualifying = [unit for unit in refused if unit in walk.steps and walk.steps[unit].qualifies]
        omissions = [Omission(name, "not-placed", "") for name in hits.unplaced]
        omissions += [refused[u] for u in sorted(refused, key=lambda u: not (u in hits.candidates or u in qualifying))]
        gaps = asked.gaps + self._of_delivered(asked, walk)
        gaps += [] if walk.delivered else [Gap("no-evidence", "", [_cause(omissions)])]
        gaps += [Gap("closure-limit", "", stopped)] if stopped else []
        gaps += [Gap("qualification-missing", "", [self._ids[unit] for unit in qualifying])] if qualifying else []
        gaps.sort(key=lambda gap: list(GAP_DETAILS).index(gap.kind))
        kinds = {gap.kind for gap in gaps}
        lacking = kinds & _FAULTS or required & {refused[unit].needed_by for unit in qualifying}
        return "conflicting" if "conflict" in kinds else "insufficient" if lacking else "sufficient", gaps, omissions

    def _of_delivered(self, asked: Asked, walk: Walk) -> list[Gap]:
        gaps, whole = [], [unit for unit in walk.delivered if unit not in walk.parts]
        for profile in asked.profiles:
            if missing := [name for name in profile["units"] if self._positions[name] not in whole]:
                gaps.append(Gap("required-missing", profile["profile_id"], missing))
        if asked.term and not any(self._questions.is_defined(asked, unit) for unit in whole):
            gaps.append(Gap("absent-definition", asked.term))
        for unit in walk.delivered:
            gaps += walk.gaps(unit)
            if (copy := self._supersession.outdated_by(unit)) is not None and copy not in walk.delivered:
                gaps.append(Gap("newer-version", self._ids[unit], [self._ids[copy]]))
        return gaps

    def _delivered(
        self,
        walk: Walk,
        accepted: Mapping[str, Mapping[str, str]],
        status: str,
        gaps: Sequence[Gap],
        superseded: list[Json],
        omissions: Sequence[Omission],
    ) -> Json:
        units = [walk.shown(unit, walk.steps.get(unit), accepted.get(self._ids[unit])) for unit in walk.delivered]
        documents = {self._units.unit(unit).document_id: self._units.document(unit) for unit in walk.delivered}
        spare = self._frozen.package_bytes - EMPTY_PACKAGE - sum(map(size, [*units, *documents, *documents.values()]))
        lists = listed(gaps, superseded, [walk.listing(*omission) for omission in omissions[:6]], spare)
        return {
            "status": status,
            "notice": NOTICE,
            "gaps": lists[0],
            "gap_count": len(gaps),
            "units": units,
            "documents": documents,
            "superseded": lists[1],
            "superseded_count": len(superseded),
            "omissions": lists[2],
            "omission_count": len(omissions),
        }


def _cause(omissions: Sequence[Omission]) -> str:
    with_text = {omission.reason for omission in omissions} - {"not-placed", "empty"}
    if with_text:
        return (
            "no hit could be justified from what matched" if with_text == {"unjustified"} else "no hit fits the budget"
        )
    return "no hit has text in the corpus" if omissions else "no unit matches the question"


def _digest(data: bytes) -> str:
    return "sha256:" + hashlib.sha256(data).hexdigest()
