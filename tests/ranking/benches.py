"""Small collections with arms on them."""

import json

from workbench.cards.semantic import SemanticCards, write_semantic_cards
from workbench.cards.structural import StructuralCards, write_structural_cards
from workbench.cards.vocabulary import Vocabulary, write_vocabulary
from workbench.corpus.build import build_snapshot, source_files
from workbench.corpus.catalogue import read_catalogue
from workbench.pipeline.answers import Asker
from workbench.ranking.arms import freeze_arms, resolve_arms
from workbench.ranking.collection import Collection
from workbench.ranking.kind import Freezing
from workbench.ranking.rankers import Rankers
from workbench.ranking.stopwords import read_stopwords
from workbench.store.questions import Question
from workbench.store.store import PendingStore, Store

FUEL = """# Fuel grants

## Who can claim

1001 A claimant can get the winter fuel grant (WFG) where they are aged 66 or over.

1002 The WFG is not paid to a person who lives abroad.

1003 Capital above the limit ends entitlement.

## Stays in hospital

1004 Payment stops after four weeks.

1005 A claimant on IS keeps the grant for a year.

1006 - 1009
"""
BUS = """# Bus passes

## Losing a pass

2001 The pass is not valid for a person who lives abroad.

2002 A driver who sees a fuel leak must stop.
"""
CATALOGUE = "document_id,title,scope\nfuel,Help with heating,Winter Fuel Grant\nbus,Travel,Bus Pass\n"
VOCABULARY = """concept,label,alias,case_sensitive
income-support,Income Support,IS,true
capital,Capital,savings,false
sda-1,Severe Disablement Allowance,SDA,true
sda-2,Severe Disability Addition,SDA,true
"""


def write(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def collection_of(folder, sources, catalogue=None, vocabulary=None, cards=None):
    store = PendingStore(Store(folder / "store"))
    snapshot = build_snapshot(store, source_files(sources))
    structural = write_structural_cards(store, snapshot, read_catalogue(catalogue))
    cards = cards(snapshot) if callable(cards) else cards
    semantic = cards and SemanticCards(store, write_semantic_cards(store, snapshot, structural, cards), snapshot)
    concepts = Vocabulary(store, write_vocabulary(store, vocabulary, snapshot))
    cards = StructuralCards(store, structural, snapshot)
    return Collection(store, snapshot, cards, semantic, concepts, read_stopwords(None))


def passages(folder, texts, vocabulary=None):
    """Ready-cut passages. A list gets the ids "0", "1" and so on."""
    texts = texts if isinstance(texts, dict) else dict(enumerate(texts))
    lines = "".join(json.dumps({"_id": str(key), "text": text}) + "\n" for key, text in texts.items())
    table = vocabulary and write(folder / "vocabulary.csv", vocabulary)
    return collection_of(folder, [write(folder / "corpus.jsonl", lines)], vocabulary=table)


def manuals(folder):
    """Two manuals with a catalogue, a vocabulary, and a semantic card for paragraph 1003."""

    def cards(snapshot):
        page, start, end = snapshot.spans(snapshot.positions["fuel:1003"])[0]
        row = f"fuel,{page},{start},{end},Too much money in the bank"
        return write(folder / "cards.csv", f"document_id,page,start,end,subject\n{row}\n")

    sources = [write(folder / "fuel.md", FUEL), write(folder / "bus.md", BUS)]
    tables = write(folder / "documents.csv", CATALOGUE), write(folder / "vocabulary.csv", VOCABULARY)
    return collection_of(folder, sources, *tables, cards)


def where(key):
    return "/".join(map(str, key))


def rankers_of(collection, *stated, questions=(), map_function=map):
    """An arm is named after its kind unless it says otherwise."""
    stated = [{"name": arm["kind"], **arm} for arm in stated]
    base = collection.store.root.parent
    resolve_arms(stated, where)
    freezing = Freezing(list(questions), list(questions), Asker(collection.store.cache), map=map_function)
    arms = freeze_arms(stated, base, collection, freezing)
    rankers = Rankers(collection, arms)
    rankers.arms = arms
    return rankers


def hits(collection, question, kind, depth=100, **settings):
    """Unit id to score, best first."""
    return ranked(rankers_of(collection, {"kind": kind, **settings}), kind, question, depth)


def ranked(rankers, arm, question, depth=100):
    [ranking] = rankers.rank(arm, [Question("q", question)], depth)
    return dict(zip(ranking.unit_ids, ranking.scores, strict=True))
