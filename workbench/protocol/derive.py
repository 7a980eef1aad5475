"""All that freezing derives from the sources: units, links, cards and what the arms need."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from workbench.cards.fields import WrittenBy
from workbench.cards.semantic import write_semantic_cards
from workbench.cards.structural import write_structural_cards
from workbench.cards.vocabulary import Vocabulary, write_vocabulary
from workbench.cluster import MapFunction
from workbench.cores import beside
from workbench.corpus.build import build_snapshot
from workbench.corpus.catalogue import read_catalogue
from workbench.corpus.links import write_links
from workbench.evidence.profiles import write_profiles
from workbench.evidence.settings import EvidenceSettings
from workbench.evidence.stages import STAGES
from workbench.evidence.supplied import write_rationales
from workbench.protocol.draft import Draft
from workbench.protocol.retriever import Retriever, open_collection
from workbench.ranking.arms import freeze_arms, needs_semantic_cards
from workbench.ranking.stopwords import read_stopwords
from workbench.store.catalogue import write_catalogue
from workbench.store.protocols import FrozenCorpus
from workbench.store.questions import Question
from workbench.store.snapshot import Snapshot
from workbench.store.store import PendingStore, Store

#: From this many units, finding their concepts takes several times as long as starting a second process for it.
SHARED_UNITS = 1000


def derive_snapshot(store: Store, draft: Draft) -> Snapshot:
    return build_snapshot(store, draft.sources, numbering=draft.spec.corpus.numbering)


def derive_retriever(
    store: Store, draft: Draft, snapshot: Snapshot, questions: Sequence[Question], spread: MapFunction = map
) -> Retriever:
    """Only the arms see the questions, to embed them: nothing that makes a card does."""
    corpus = _derive_corpus(store, draft, snapshot)
    collection = open_collection(snapshot, corpus)
    arms = freeze_arms(draft.arms, draft.spec.arms, draft.base, collection, questions, spread)
    evidence = EvidenceSettings.model_validate(draft.spec.evidence.model_dump(exclude={"rationales"}))
    budget = draft.spec.budget
    evidence = evidence.completed(arms, collection.vocabulary.concepts, draft.depth - budget.candidates)
    return Retriever(collection, corpus, arms, evidence, budget.candidates, budget.package_bytes, STAGES)


def _derive_corpus(store: Store, draft: Draft, snapshot: Snapshot) -> FrozenCorpus:
    catalogue = read_catalogue(draft.path("corpus.catalogue"))
    find_concepts = partial(_vocabulary_apart, snapshot, draft.path("corpus.vocabulary"))
    with beside(find_concepts, pays=len(snapshot) >= SHARED_UNITS) as found_concepts:
        structural = write_structural_cards(store, snapshot, catalogue)
        semantic = _semantic_cards(store, draft, snapshot, structural)
        links = write_links(store, snapshot, catalogue, draft.path("corpus.links"))
        vocabulary = _taken_over(store, *found_concepts())
    return FrozenCorpus(
        snapshot=snapshot.digest,
        catalogue=write_catalogue(store, catalogue),
        links=links,
        vocabulary=vocabulary,
        stopwords=store.put_json(read_stopwords(draft.path("corpus.stopwords")), "stop words"),
        profiles=write_profiles(store, draft.path("corpus.profiles"), snapshot, Vocabulary(store, vocabulary)),
        rationales=write_rationales(store, draft.path("evidence.rationales")),
        structural_cards=structural,
        semantic_cards=semantic,
    )


def _semantic_cards(store: Store, draft: Draft, snapshot: Snapshot, structural: str) -> str | None:
    if not (draft.spec.cards or needs_semantic_cards(draft.arms)):
        return None
    written_by: WrittenBy = draft.spec.cards.written_by if draft.spec.cards else "extractive"
    table, prompt = draft.path("cards.path"), draft.path("cards.prompt")
    return write_semantic_cards(store, snapshot, structural, table, written_by, prompt)


def _vocabulary_apart(snapshot: Snapshot, table: Path | None) -> tuple[PendingStore, str]:
    """In a scratch store, which another process can hand over."""
    scratch = PendingStore()
    return scratch, write_vocabulary(scratch, table, snapshot)


def _taken_over(store: Store, scratch: PendingStore, digest: str) -> str:
    for item in scratch.bound:
        store.put(scratch.get(item.digest, item.name), item.name, holds_source_text=item.holds_source_text)
    return digest
