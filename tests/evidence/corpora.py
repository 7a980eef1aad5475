"""A corpus with its rankers and packer, built in memory from files."""

import json

from workbench.cards.structural import StructuralCards, write_structural_cards
from workbench.cards.vocabulary import Vocabulary, write_vocabulary
from workbench.corpus.build import build_snapshot, source_files
from workbench.corpus.catalogue import read_catalogue
from workbench.corpus.links import write_links
from workbench.evidence.packing import Packer
from workbench.evidence.profiles import load_profiles, write_profiles
from workbench.evidence.settings import EvidenceSettings
from workbench.evidence.stages import STAGES
from workbench.ranking.arms import resolve_arms
from workbench.ranking.collection import Collection
from workbench.ranking.rankers import Rankers
from workbench.ranking.stopwords import read_stopwords
from workbench.store.arms import Ranking
from workbench.store.links import Links, store_links
from workbench.store.questions import Question
from workbench.store.store import PendingStore

FIRST = dict.fromkeys(STAGES, 1)
ARMS = [
    {"name": "stemmed", "kind": "length-aware", "analyzer": "english"},
    {"name": "cards", "kind": "cards", "builds_on": "stemmed"},
]


class Corpus:
    """`folder` has sources/ and, if it likes, documents.csv, vocabulary.csv, stopwords.txt and profiles.json."""

    def __init__(self, folder, sources="sources", store=None):
        def optional(name):
            return folder / name if (folder / name).exists() else None

        self.store = store = store or PendingStore()
        self.snapshot = snapshot = build_snapshot(store, source_files([folder / sources]))
        self.catalogue = read_catalogue(optional("documents.csv"))
        self.vocabulary = Vocabulary(store, write_vocabulary(store, optional("vocabulary.csv"), snapshot))
        structural = StructuralCards(store, write_structural_cards(store, snapshot, self.catalogue), snapshot)
        stopwords = read_stopwords(optional("stopwords.txt"))
        self.collection = Collection(store, snapshot, structural, None, self.vocabulary, stopwords)
        self.rankers = Rankers(self.collection, resolve_arms(ARMS, str))
        self.links = self.find_links()
        self.profiles = load_profiles(
            store, write_profiles(store, optional("profiles.json"), snapshot, self.vocabulary)
        )

    def find_links(self, table=None):
        return Links(self.store, write_links(self.store, self.snapshot, self.catalogue, table))

    def link(self, *links):
        """Replaces the links. Each is a unit id and a `Link` whose targets are unit ids."""
        at = self.snapshot.positions
        placed = [(at[source], link._replace(targets=tuple(map(at.get, link.targets)))) for source, link in links]
        self.links = Links(self.store, store_links(self.store, placed))
        return self

    def packer(self, budget=32768, candidates=16, links=None, rationales=None, stages=STAGES, **settings):
        links = self.links if links is None else links
        evidence = EvidenceSettings(**settings).completed([], self.vocabulary.concepts, hits_to_spare=100)
        supplied = {"": rationales or {}}
        return Packer(
            self.collection, links, self.catalogue, self.profiles, evidence, candidates, budget, supplied, stages
        )

    def ask(self, question, hits=None, rationales=None, arm="stemmed", **settings):
        """`hits` stand in for the arm's ranking."""
        asked, packer = Question("", question), self.packer(rationales=rationales, **settings)
        if hits is None:
            [ranking] = self.rankers.rank(arm, [asked], packer.hits_read)
        else:
            ranking = Ranking(arm, "", hits, [1 / rank for rank, _ in enumerate(hits, 1)])
        [record] = self.records(packer, arm, [asked], [ranking])
        return packer.hydrate(record, asked)

    def records(self, packer, arm, questions, rankings):
        of_arm = packer.stages.rationale.reads_arm
        matches = self.rankers.matches(arm, questions, rankings, packer.hits_read) if of_arm else None
        return packer.records(questions, rankings, matches)


def passages(folder, texts, files=None, store=None):
    """Ready-cut passages by id. An id such as `old:12` gives the document and the label."""
    lines = []
    for unit_id, text in texts.items():
        document, _, label = unit_id.partition(":")
        lines.append({"_id": unit_id, "text": text} | ({"document_id": document, "label": label} if label else {}))
    (folder / "corpus.jsonl").write_text("\n".join(map(json.dumps, lines)))
    for name, content in (files or {}).items():
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))
    return Corpus(folder, "corpus.jsonl", store)


def gaps_of(package, kind):
    return [gap for gap in package.record.gaps if gap.kind == kind]
