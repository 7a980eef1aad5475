"""What supersession did in a run, and on what grounds."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from workbench.display import Block, Result, Rows, Table, cell_text
from workbench.evidence.policies.schema import Policy
from workbench.evidence.settings import EvidenceSettings
from workbench.evidence.stages import Stages
from workbench.evidence.supersession import Hit, date_of, relevance_of
from workbench.store.arms import Ranking
from workbench.store.catalogue import Catalogue, load_catalogue
from workbench.store.packages import Superseded
from workbench.store.runs import RunFiles, RunLike, find_run
from workbench.store.snapshot import Snapshot
from workbench.store.study import StudyLike


@dataclass(frozen=True, repr=False)
class Supersessions(Result):
    run: RunFiles

    def to_json(self) -> list[dict[str, Any]]:
        """`relevance` is by arm. Each key that begins with `superior_` is of the unit that stands over the hit."""
        rankings: dict[tuple[str, Superseded], list[Ranking]] = defaultdict(list)
        for ranking, package in zip(self.run.rankings, self.run.packages, strict=True):
            for hit in package.superseded:
                rankings[package.question_id, hit].append(ranking)
        return [
            {"question_id": question, **hit._asdict(), "arms": [ranking.arm for ranking in own]}
            | self._grounds("", hit.unit_id, hit.superseded_by, own)
            | self._grounds("superior_", hit.superseded_by, hit.unit_id, own)
            for (question, hit), own in rankings.items()
        ]

    def _main_rows(self) -> Rows:
        return self.to_json()

    def blocks(self) -> Iterator[Block]:
        if not (found := self.to_json()):
            yield f"No hit was superseded in the run {self.run.run_id}."
            return
        rows = [
            {"question": row["question_id"], "unit": row["unit_id"], "superseded by": row["superseded_by"]}
            | {"rule": row["rule"]}
            | {name: _against(row[name], row[f"superior_{name}"]) for name in ("doc_type", "date", "relevance")}
            | {"arms": "all" if len(row["arms"]) == len(self.run.record.protocol.arms) else row["arms"]}
            for row in found
        ]
        yield Table("Superseded hits, each against the unit that stands over it", rows, whole=True)
        margin = self._policy.margin
        yield "Relevance is 1 for an arm's first hit, and is given as a range over the arms. " + (
            "This policy has no margin, so relevance saves no hit."
            if margin is None
            else f"A hit of a lower tier stays only if it is more relevant by over {margin}."
        )

    def _grounds(self, prefix: str, unit_id: str, other_id: str, rankings: list[Ranking]) -> dict[str, Any]:
        hits = {ranking.arm: self._hit(unit_id, ranking) for ranking in rankings}
        first = hits[rankings[0].arm]
        return {
            f"{prefix}doc_type": first.metadata["doc_type"] or None,
            f"{prefix}date": date_of(first, self._policy, self._hit(other_id, rankings[0])),
            f"{prefix}relevance": {arm: relevance_of(hit, self._policy) for arm, hit in hits.items()},
        }

    def _hit(self, unit_id: str, ranking: Ranking) -> Hit:
        frozen, snapshot = self.run.record.protocol, self._snapshot
        relevance = Stages.of(frozen.stages).supersession.relevance(
            ranking.scores[: frozen.candidates], frozen.candidates
        )
        entry = self._catalogue.of(snapshot.documents[snapshot.unit_documents[snapshot.positions[unit_id]]].document_id)
        return Hit(unit_id, relevance[ranking.unit_ids.index(unit_id)], "", entry.extra | entry.model_dump())

    @cached_property
    def _policy(self) -> Policy:
        return EvidenceSettings.from_stored(self.run.record.protocol.evidence, "The frozen [evidence]").policy

    @cached_property
    def _snapshot(self) -> Snapshot:
        return Snapshot(self.run.store, self.run.record.protocol.corpus.snapshot)

    @cached_property
    def _catalogue(self) -> Catalogue:
        return load_catalogue(self.run.store, self.run.record.protocol.corpus.catalogue)


def _against(own: object, superior: object) -> str:
    def text(value: object) -> str:
        ends = (min(value.values()), max(value.values())) if isinstance(value, Mapping) else (value,)
        return "–".join(dict.fromkeys(map(cell_text, ends)))

    return text(own) if own == superior else f"{text(own)} against {text(superior)}"


def supersessions(run: RunLike | None = None, *, study: StudyLike = None) -> Supersessions:
    """Each hit that a package set aside as superseded, with the superseding unit, the rule and the dates.

    Args:
        run: A run, its folder or its id. By default the study's newest.
        study: The study's folder. By default the one that holds the current folder.

    >>> row = workbench.supersessions().to_json()[0]
    >>> row["unit_id"], row["superseded_by"]
    ('ism-pages-2027:13051', 'ism-chapter-13:13051')
    """
    return Supersessions(find_run(run, study))
