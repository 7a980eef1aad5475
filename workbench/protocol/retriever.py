"""A corpus with its arms and budget: what turns a question into a ranking and a package."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from workbench.cards.semantic import SemanticCards
from workbench.cards.structural import StructuralCards
from workbench.cards.vocabulary import Vocabulary
from workbench.errors import InputError
from workbench.evidence.package import Package
from workbench.evidence.packing import Packer
from workbench.evidence.profiles import load_profiles
from workbench.evidence.settings import EvidenceSettings
from workbench.evidence.supplied import load_rationales
from workbench.ranking.collection import Collection
from workbench.ranking.matches import Matches
from workbench.ranking.periods import Periods, by_period
from workbench.ranking.rankers import Rankers
from workbench.store.arms import FrozenArm, Ranking
from workbench.store.catalogue import load_catalogue
from workbench.store.editions import Editions
from workbench.store.links import Links
from workbench.store.packages import PackageRecord
from workbench.store.protocols import FrozenCorpus
from workbench.store.questions import Question
from workbench.store.snapshot import Snapshot


@dataclass(frozen=True)
class Retriever:
    """It reads only the store. Indexes are built when first needed and then kept, so keep it for more questions."""

    collection: Collection
    corpus: FrozenCorpus
    arms: Sequence[FrozenArm]
    evidence: EvidenceSettings
    candidates: int
    package_bytes: int
    #: The version of each stage.
    stages: Mapping[str, int]
    ignore_identical_ids: bool = False
    #: Where the corpus has editions.
    periods: Periods | None = None

    @property
    def editions(self) -> Editions | None:
        return None if self.periods is None else self.periods.editions

    @cached_property
    def rankers(self) -> Rankers:
        return Rankers(self.collection, self.arms, self.ignore_identical_ids, self.periods)

    @cached_property
    def packer(self) -> Packer:
        """The packer over all editions, which can fill in the text of any question's package."""
        return self._packer_in(None)

    @cached_property
    def _packer_in(self) -> Callable[[str | None], Packer]:
        return cache(self._new_packer)

    def _new_packer(self, period: str | None) -> Packer:
        store = self.collection.store
        collection, links = self.collection, Links(store, self.corpus.links)
        catalogue = load_catalogue(store, self.corpus.catalogue)
        if self.periods is not None and period is not None:
            collection, links = self.periods[period]
            catalogue = self.periods.editions.catalogue_in(period, catalogue)
        return Packer(
            collection,
            links,
            catalogue,
            profiles=load_profiles(store, self.corpus.profiles),
            settings=self.evidence,
            candidates=self.candidates,
            package_bytes=self.package_bytes,
            rationales=load_rationales(store, self.corpus.rationales),
            stages=self.stages,
            editions=self.editions,
            period=period,
        )

    def records(
        self, arm: FrozenArm | str, questions: Sequence[Question], rankings: Sequence[Ranking]
    ) -> list[PackageRecord]:
        """The record of a package for each question and its ranking by that arm."""

        def of_period(period: str | None, own: Sequence[int]) -> list[PackageRecord]:
            asked, ranked = [questions[at] for at in own], [rankings[at] for at in own]
            return self._packer_in(period).records(asked, ranked, self.matches(arm, asked, ranked))

        return by_period(self.editions, questions, of_period)

    def matches(
        self, arm: FrozenArm | str, questions: Sequence[Question], rankings: Sequence[Ranking]
    ) -> list[Matches] | None:
        """What the arm matched in its hits, if the protocol's rationales are built from that."""
        reads_arm = self.packer.stages.rationale.reads_arm
        return self.rankers.matches(arm, questions, rankings, self.packer.hits_read) if reads_arm else None

    def pack(self, question: Question, ranking: Ranking) -> Package:
        """One ranking's package, with its text."""
        [record] = self.records(ranking.arm, [question], [ranking])
        return self.packer.hydrate(record, question)

    def package(self, question: Question, arm: str | None = None) -> Package:
        """What one arm delivers; by default the last."""
        names = [each.name for each in self.arms]
        arm = names[-1] if arm is None else arm
        if arm not in names:
            raise InputError(f'The protocol has no arm "{arm}". Its arms are: {", ".join(names)}.')
        [ranking] = self.rankers.rank(arm, [question], self.packer.hits_read)
        return self.pack(question, ranking)


def open_collection(snapshot: Snapshot, corpus: FrozenCorpus, stages: Mapping[str, int]) -> Collection:
    store = snapshot.store
    return Collection(
        store,
        snapshot,
        StructuralCards(store, corpus.structural_cards, snapshot),
        SemanticCards(store, corpus.semantic_cards, snapshot) if corpus.semantic_cards else None,
        Vocabulary(store, corpus.vocabulary),
        store.get_json(corpus.stopwords, "stop words"),
        stages["analyzer"],
    )
