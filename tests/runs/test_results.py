import json

import workbench
from tests.studies import PROTOCOL, tiny_study

CARDS = """
[[arms]]
name = "cards"
kind = "cards"
title_weight = 0
section_weight = 0

[[arms]]
name = "fusion"
kind = "fusion"
of = ["bm25", "cards"]
"""


def test_the_card_index_is_the_bytes_of_the_fields_that_an_arm_indexes(tmp_path):
    protocol = tiny_study(tmp_path, protocol=PROTOCOL + CARDS)
    rows = [{"_id": "007", "heading": "Savings of £1", "text": "They count."}, {"_id": "1.10", "text": "Abroad."}]
    (tmp_path / "data/corpus.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    workbench.freeze(protocol)
    costs = workbench.run(protocol, notebook=False).record.costs
    sizes = {arm: cost.card_index_bytes for arm, cost in costs.items()}
    assert sizes == {"baseline": 0, "bm25": 0, "cards": 14, "fusion": 14}


def test_a_single_question_has_a_cold_latency_and_no_warm_one(tmp_path):
    protocol = tiny_study(tmp_path, questions="question_id,text\n01,Do savings count?\n")
    workbench.freeze(protocol)
    cost = workbench.run(protocol, notebook=False).record.costs["bm25"]
    assert cost.cold_ms > 0
    assert cost.warm_ms is None
