"""From a ranking to a package: supersede, follow links, pack whole units, and name whatever is missing."""

from collections.abc import Iterator, Mapping, Sequence

from workbench.errors import CheckError
from workbench.evidence.closure import QUALIFYING, Walk, walk
from workbench.evidence.demands import Benefits, Demand, defines, demand_of
from workbench.evidence.filling import Filling, built_rationale
from workbench.evidence.gaps import ORDER, shown_gap
from workbench.evidence.hydration import hydrate_unit, position_of
from workbench.evidence.layout import (
    FRAME_BYTES,
    Json,
    document_json,
    list_notes,
    package_digest,
    package_json,
    path_of,
    size_of,
    unit_json,
)
from workbench.evidence.package import Package
from workbench.evidence.profiles import Profiles
from workbench.evidence.rationales import grounds_of
from workbench.evidence.settings import EvidenceSettings
from workbench.evidence.shelf import Shelf
from workbench.evidence.supplied import Supplied, rationale_fault
from workbench.evidence.versions import Standing, Versions
from workbench.ranking.collection import Collection
from workbench.ranking.matches import Matches
from workbench.ranking.rankers import Rankers
from workbench.store.arms import FrozenArm, Ranking
from workbench.store.catalogue import Catalogue
from workbench.store.links import Links
from workbench.store.packages import Gap, Omission, PackageRecord, Status
from workbench.store.questions import Question

#: While a package has a gap of one of these kinds, it is not sufficient.
_INSUFFICIENT = frozenset(
    {
        "no-evidence",
        "no-profile",
        "required-missing",
        "required-outside",
        "open-obligation",
        "ambiguous-term",
        "newer-version",
    }
)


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
        rationales: Supplied | None = None,
    ) -> None:
        self.candidates = candidates
        self.package_bytes = package_bytes
        self._snapshot = collection.snapshot
        self._vocabulary = collection.vocabulary
        self._profiles = profiles
        self._settings = settings
        self._rationales = rationales or {}
        self._benefits = Benefits(self._snapshot, self._vocabulary, catalogue)
        self._versions = Versions(self._snapshot, catalogue, settings.policy)
        self._shelf = Shelf(self._snapshot, links, catalogue, self._versions, package_bytes)
        self._demands: dict[str, Demand] = {}

    def records(
        self,
        rankers: Rankers,
        arm: FrozenArm | str,
        questions: Sequence[Question],
        rankings: Sequence[Ranking],
        rationales: Supplied | None = None,
    ) -> list[PackageRecord]:
        """A record for each question and its ranking. `rationales` take the place of the protocol's supplied ones."""
        supplied = self._rationales if rationales is None else rationales
        matches = rankers.matches(arm, questions, rankings, self.candidates)
        return [
            self._record(self._demand(question, rankers), ranking, matched, supplied.get(question.question_id, {}))
            for question, ranking, matched in zip(questions, rankings, matches, strict=True)
        ]

    def package(
        self,
        rankers: Rankers,
        arm: FrozenArm | str,
        question: Question | str,
        ranking: Ranking | None = None,
        rationales: Mapping[str, str] | None = None,
    ) -> Package:
        """One package with its text. Without a ranking it makes one; `rationales` are supplied lines by unit id."""
        asked = Question("", question) if isinstance(question, str) else question
        ranking = ranking or rankers.rank(arm, [asked], self.candidates)[0]
        supplied = None if rationales is None else {asked.question_id: rationales}
        return self.hydrate(self.records(rankers, arm, [asked], [ranking], supplied)[0], asked)

    def hydrate(self, record: PackageRecord, question: Question | str = "") -> Package:
        """The package that a record describes. Raises `CheckError`, by name, if a unit is not what was packed."""
        positions = [position_of(self._snapshot, unit_id) for unit_id in record.unit_ids]
        if package_digest(record, [self._shelf[position].digest for position in positions]) != record.digest:
            raise CheckError(
                f'The package of question "{record.question_id}" in arm "{record.arm}" does not match its digest: '
                "its record was changed, or it was made from another snapshot."
            )
        units = list(self._units(record, positions))
        documents = {unit["document_id"]: self._shelf.document(unit["document_id"]) for unit in units}
        shown = [unit_json(unit, unit["rationale"], unit["path"]) for unit in units]
        described = {name: document_json(document) for name, document in documents.items()}
        size = sum(map(size_of, (*shown, *described, *described.values())))
        delivered = self._frame(record, size) | {"units": shown, "documents": described}
        return Package(question if isinstance(question, str) else question.text, record, delivered, units, documents)

    def _demand(self, question: Question, rankers: Rankers) -> Demand:
        if question.text not in self._demands:
            unknown = rankers.unknown_words(question)
            demand = demand_of(question.text, unknown, self._vocabulary, self._profiles, self._benefits)
            self._demands[question.text] = demand
        return self._demands[question.text]

    def _record(self, demand: Demand, ranking: Ranking, matches: Matches, supplied: Mapping[str, str]) -> PackageRecord:
        shelf, positions = self._shelf, self._snapshot.positions
        candidates = [positions[unit_id] for unit_id in ranking.unit_ids[: self.candidates]]
        hits = dict(zip(candidates, enumerate(grounds_of(matches), 1), strict=True))
        standing = self._versions.among(candidates, ranking.scores[: self.candidates])
        gaps = demand.gaps if demand.names_benefit else demand.gaps + self._benefits.gap(candidates)

        extra = {hit: sum(size_of(shown_gap(gap)) for gap in own) for hit, own in standing.gaps.items()}
        filling = Filling(shelf, self._room(demand, gaps, standing), matches.terms, hits, extra, supplied)
        walked = walk(
            candidates,
            lambda position: shelf[position].edges,
            filling.offer,
            depth=self._settings.closure_depth,
            count=self._settings.closure_units,
            barred=frozenset(standing.superseded),
        )

        entries = [shelf[position] for position in walked.taken]
        placed = [hits.get(position) or (0, ()) for position in walked.taken]
        unit_ids = [entry.unit_id for entry in entries]
        omissions, unqualified = self._omissions(walked, hits)
        gaps = [*gaps, *self._unmet(demand, walked, unit_ids, bool(hits)), *self._of_units(walked, standing)]
        if unqualified:
            gaps.append(Gap("qualification-missing", "", tuple(omission.unit_id for omission in unqualified)))
        gaps.sort(key=lambda gap: ORDER[gap.kind])
        required = demand.required
        accepted, rejected = self._validated(supplied, walked.taken) if supplied else ({}, {})
        record = PackageRecord(
            arm=ranking.arm,
            question_id=ranking.question_id,
            status=_status(gaps, any(omission.needed_by in required for omission in unqualified)),
            bytes=0,
            source_bytes=sum([entry.source_bytes for entry in entries]),
            unit_ids=unit_ids,
            gaps=gaps,
            omissions=omissions,
            digest="",
            superseded=list(standing.superseded.values()),
            ranks=[rank for rank, _ in placed],
            steps={unit_id: step for unit_id, step in filling.steps.items() if unit_id in filling.rationales},
            required=len(required),
            required_delivered=len(required.intersection(unit_ids)),
            ambiguous=[gap.subject for gap in demand.gaps if gap.kind == "ambiguous-term"],
            terms=matches.terms,
            grounds=[grounds for _, grounds in placed],
            supplied=accepted,
            rejected=rejected,
        )
        size = filling.size + sum(size_of(line) - size_of(filling.rationales[unit]) for unit, line in accepted.items())
        # The last unit and the last document have no comma, and neither has the package.
        total = size_of(self._frame(record, size)) - 1 + (size and size - 2)
        return record._replace(bytes=total, digest=package_digest(record, [entry.digest for entry in entries]))

    def _room(self, demand: Demand, gaps: Sequence[Gap], standing: Standing) -> int:
        """Bytes for units. The notes that are known or possible by now come first, with at most half the budget."""
        possible = [Gap("required-missing", profile.profile_id, profile.units) for profile in demand.profiles]
        if demand.term:
            possible.append(Gap("absent-definition", demand.term))
        notes = [*map(shown_gap, (*gaps, *possible)), *(hit._asdict() for hit in standing.superseded.values())]
        room = self.package_bytes - FRAME_BYTES
        return room - min(size_of(notes), room // 2)

    def _frame(self, record: PackageRecord, size: int) -> Json:
        """The package without its units and documents, which take `size` bytes."""
        room = self.package_bytes - FRAME_BYTES - size
        notes = list_notes(record.gaps, record.superseded, record.omissions, self._shelf.reads, room)
        counts = len(record.gaps), len(record.superseded), len(record.omissions)
        return package_json(record.status, [], {}, notes, counts)

    def _omissions(self, walked: Walk, hits: Mapping[int, object]) -> tuple[list[Omission], list[Omission]]:
        """All of them, those of hits and qualifications first; and those of qualifications alone."""
        ids, first, others, unqualified = self._snapshot.unit_ids, [], [], []
        for position, reason in walked.left.items():
            arrival = walked.arrivals.get(position)
            omission = Omission(ids[position], reason, ids[arrival.source] if arrival else "")
            if arrival and arrival.edge.kind in QUALIFYING:
                unqualified.append(omission)
                first.append(omission)
            else:
                (first if position in hits else others).append(omission)
        return first + others, unqualified

    def _unmet(self, demand: Demand, walked: Walk, unit_ids: Sequence[str], has_hits: bool) -> Iterator[Gap]:
        if not unit_ids:
            justified = any(reason != "unjustified" for reason in walked.left.values())
            cause = "no hit fits the budget" if justified else "no hit could be justified from what matched"
            yield Gap("no-evidence", "", (cause if has_hits else "no unit matches the question",))
        for profile in demand.profiles:
            if missing := tuple(unit_id for unit_id in profile.units if unit_id not in unit_ids):
                yield Gap("required-missing", profile.profile_id, missing)
        if demand.term:
            # One benefit's definition settles nothing for another.
            fitting = (position for position in walked.taken if self._benefits.covers(position, demand.benefits))
            texts = ((self._shelf[position].heading, self._snapshot.text(position)) for position in fitting)
            if not any(defines(demand.term, heading, text) for heading, text in texts):
                yield Gap("absent-definition", demand.term)

    def _of_units(self, walked: Walk, standing: Standing) -> list[Gap]:
        gaps: list[Gap] = []
        for position in walked.taken:
            entry = self._shelf[position]
            gaps += entry.gaps
            if position in standing.gaps:
                gaps += standing.gaps[position]
            if entry.current is not None and entry.current not in walked.taken:
                gaps.append(Gap("newer-version", entry.unit_id, (self._snapshot.unit_ids[entry.current],)))
        return gaps

    def _validated(self, supplied: Mapping[str, str], taken: Sequence[int]) -> tuple[dict[str, str], dict[str, str]]:
        units = {self._shelf[position].unit_id: hydrate_unit(self._snapshot, position) for position in taken}
        accepted, rejected = {}, {}
        for unit_id, line in supplied.items():
            title = self._shelf.document(units[unit_id]["document_id"]).get("title", "") if unit_id in units else ""
            if fault := rationale_fault(line, unit_id, units, title=title, ids=self._snapshot.positions):
                rejected[unit_id] = fault
            else:
                accepted[unit_id] = line
        return accepted, rejected

    def _units(self, record: PackageRecord, positions: Sequence[int]) -> Iterator[Json]:
        ranks = dict(zip(record.unit_ids, record.ranks, strict=False))
        grounds = dict(zip(record.unit_ids, record.grounds, strict=False))
        hits = {unit_id for unit_id, rank in ranks.items() if rank}
        for unit_id, position in zip(record.unit_ids, positions, strict=True):
            step = record.steps.get(unit_id)
            source = self._shelf[position_of(self._snapshot, step.source)] if step else None
            built = built_rationale(self._shelf[position], record.terms, grounds.get(unit_id, ()), step, source)
            yield hydrate_unit(self._snapshot, position) | {
                "rank": ranks.get(unit_id) or None,
                "rationale": record.supplied.get(unit_id, built),
                "path": path_of(unit_id, record.steps, hits),
            }


def _status(gaps: Sequence[Gap], required_unit_is_unqualified: bool) -> Status:
    kinds = {gap.kind for gap in gaps}
    if "conflict" in kinds:
        return "conflicting"
    return "insufficient" if required_unit_is_unqualified or kinds & _INSUFFICIENT else "sufficient"
