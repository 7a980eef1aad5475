"""All that freezing derives from the sources: units, links, cards and what the arms need."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from workbench.cards.fields import WrittenBy
from workbench.cards.semantic import write_semantic_cards
from workbench.cards.structural import write_structural_cards
from workbench.cards.vocabulary import Vocabulary, write_vocabulary
from workbench.cores import beside
from workbench.corpus.build import build_snapshot
from workbench.corpus.catalogue import read_catalogue
from workbench.corpus.editions.dates import find_editions, with_dates
from workbench.corpus.languages.words import read_words
from workbench.corpus.links import write_links
from workbench.errors import InputError, at
from workbench.evaluation.judgments import questions_of
from workbench.evidence.profiles import write_profiles
from workbench.evidence.settings import EvidenceSettings
from workbench.evidence.supplied import write_rationales
from workbench.protocol.draft import Draft
from workbench.protocol.editions import NO_EDITIONS, TABLES, Tables, derive_period, question_dates, with_periods
from workbench.protocol.retriever import Retriever, open_collection
from workbench.ranking.arms import freeze_arms, needs_semantic_cards
from workbench.ranking.kind import Freezing
from workbench.ranking.periods import Periods
from workbench.ranking.stopwords import stop_lists
from workbench.store.catalogue import Catalogue, load_catalogue, write_catalogue
from workbench.store.digests import digest_file
from workbench.store.editions import Editions, load_editions
from workbench.store.protocols import FrozenCorpus, FrozenProtocol
from workbench.store.questions import Question
from workbench.store.snapshot import Snapshot
from workbench.store.store import PendingStore, Store

#: From this many units, finding their concepts takes several times as long as starting a second process for it.
SHARED_UNITS = 1000


def derive_snapshot(store: Store, draft: Draft, sources: Sequence[Path] = ()) -> Snapshot:
    """Of the protocol's sources, or of others cut in the same way."""
    words = read_words(draft.path("corpus.words"))
    return build_snapshot(store, sources or draft.sources, draft.spec.corpus.numbering, words)


def derive_retriever(store: Store, draft: Draft, snapshot: Snapshot, freezing: Freezing) -> Retriever:
    """Only the arms see the questions: nothing that makes a card does."""
    corpus = _derive_corpus(store, draft, snapshot, freezing.questions)
    collection = open_collection(snapshot, corpus, draft.stages)
    catalogue, periods = load_catalogue(store, corpus.catalogue), None
    if editions := load_editions(store, corpus.editions):
        periods = Periods(collection, editions, partial(derive_period, snapshot, catalogue, editions, _tables(draft)))
    freezing = replace(
        freezing,
        catalogue=catalogue,
        periods=periods,
        columns={key: {"kind": kind} | draft.question_columns.get(key, {}) for key, _, kind in freezing.questions},
        reworded_since=partial(_reworded_since, store, freezing.questions),
    )
    arms = freeze_arms(draft.spec.arms, draft.base, collection, freezing)
    evidence = EvidenceSettings.model_validate(draft.spec.evidence.model_dump(exclude={"rationales"}))
    budget, ignore = draft.spec.budget, bool(draft.spec.questions.ignore_identical_ids)
    evidence = evidence.completed(arms, collection.vocabulary.concepts, draft.depth - budget.candidates)
    return Retriever(
        collection, corpus, arms, evidence, budget.candidates, budget.package_bytes, draft.stages, ignore, periods
    )


def _reworded_since(store: Store, questions: Sequence[Question], path: Path) -> list[str]:
    """The questions that had other words when a file with this content was first frozen in the study."""
    digest, protocols = digest_file(path), store.records(FrozenProtocol).values()
    having = [frozen for frozen in protocols if any(file.digest == digest for file in frozen.inputs)]
    if not having:
        return []
    first = min(having, key=lambda frozen: frozen.frozen_at)
    then = {question.question_id: question.text for question in questions_of(store, first.questions.binding)}
    return [key for key, text, _ in questions if then.get(key, text) != text]


def _derive_corpus(store: Store, draft: Draft, snapshot: Snapshot, questions: Sequence[Question]) -> FrozenCorpus:
    catalogue = read_catalogue(draft.path("corpus.catalogue"))
    if editions := dated_editions(draft, snapshot, catalogue):
        catalogue = with_dates(catalogue, editions)
        editions = with_periods(store, snapshot, catalogue, editions, questions, _tables(draft))
    find_concepts = partial(_vocabulary_apart, snapshot, draft.path("corpus.vocabulary"))
    with beside(find_concepts, pays=len(snapshot) >= SHARED_UNITS) as found_concepts:
        structural = write_structural_cards(store, snapshot, catalogue)
        semantic = _semantic_cards(store, draft, snapshot, structural)
        if editions:
            links = editions.periods[editions.starts[-1]].links
        else:
            links = write_links(store, snapshot, catalogue, draft.path("corpus.links"))
        vocabulary = _taken_over(store, *found_concepts())
    return FrozenCorpus(
        snapshot=snapshot.digest,
        catalogue=write_catalogue(store, catalogue),
        links=links,
        vocabulary=vocabulary,
        stopwords=store.put_json(stop_lists(draft.path("corpus.stopwords"), _analyzers(draft)), "stop words"),
        profiles=write_profiles(store, draft.path("corpus.profiles"), snapshot, Vocabulary(store, vocabulary)),
        rationales=write_rationales(store, draft.path("evidence.rationales")),
        structural_cards=structural,
        semantic_cards=semantic,
        editions=store.put(editions.to_bytes(), "editions") if editions else None,
    )


def dated_editions(draft: Draft, snapshot: Snapshot, catalogue: Catalogue) -> Editions | None:
    """With the dates of the questions. Without editions, a column `as_of` is a column like any other."""
    path, asked, as_of = draft.path("corpus.catalogue"), draft.path("questions.path"), draft.spec.questions.as_of
    editions = find_editions(snapshot, catalogue, at(path)) if path else None
    if editions and asked:
        dates = question_dates(draft.question_columns, at(asked))
        return Editions(documents=editions.documents, as_of=as_of or "", questions=dates)
    if as_of:
        raise InputError(f"{draft.file.at(['questions', 'as_of'])}: {NO_EDITIONS}")
    return None


def _tables(draft: Draft) -> Tables:
    return {key: draft.path(key) for key in TABLES}


def _analyzers(draft: Draft) -> list[str]:
    """Those of the arms, of the packages and of a sweep."""
    swept = draft.spec.sweep.grid.get("analyzer", []) if draft.spec.sweep else []
    named = [*(arm.settings.get("analyzer") for arm in draft.arms), draft.spec.evidence.analyzer, *swept]
    return [name for name in named if isinstance(name, str)]


def _semantic_cards(store: Store, draft: Draft, snapshot: Snapshot, structural: str) -> str | None:
    if not (draft.spec.cards or needs_semantic_cards(draft.arms)):
        return None
    written_by: WrittenBy = draft.spec.cards.written_by if draft.spec.cards else "extractive"
    table, prompt = draft.path("cards.path"), draft.path("cards.prompt")
    return write_semantic_cards(store, snapshot, structural, table, written_by, prompt)


def _vocabulary_apart(snapshot: Snapshot, table: Path | None) -> tuple[PendingStore, str]:
    """Writes the vocabulary to a scratch store, which a second process can return. Gives that and the digest."""
    scratch = PendingStore()
    return scratch, write_vocabulary(scratch, table, snapshot)


def _taken_over(store: Store, scratch: PendingStore, digest: str) -> str:
    for item in scratch.bound:
        store.put(scratch.get(item.digest, item.name), item.name, holds_source_text=item.holds_source_text)
    return digest
