"""Words broken at a line's end, and raised numbers."""

import random

import pytest

import workbench
from workbench.ranking.analyzers import make_analyzer
from workbench.recomputation.independent.words import Tokeniser

TEXT = "compen-\n  sation of 10³ m². ²Boats"


def test_version_2_mends_what_version_1_leaves():
    assert make_analyzer("plain", [], 1).unit_terms(TEXT) == ["compen", "sation", "of", "103", "m2", "2boats"]
    assert make_analyzer("plain", []).unit_terms(TEXT) == [
        "compen",
        "sation",
        "compensation",
        "of",
        "10",
        "m2",
        "boats",
    ]


def test_both_parts_of_a_broken_word_are_marked():
    assert [TEXT[a:b] for a, b in make_analyzer("english", []).matches("compensations", TEXT)] == ["compen", "sation"]


@pytest.mark.parametrize("name", ["plain", "english", "german", "turkish", "cjk"])
def test_both_implementations_mend_alike(name):
    draw = random.Random(0)
    pieces = ["ab", "ü", "船舶", "-\n", "-\n", "-\r\n ", "-", " ", "10", "³", "⁴", "_", ".", "x" * 29]
    first, second = make_analyzer(name, []), Tokeniser(name, [])
    for _ in range(1000):
        text = "".join(draw.choices(pieces, k=9))
        assert first.unit_terms(text) == second.unit(text), text


@pytest.mark.parametrize("analyzer", ["english", "cjk"])
def test_a_run_finds_a_broken_word_and_recomputes(tmp_path, analyzer):
    (tmp_path / "protocols").mkdir()
    files = {
        "rules.txt": "1. Pay compen-\nsation.\n\n2. A tank holds 10³ litres.\n\n3. Berth 103 is free.\n",
        "q.csv": "question_id,text\nq1,compensation\nq2,103\n",
        "j.csv": "question_id,unit_id,grade\nq1,rules:1,1\nq2,rules:3,1\n",
        "p.toml": f"""name = "p"
corpus.sources = ["rules.txt"]
questions.path = "q.csv"
judgments = {{ path = "j.csv", labelled_by = "model" }}
arms = [
    {{ name = "a", kind = "length-aware", analyzer = "{analyzer}" }},
    {{ name = "b", kind = "cards", builds_on = "a" }},
]
""",
    }
    for name, text in files.items():
        (tmp_path / "protocols" / name).write_text(text, encoding="utf-8")
    workbench.freeze(tmp_path / "protocols/p.toml")
    workbench.run(tmp_path / "protocols/p.toml", notebook=False)
    (run,) = tmp_path.glob("runs/p/*")
    for line in (run / "data/rankings.jsonl").read_text(encoding="utf-8").splitlines():
        assert ("rules:1" in line, "rules:2" in line) == ('"q1"' in line, False)
    assert workbench.recompute(run).ok
