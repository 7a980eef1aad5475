"""baseline, aliases and length-aware, against arithmetic and against bm25s."""

import json
import math

import pytest

from tests.ranking.benches import VOCABULARY, collection_of, hits, passages, rankers_of, write
from workbench.store.questions import Question

LEXICAL = ["baseline", "aliases", "length-aware", "cards", "semantic-cards"]


def test_baseline_counts_each_word_once_whatever_the_length(tmp_path):
    collection = passages(tmp_path, ["fee fee fee and many other words", "fee waiver", "other", ""])
    fee, waiver = 1 + 1584, 1 + 2321  # log2(1 + 4/2) = 1.5849…, log2(1 + 4/1) = 2.3219…
    assert hits(collection, "The fee, fee waiver?", "baseline") == {"1": fee + waiver, "0": fee}


def test_length_aware_is_bm25_with_empty_units_and_stop_words_in_the_lengths(tmp_path):
    collection = passages(tmp_path, ["the fee fee", "fee", "other words", ""])
    idf, mean = math.log(1 + 2.5 / 2.5), 6 / 4
    expected = {
        str(n): idf * tf * 2.2 / (tf + 1.2 * (0.25 + 0.75 * size / mean)) for n, tf, size in [(0, 2, 3), (1, 1, 1)]
    }
    assert hits(collection, "the fee", "length-aware") == pytest.approx(expected, abs=1e-12)


def test_aliases_doubles_the_questions_own_words_and_adds_its_concepts(tmp_path):
    collection = passages(tmp_path, ["savings", "capital", "severe", "income"], VOCABULARY)
    assert hits(collection, "is SDA savings", "aliases") == {"0": 2 * 2322, "1": 2322}


def test_aliases_adds_only_the_first_twelve_in_alphabetical_order(tmp_path):
    words = [f"x{letter}" for letter in "nmlkjihgfedcba"]
    table = "concept,label,alias\n" + "".join(f"c,zebra,{word}\n" for word in words)
    found = hits(passages(tmp_path, dict(zip(words, words, strict=True)), table), "zebra", "aliases")
    assert sorted(found) == sorted(words)[:12]


@pytest.mark.parametrize("kind", LEXICAL)
class TestEdges:
    def test_a_term_in_half_or_all_of_the_units_still_counts(self, tmp_path, kind):
        collection = passages(tmp_path, ["every one", "every half", "every two", "every half"])
        assert list(hits(collection, "half", kind)) == ["1", "3"]
        assert list(hits(collection, "every half", kind)) == ["1", "3", "0", "2"]

    def test_one_unit(self, tmp_path, kind):
        assert list(hits(passages(tmp_path, ["fee"]), "fee", kind)) == ["0"]

    def test_only_empty_units(self, tmp_path, kind):
        assert hits(passages(tmp_path, ["", "?"]), "late fee", kind) == {}

    @pytest.mark.parametrize("question", ["", "  ?", "what is the", "greenfly aphids"])
    def test_a_question_that_matches_nothing_has_no_hits(self, manuals, kind, question):
        assert hits(manuals, question, kind) == {}

    def test_ties_keep_the_files_order_and_ids_stay_text(self, tmp_path, kind):
        ids = ["9", "007", "1.10", "Part 6.(a)", "NA", *(f"u{n}" for n in range(500, 0, -1))]
        assert list(hits(passages(tmp_path, dict.fromkeys(ids, "late fee")), "fee", kind, depth=7)) == ids[:7]

    def test_signposts_of_a_segmented_document_are_never_returned(self, manuals, kind):
        found = hits(manuals, "hospital stays claim 1006 payment", kind)
        assert {manuals.snapshot.unit(manuals.snapshot.positions[unit]).role for unit in found} == {"rule"}


def test_signposts_do_not_count_in_the_statistics(manuals):
    assert hits(manuals, "driver", "baseline") == {"bus:2002": 1 + 3000}  # Seven paragraphs: log2(1 + 7/1) = 3.


def test_a_ready_cut_heading_is_a_passage_like_any_other(tmp_path):
    table = "id,document,label,text\nh,a,1,Late fees\np,a,1.1,A fee is due when a return is late.\n"
    collection = collection_of(tmp_path, [write(tmp_path / "passages.csv", table)])
    assert collection.snapshot.column("role") == ["heading", "rule"]
    assert list(hits(collection, "late", "length-aware")) == ["h", "p"]


@pytest.fixture(scope="module")
def scifact(data, tmp_path_factory):
    rows = [line.split("\t") for line in (data / "scifact/qrels/test.tsv").read_text().splitlines()[1:]]
    claims = [json.loads(line) for line in (data / "scifact/queries.jsonl").read_text().splitlines()]
    grades = {claim: {unit: int(grade) for own, unit, grade in rows if own == claim} for claim, _, _ in rows}
    questions = [Question(claim["_id"], claim["text"]) for claim in claims if claim["_id"] in grades]
    collection = collection_of(tmp_path_factory.mktemp("scifact"), [data / "scifact/corpus.jsonl"])
    arm = {"kind": "length-aware", "analyzer": "english", "k1": 0.9, "b": 0.4}
    return collection, questions, rankers_of(collection, arm).rank("length-aware", questions, 10), grades


def test_scifact_is_within_0_015_of_anserini(scifact):
    import pytrec_eval

    _, questions, rankings, grades = scifact
    run = {row.question_id: {unit: -float(rank) for rank, unit in enumerate(row.unit_ids)} for row in rankings}
    values = pytrec_eval.RelevanceEvaluator(grades, {"ndcg_cut_10"}).evaluate(run).values()
    assert sum(value["ndcg_cut_10"] for value in values) / len(questions) == pytest.approx(0.6789, abs=0.015)


def test_scores_agree_with_bm25s_on_the_same_tokens(scifact):
    import bm25s

    collection, questions, rankings, _ = scifact
    analyzer = collection.analyzer("english")
    peer = bm25s.BM25(k1=0.9, b=0.4, method="lucene", dtype="float64")
    peer.index([analyzer.unit_terms(text.decode()) for text in collection.snapshot.search_texts()], show_progress=False)
    for question, ranking in zip(questions, rankings, strict=True):
        scores = 1.9 * peer.get_scores(sorted(set(analyzer.unit_terms(question.text))))
        positions = [collection.snapshot.positions[unit] for unit in ranking.unit_ids]
        assert ranking.scores == pytest.approx(scores[positions], abs=1e-9)
        assert ranking.scores == pytest.approx(sorted(scores)[::-1][: len(positions)], abs=1e-9)
