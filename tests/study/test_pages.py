import workbench
from tests.ranking.studies import BM25, Trial
from tests.widgets.reading import texts
from workbench.widgets import explorer


def test_the_explorer_shows_chunks_hits_and_labelled_text_on_the_page(tmp_path):
    trial = Trial(tmp_path)
    trial.write("data/judgments.csv", "question_id,document_id,quote,grade\nq2,bus,not valid,1\n")
    trial.write("search.py", "def search(text):\n    return ['no such text', 'bus:2001']")
    windows = {**BM25, "cut": {"kind": "window", "bytes": 50}}
    trial.freeze(windows, {"name": "mine", "kind": "python", "call": "../search.py:search", "builds_on": "bm25"})
    trial.run()
    exploration = workbench.explore(trial.result)
    answer = exploration.question("q2", ["bm25", "mine"])
    [stretches] = exploration.page(answer.question, answer.sides[0], "bus:2001").values()
    page = exploration.opened.snapshot.page_bytes("bus", 1).decode()
    assert "".join(each.text for each in stretches) == page
    assert "".join(each.text for each in stretches if each.is_labelled) == "not valid"
    assert "".join(each.text for each in stretches if 1 in each.hits) == page[50:100]
    assert sum(each.opens_chunk for each in stretches) == 3

    widget = explorer(exploration, question=answer.question.text)
    assert "could not be found in the sources" in widget.reasons.value
    widget.choose("bus:2001")
    assert len(texts(widget.reasons, "page")) == 2 and "<u>" in widget.reasons.value
