"""From a ranking to a package: supersede, follow links, pack whole units, and name whatever is missing."""

from collections.abc import Mapping, Sequence

from orjson import dumps

from workbench.evidence.assembly import assemble
from workbench.evidence.copies import Standing
from workbench.evidence.gaps import shown_gap
from workbench.evidence.layout import FRAME_BYTES, package_digest, size_of, with_rationale
from workbench.evidence.needs import Benefits, Needs, needs_of
from workbench.evidence.package import Package
from workbench.evidence.profiles import Profiles
from workbench.evidence.settings import EvidenceSettings
from workbench.evidence.shortfalls import possible_gaps, shortfall_of
from workbench.evidence.stages import Stages
from workbench.evidence.supplied import Supplied, validated
from workbench.evidence.unit_cache import UnitCache
from workbench.ranking.collection import Collection
from workbench.ranking.matches import Matches
from workbench.store.arms import Ranking
from workbench.store.catalogue import Catalogue
from workbench.store.links import Links
from workbench.store.packages import PackageRecord
from workbench.store.questions import Question


class Packer:
    """Makes the packages of one frozen protocol. No package, with the line feed after it, exceeds `package_bytes`."""

    def __init__(
        self,
        collection: Collection,
        links: Links,
        catalogue: Catalogue,
        profiles: Profiles,
        settings: EvidenceSettings,
        candidates: int,
        package_bytes: int,
        rationales: Supplied,
        stages: Mapping[str, int],
    ) -> None:
        self._stages = Stages.of(stages)
        self._collection = collection
        self.candidates = candidates
        self._snapshot = collection.snapshot
        self._profiles = profiles
        self._settings = settings
        self._rationales = rationales
        self._benefits = Benefits(self._snapshot, collection.vocabulary, catalogue)
        self._copies = self._stages.supersession(self._snapshot, catalogue, settings.policy)
        self._cache = UnitCache(self._snapshot, links, catalogue, self._copies, package_bytes)
        self._known_needs: dict[str, Needs] = {}

    def records(
        self, questions: Sequence[Question], rankings: Sequence[Ranking], matches: Sequence[Matches]
    ) -> list[PackageRecord]:
        """A record for each question, its ranking and what matched in its candidates."""
        return [
            self._record(self._needs(question), ranking, matched)
            for question, ranking, matched in zip(questions, rankings, matches, strict=True)
        ]

    def hydrate(self, record: PackageRecord, question: Question | str = "") -> Package:
        """The package that a record describes. Raises `CheckError`, by name, if a unit is not what was packed."""
        return assemble(
            record, self._cache, self._stages.rationale, question if isinstance(question, str) else question.text
        )

    def _needs(self, question: Question) -> Needs:
        if question.text not in self._known_needs:
            self._known_needs[question.text] = needs_of(question.text, self._collection, self._profiles, self._benefits)
        return self._known_needs[question.text]

    def _record(self, needs: Needs, ranking: Ranking, matches: Matches) -> PackageRecord:
        cache, positions = self._cache, self._snapshot.positions
        lines = self._rationales.get(ranking.question_id, {})
        candidates = [positions[unit_id] for unit_id in ranking.unit_ids[: self.candidates]]
        hits = dict(zip(candidates, enumerate(matches.matched, 1), strict=True))
        standing = self._copies.among(candidates, ranking.scores[: self.candidates])
        if not needs.names_benefit and (unnamed := self._benefits.gap(candidates)):
            needs = needs._replace(gaps=[*needs.gaps, unnamed])

        room, rationale = self._room(needs, standing), self._stages.rationale
        builder = self._stages.packing(cache, rationale, room, matches.terms, hits, standing.gaps, lines)
        depth, count = self._settings.closure_depth, self._settings.closure_units
        walked = self._stages.closure(candidates, depth=depth, count=count, barred=standing.superseded).walk(
            builder.offer
        )
        status, gaps, omissions = shortfall_of(needs, hits, standing, walked, cache, self._benefits)
        accepted, rejected = validated(lines, walked.taken, cache) if lines else ({}, {})

        entries = [cache[position] for position in walked.taken]
        placed = [hits.get(position) or (0, ()) for position in walked.taken]
        unit_ids = [entry.unit_id for entry in entries]
        record = PackageRecord(
            arm=ranking.arm,
            question_id=ranking.question_id,
            status=status,
            bytes=0,
            source_bytes=sum([entry.source_bytes for entry in entries]),
            unit_ids=unit_ids,
            gaps=gaps,
            omissions=omissions,
            digest="",
            superseded=list(standing.superseded.values()),
            ranks=[rank for rank, _ in placed],
            steps={
                cache[position].unit_id: walked.steps[position] for position in walked.taken if position in walked.steps
            },
            required=len(needs.required),
            required_delivered=len(needs.required.intersection(unit_ids)),
            ambiguous=[gap.subject for gap in needs.gaps if gap.kind == "ambiguous-term"],
            terms=matches.terms,
            matched=[matched for _, matched in placed],
            supplied=accepted,
            rejected=rejected,
        )
        shown = [with_rationale(builder.shown[unit_id], accepted.get(unit_id)) for unit_id in unit_ids]
        total = len(dumps(cache.deliver(record, walked.taken, shown)))
        return record._replace(bytes=total, digest=package_digest(record, [entry.digest for entry in entries]))

    def _room(self, needs: Needs, standing: Standing) -> int:
        """Bytes for units. The notes that are known or possible by now come first, with at most half the budget."""
        gaps = map(shown_gap, (*needs.gaps, *possible_gaps(needs)))
        notes = [*gaps, *(hit._asdict() for hit in standing.superseded.values())]
        room = self._cache.budget - FRAME_BYTES
        return room - min(size_of(notes), room // 2)
