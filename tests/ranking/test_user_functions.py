"""`python` and `rerank` arms, and kinds and cuts from an installed package."""

import sys
from types import SimpleNamespace as Object

import pandas as pd
import pytest

import workbench
from tests.ranking.studies import BM25, QUESTIONS
from tests.studies import edit
from workbench.corpus.build import build_snapshot
from workbench.errors import InputError
from workbench.ranking.placing import Placer
from workbench.store.store import PendingStore

MINE = {"name": "mine", "kind": "python", "call": "../search.py:search"}
LOGGING = """
import time
from pathlib import Path
HERE = Path(__file__).parent

def search(text):
    print("searching")
    with open(HERE / "calls", "a") as calls:
        calls.write(text + "\\n")
    if "hospital" in text and (HERE / "down").exists():
        raise ConnectionError("the service is down")
    time.sleep(0.02)
    return ["fuel:1002", "bus:2001"]
"""


def calls(trial):
    """Since the last look."""
    made = (trial.root / "calls").read_text().splitlines() if (trial.root / "calls").exists() else []
    (trial.root / "calls").unlink(missing_ok=True)
    return made


def test_only_freezing_and_a_new_question_call_the_function(trial, capsys):
    file = trial.write("search.py", LOGGING)
    trial.write("run", "q1 Q0 fuel:1002 1 1 x\n")
    trial.freeze(MINE, {"name": "file", "kind": "external", "path": "../run"})
    said = capsys.readouterr()
    assert (len(calls(trial)), said.out) == (3, "") and "Running search.py." in said.err
    trial.run()
    assert not trial.freeze().created and trial.ask("Is my pass valid abroad?", arm="mine") and calls(trial) == []
    costs = trial.files.record.costs
    assert costs["mine"].warm_ms > 20 and costs["file"].warm_ms is None
    assert "not measured" in (next(trial.result.folder.rglob("brief.html"))).read_text()
    assert trial.ask("New?", arm="mine")[0] == "fuel:1002" and calls(trial) == ["New?"]
    assert workbench.explore(study=trial.root).ask("Newer?", ["mine"]).sides and calls(trial) == ["Newer?"]
    assert trial.ask("Draft?", arm="mine", draft=True) and calls(trial) == ["Draft?"]
    file.unlink()
    trial.recompute()
    with pytest.raises(InputError, match=r"needs search\.py as it was frozen"):
        workbench.explore(study=trial.root).ask("Newest?", ["mine"])


def test_what_is_asked_again(trial):
    file = trial.write("search.py", LOGGING)
    trial.freeze(MINE)
    calls(trial)
    trial.write("data/questions.csv", QUESTIONS.replace("my pass", "a pass"))
    assert trial.freeze().created and calls(trial) == ["Is a pass valid abroad?"]
    assert not trial.freeze(refresh=True).created and len(calls(trial)) == 3
    edit(file, '"fuel:1002", ', "")
    assert trial.freeze().changes == ["search.py (arms.mine.call) has changed"] and len(calls(trial)) == 3


def test_a_failure_shows_the_users_traceback_freezes_nothing_and_is_resumed(trial):
    trial.write("search.py", LOGGING)
    down = trial.write("down", "")
    with pytest.raises(InputError) as refusal:
        trial.freeze(MINE)
    message = str(refusal.value)
    assert 'failed on question "q3"' in message and 'search.py", line 11, in search' in message
    assert "ConnectionError: the service is down" in message and "user_code" not in message
    assert not (trial.root / "store/records").exists() and len(calls(trial)) == 3
    down.unlink()
    assert trial.ask("Draft?", draft=True) and calls(trial) == ["Draft?"]
    assert trial.freeze().created and calls(trial) == ["How long is payment kept in hospital?"]


def test_a_refresh_resumes_only_a_refresh(trial, capsys):
    trial.write("search.py", LOGGING)
    trial.state(MINE)
    down = trial.write("down", "")
    for refresh, asked in [(False, 3), (True, 3), (True, 1)]:
        with pytest.raises(InputError, match="the service is down"):
            trial.freeze(refresh=refresh)
        assert len(calls(trial)) == asked
    assert capsys.readouterr().err.count('"mine" resumes with 2 answers') == 1
    down.unlink()
    assert trial.freeze(refresh=True).created and not list(trial.root.glob("store/cache/answers/*"))


def test_a_service_whose_hits_were_all_refused_is_asked_again(trial):
    trial.write("search.py", "def search(text):\n    return open(__file__ + '.hits').readlines()")
    trial.write("search.py.hits", "other:1\n")
    with pytest.raises(InputError, match="None of the 3 hits"):
        trial.freeze(MINE)
    trial.write("search.py.hits", "fuel:1002\n")
    trial.freeze()
    assert trial.run()["mine", "q1"].unit_ids == ["fuel:1002"]


def test_a_row_of_a_table_of_passages_is_a_document(tmp_path):
    (tmp_path / "rows.csv").write_text("id,text\na,Dogs pay. Ferries\nb,Cats ride. Dogs pay.\n")
    placer = Placer(build_snapshot(PendingStore(), [tmp_path / "rows.csv"]))
    answer = placer.place_all([{"document_id": "b"}, {"document_id": "b", "text": "Dogs pay."}, "Ferries\n"])
    assert (answer["hits"], answer["ambiguous"]) == ([1, [[1, 11, 20]], [[0, 10, 17]]], [])


@pytest.mark.parametrize(
    "code, cause",
    [
        ("def serch(text): ...", 'Did you mean "serch"'),
        ("def search(text) return", "SyntaxError"),
        ("import not_installed", "could not be loaded"),
        ("async def search(text): ...", "async def"),
        ("def search(text): pass", "it gave None"),
        ("def search(text): return [7]", "give ids as text"),
        ("def search(text): return ['a', 'b']", "None of the 6 hits"),
        ("def search(text): raise SystemExit(0)", "SystemExit"),
    ],
)
def test_a_function_that_cannot_work_is_refused(trial, code, cause):
    trial.write("search.py", code)
    with pytest.raises(InputError, match=cause):
        trial.freeze(MINE)


def test_a_hit_that_lies_nowhere_keeps_its_rank_and_costs_its_bytes(trial):
    trial.write("search.py", "def search(text):\n    return ['no such text ' * 20, 'nowhere', 'fuel:1002', 'bus:2001']")
    trial.write("score.py", "def score(text, texts):\n    return ['pass' in each for each in texts]")
    frozen = trial.freeze(MINE, {"name": "again", "kind": "rerank", "call": "../score.py:score"})
    assert any("6 hits could not be found" in notice for notice in frozen.notices)
    rankings = trial.run()
    assert rankings["mine", "q1"].unit_ids == ["(not placed 1)", "(not placed 2)", "fuel:1002", "bus:2001"]
    assert rankings["again", "q1"].unit_ids[1:] == ["(not placed 2)", "bus:2001", "fuel:1002"]
    assert (trial.measure("nDCG@10")["mine", "q1"], trial.measure("SpanR@200")["mine", "q1"]) == (0.5, 0)


def test_every_form_of_hit_is_placed(manuals):
    snapshot, placer = manuals.snapshot, Placer(manuals.snapshot)
    position = snapshot.positions["fuel:1003"]
    page, start, _ = snapshot.spans(position)[0]
    span = [int(snapshot.span_table[snapshot.span_offsets[position], 1]), start + 5, start + 18]
    document = Object(page_content="Capital\n above", metadata={"unit_id": "fuel:1003"})
    forms = {
        repr(position): ["fuel:1003", {"unit_id": "fuel:1003"}, ("fuel:1003", 2.0), Object(text="", id_="fuel:1003")],
        repr([span]): [
            "Capital   above",
            {"text": "Capital above"},
            {"document_id": "fuel", "page": page, "start": start + 5, "end": start + 18},
            ("fuel", page, start + 5, start + 18),
            document,
            Object(node=Object(text="Capital above", metadata={"file_name": "fuel.md"}), score=0.5),
        ],
        repr([[span[0], 0, len(snapshot.page_bytes("fuel", 1))]]): ["fuel", {"document_id": "fuel"}],
        "[[-1, 0, 0]]": ["1003", ("fuel", 1, 0, 10**6), ("fuel", 9, 0, 5)],
    }
    for expected, hits in forms.items():
        assert [repr(placer.place_all([hit])["hits"][0]) for hit in hits] == [expected] * len(hits)
    for whole in (
        pd.DataFrame({"docno": ["fuel:1003"], "score": [3.0]}),
        {"fuel:1003": 3},
        pd.Series({"fuel:1003": 3}),
    ):
        assert [placer.place_all(whole)[key] for key in ("hits", "scores")] == [[position], [3.0]]


def test_the_order_given_stands_and_doubts_are_noted(manuals):
    twice, elsewhere = "a person who lives abroad", {"text": "a person who lives abroad", "document_id": "fuel"}
    answer = Placer(manuals.snapshot).place_all([("bus:2001", 0.1), ("bus:2001", 0.2), (twice, 0.3), (elsewhere, 0.4)])
    assert (answer["repeated"], answer["ambiguous"], answer["scores"]) == ([2], [3], [1, 1 / 2, 1 / 3])


def test_a_reranker_orders_the_top_and_leaves_the_rest(trial):
    trial.write(
        "search.py", "def search(text):\n    return {'fuel:1001': 9, 'fuel:1002': 8, 'fuel:1003': 1, 'bus:2001': 0}"
    )
    trial.write(
        "score.py", "def score(text, texts):\n    return [int(each[3]) if each[0] == '1' else 0 for each in texts]"
    )
    alone = {"name": "alone", "kind": "rerank", "top": 3, "call": "../score.py:score"}
    blended = {"name": "blended", "kind": "rerank", "builds_on": "alone", "weight": 0.5}
    trial.freeze(blended | {"of": "mine"}, alone | {"of": "mine"}, MINE)
    rankings = trial.run()
    assert rankings["alone", "q1"].unit_ids == ["fuel:1003", "fuel:1002", "fuel:1001", "bus:2001"]
    assert rankings["blended", "q1"].unit_ids == ["fuel:1002", "fuel:1001", "fuel:1003", "bus:2001"]
    assert rankings["blended", "q1"].scores == [1 + (0.5 + 7 / 8) / 2, 1.5, 1.5, 3 / 4]
    trial.write("score.py", "def score(text, texts):\n    return [1]")
    with pytest.raises(InputError, match="a finite number for each of the 3 texts"):
        trial.freeze()


def test_an_installed_package_adds_a_kind_and_a_cut_and_is_not_needed_to_recompute(trial, monkeypatch):
    trial.write("site/shortest-1.dist-info/METADATA", "Name: shortest\nVersion: 1\n")
    entries = "[workbench.kinds]\nshortest = shortest:build\n[workbench.cuts]\nlines = shortest:lines\n"
    trial.write("site/shortest-1.dist-info/entry_points.txt", entries)
    trial.write(
        "site/shortest.py",
        "def build(units, count):\n    return lambda _: sorted(units, key=lambda unit: len(unit['text']))[:count]\n"
        "def lines(text):\n    return text.splitlines()\n",
    )
    with monkeypatch.context() as patch:
        patch.syspath_prepend(trial.root / "site")
        lines = {**BM25, "cut": {"kind": "lines"}}
        trial.freeze({"name": "short", "kind": "shortest", "count": 2}, lines)
        assert trial.freeze({"name": "short", "kind": "shortest", "count": 1}, lines).created
        rankings = trial.run()
    del sys.modules["shortest"]
    assert rankings["short", "q1"].unit_ids == ["fuel:1004"] and rankings["bm25", "q1"].spans
    trial.recompute()
