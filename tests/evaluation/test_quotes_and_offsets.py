"""Labels given as quotations and as offsets score the same, however the text is cut and ranked."""

import csv
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.corpus.build import build_snapshot
from workbench.corpus.cuts.kinds import Outline, PythonCut, SectionCut, SentenceCut, UnitCut, WindowCut
from workbench.evaluation.judgments import LabelEntry, judge_units, labelled_text
from workbench.evaluation.scoring import Output, Scorer
from workbench.protocol.question_files import read_judgments
from workbench.recomputation.independent.spans import span_value
from workbench.store.arms import Ranking
from workbench.store.questions import Question
from workbench.store.store import PendingStore

TEXT = """\
1. Savings above £6,000 reduce the award. A “tariff income” is as-
sumed for each further €250.

2. Stays abroad – even in Curaçao – end it after four weeks. Tell our office’s staff.

3. 住院不影响补助。 Hospital care never does,
\fhowever long that lasts.

4. Appeals go to an independent tribunal. Its decision binds everyone.
"""
#: Page, start and end of each word, with the word.
WORDS = [
    (number, *word.span(), word[0].decode())
    for number, page in enumerate(TEXT.encode().split(b"\f"), 1)
    for word in re.finditer(rb"\S+", page)
]
QUESTIONS = [Question("q", "")]
RETYPED = str.maketrans("“”’–", '""\'-')


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """A folder, a snapshot of the text, and each kind of cut of it."""
    folder = tmp_path_factory.mktemp("quotes")
    (folder / "rules.txt").write_text(TEXT, encoding="utf-8")
    snapshot = build_snapshot(PendingStore(), [folder / "rules.txt"])
    outline = Outline(snapshot, np.arange(len(snapshot)) // 2, np.ones(len(snapshot), bool))
    kinds = [UnitCut(), SectionCut(), WindowCut(bytes=37), WindowCut(bytes=60, overlap=25), SentenceCut(bytes=70)]
    by_comma = PythonCut(call="own.py:split").apply_with(outline, lambda _, text: text.split(", "))
    return folder, snapshot, [*(kind.apply(outline) for kind in kinds), by_comma]


def labels_from(path, rows, snapshot):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return list(map(LabelEntry._make, read_judgments(path, snapshot).entries.states.values()))


def as_offsets(words):
    """A span for each page that the words lie on. Where they run on, the first reaches the end of its page."""
    (first_page, start, _, _), (last_page, _, end, _) = words[0], words[-1]
    if first_page == last_page:
        return [(first_page, start, end)]
    return [(first_page, start, len(TEXT.encode().split(b"\f")[0])), (last_page, 0, end)]


@given(
    runs=st.dictionaries(st.integers(0, len(WORDS) - 3), st.integers(3, 15), min_size=1, max_size=3),
    budget=st.integers(1, 500),
    shuffler=st.randoms(use_true_random=False),
)
def test_quotations_and_offsets_score_the_same_under_every_cut(corpus, runs, budget, shuffler):
    folder, snapshot, cuts = corpus
    chosen = [WORDS[first : first + count] for first, count in runs.items()]
    quotes = [" ".join(word[3] for word in words).replace("as- ", "as").translate(RETYPED) for words in chosen]
    spans = [span for words in chosen for span in as_offsets(words)]
    quoted = [["qid", "document", "quote", "grade"], *(["q", "rules", quote, 1] for quote in quotes)]
    spanned = [["qid", "document", "page", "start", "end", "grade"], *(["q", "rules", *span, 1] for span in spans)]
    names = [f"SpanR@{budget}", f"SpanP@{budget}", "nDCG@10"]

    def scorer(rows, extent):
        labels = labels_from(folder / "judgments.csv", rows, snapshot)
        judgments, _ = judge_units(labels, QUESTIONS, snapshot, extent)
        return Scorer(QUESTIONS, judgments, lambda: labelled_text(labels, snapshot, extent), (), snapshot, 16)

    by_quotes, by_offsets = scorer(quoted, "start"), scorer(spanned, "span")
    for cut in cuts:
        order = shuffler.sample(range(len(cut)), len(cut))
        units = list(dict.fromkeys(snapshot.unit_ids[unit] for chunk in order for unit in cut.units[chunk]))
        ranking = Ranking("arm", "q", units, [], None if cut.is_units else list(map(cut.places, order)))
        found = by_quotes.measure(names, [Output("arm", [ranking])])
        assert found == by_offsets.measure(names, [Output("arm", [ranking])])
        for name in names[:2]:
            assert found[name].mean("arm") == span_value(name, ranking, [("rules", *span) for span in spans], snapshot)
