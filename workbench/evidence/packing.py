"""From a ranking to a package: supersede, follow links, pack units, and name whatever is missing."""

from collections.abc import Mapping, Sequence
from functools import partial

from orjson import dumps

from workbench.evidence.assembly import assemble
from workbench.evidence.builder import PackageBuilder
from workbench.evidence.closure import Closure, Walk
from workbench.evidence.conventions import GENERAL
from workbench.evidence.copies import Copies, Standing
from workbench.evidence.excerpts import Excerpts
from workbench.evidence.filling import Filler
from workbench.evidence.gaps import shown_gap
from workbench.evidence.layout import FRAME_BYTES, package_digest, size_of, with_rationale
from workbench.evidence.needs import Needs, needs_of
from workbench.evidence.package import Package
from workbench.evidence.profiles import Profiles
from workbench.evidence.scopes import Scopes
from workbench.evidence.settings import EvidenceSettings
from workbench.evidence.shortfalls import possible_gaps, shortfall_of
from workbench.evidence.stages import Stages
from workbench.evidence.supplied import Supplied, validated
from workbench.evidence.unit_cache import UnitCache
from workbench.ranking.analyzers import AnalyzerName
from workbench.ranking.collection import Collection
from workbench.ranking.matches import Matcher, Matches
from workbench.store.arms import Ranking
from workbench.store.catalogue import Catalogue
from workbench.store.editions import Editions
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
        editions: Editions | None = None,
        period: str | None = None,
    ) -> None:
        """With a `period` of the `editions`, the collection, the links and the catalogue are those of that period."""
        awaited = editions.awaited(period) if editions and period is not None else {}
        self._awaited = tuple(f"{name}, from {day}" for name, day in sorted(awaited.items()))
        self.stages = Stages.of(stages)
        self.candidates = candidates
        #: How far down a ranking it looks.
        self.hits_read = settings.hits_read(candidates, stages)
        self._collection = collection
        self._profiles = profiles
        self._settings = settings
        self._rationales = rationales
        snapshot, fixed = collection.snapshot, self.stages.packing.conventions
        conventions = fixed or settings.conventions or GENERAL
        self._matcher = Matcher(settings.analyzer or "english", ("text", "heading"), reads_concepts=True)
        self._analyzer: AnalyzerName = "english" if fixed else self._matcher.analyzer
        self._scopes = Scopes(snapshot, collection.vocabulary, catalogue, conventions)
        self._copies = Copies(snapshot, catalogue, settings.policy)
        self._cache = UnitCache(
            snapshot, links, catalogue, self._copies, package_bytes, self.stages, conventions, editions
        )
        self._excerpts = Excerpts(collection, self._analyzer, package_bytes)
        self._filler = Filler(self._cache, links) if settings.fills(stages) else None
        self._known_needs: dict[str, Needs] = {}

    def records(
        self, questions: Sequence[Question], rankings: Sequence[Ranking], matches: Sequence[Matches] | None = None
    ) -> list[PackageRecord]:
        """A record for each question and its ranking. `matches` are the arm's, for version 1 of the rationales."""
        ranks = [self._ranks(ranking) for ranking in rankings]
        if matches is None:
            matches = self._matcher.find(self._collection, questions, [list(own) for own in ranks])
        return [
            self._record(question.text, ranking, own, matched)
            for question, ranking, own, matched in zip(questions, rankings, ranks, matches, strict=True)
        ]

    def hydrate(self, record: PackageRecord, question: Question | str = "") -> Package:
        """The package that a record describes. Raises `CheckError`, by name, if a unit is not what was packed."""
        return assemble(record, self._cache, question if isinstance(question, str) else question.text)

    def rejected(self, question_id: str, positions: Sequence[int]) -> dict[str, str]:
        """By unit id, why each line that was supplied for a question fails in a package of these units."""
        return validated(self._rationales.get(question_id, {}), positions, self._cache).rejected

    def _ranks(self, ranking: Ranking) -> dict[int, int]:
        """By position, the rank of each hit that is read. One that is no unit keeps its rank, and is not here."""
        positions, ranked = self._cache.snapshot.positions, enumerate(ranking.unit_ids[: self.hits_read], 1)
        return {positions[unit_id]: rank for rank, unit_id in ranked if unit_id in positions}

    def _needs(self, text: str) -> Needs:
        if text not in self._known_needs:
            self._known_needs[text] = needs_of(
                text,
                self._collection,
                self._analyzer,
                self._profiles,
                self._scopes,
                self._cache.conventions,
                self._awaited,
            )
        return self._known_needs[text]

    def _record(self, question: str, ranking: Ranking, ranks: dict[int, int], matches: Matches) -> PackageRecord:
        needs, cache, lines = self._needs(question), self._cache, self._rationales.get(ranking.question_id, {})
        hits = dict(zip(ranks, zip(ranks.values(), matches.matched, strict=True), strict=True))
        candidates = {position: rank for position, rank in ranks.items() if rank <= self.candidates}
        unplaced = [name for name in ranking.unit_ids[: self.candidates] if name not in cache.snapshot.positions]
        relevance = self.stages.supersession.relevance(ranking.scores[: self.candidates], self.candidates)
        standing = self._copies.among(list(candidates), [relevance[rank - 1] for rank in candidates.values()])
        if not needs.names_scope and (unnamed := self._scopes.gap(list(candidates))):
            needs = needs._replace(gaps=[*needs.gaps, unnamed])

        room = self._room(needs, standing)
        best_part = partial(self._excerpts.best, question)
        builder = PackageBuilder(
            cache, room, matches.terms, hits, candidates, len(unplaced), standing.gaps, lines, best_part
        )
        walked = self._walk(builder, ranks, candidates, standing)
        status, gaps, omissions = shortfall_of(
            needs, candidates, unplaced, standing, walked, builder.parts, cache, self._scopes
        )
        accepted, rejected = validated(lines, walked.taken, cache) if lines else ({}, {})

        entries = [cache.entry(position, builder.parts.get(position)) for position in walked.taken]
        placed = [hits.get(position) or (0, ()) for position in walked.taken]
        unit_ids = [entry.unit_id for entry in entries]
        parts = {cache[position].unit_id: part for position, part in builder.parts.items()}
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
            required_delivered=len(needs.required.intersection(unit_ids).difference(parts)),
            ambiguous=[gap.subject for gap in needs.gaps if gap.kind == "ambiguous-term"],
            terms=matches.terms,
            matched=[matched for _, matched in placed],
            supplied=accepted,
            rejected=rejected,
            parts=parts,
        )
        shown = list(builder.shown.values())
        if accepted:
            shown = [with_rationale(unit, accepted.get(unit["unit_id"])) for unit in shown]
        total = len(dumps(cache.deliver(record, walked.taken, shown)))
        return record._replace(bytes=total, digest=package_digest(record, [entry.digest for entry in entries]))

    def _walk(
        self, builder: PackageBuilder, ranks: dict[int, int], candidates: dict[int, int], standing: Standing
    ) -> Walk:
        depth, count = self._settings.closure_depth, self._settings.closure_units
        closure = Closure(list(candidates), builder.offer, depth=depth, count=count, barred=standing.superseded)
        closure.walk()
        if self._filler:
            delivered = {position: rank for position, rank in candidates.items() if position in builder.shown}
            further = {position: rank for position, rank in ranks.items() if position not in candidates}
            fillers = self._filler.choose(delivered, further, closure.offered, self._settings.fill_units)
            closure.fill(fillers, builder.offer_spare)
        return closure.ended()

    def _room(self, needs: Needs, standing: Standing) -> int:
        """Bytes for units. The notes that are known or possible by now come first, with at most half the budget."""
        gaps = map(shown_gap, (*needs.gaps, *possible_gaps(needs)))
        notes = [*gaps, *(hit._asdict() for hit in standing.superseded.values())]
        room = self._cache.budget - FRAME_BYTES
        return room - min(size_of(notes), room // 2)
