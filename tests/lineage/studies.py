"""Small studies: a hiring stage, and a retrieval experiment whose measures can be worked out on paper."""

import json
import shutil
from typing import get_args

from workbench.lineage.views import view
from workbench.protocol.freeze import freeze
from workbench.protocol.replacement import close, replace
from workbench.runs.execute import run
from workbench.store.snapshot import Column, Document, write_snapshot
from workbench.store.study import Study

FIRST = {"c1": "advanced", "c2": "rejected", "c3": "rejected"}


def outcomes(exported):
    return {row["occurrence_id"]: row["outcome"] for row in exported.to_json()["entries"]}


def manual(store, text=b"1 Apples. 2 Pears.  "):
    """One page of the document `m`, with the unit `m:1` on its first ten bytes and `m:2` on the next ten."""
    columns = {name: ["", ""] for name in get_args(Column)} | {"unit_id": ["m:1", "m:2"]}
    layout = {"pages": [[0, 1, 0, 20]], "spans": [[0, 0, 0, 10], [1, 0, 10, 20]]}
    return write_snapshot(store, documents=[Document("m", "m.txt", "")], text=text, columns=columns, **layout)


class Stage:
    """The candidates at one hiring stage. A table is a dict of outcomes, or the text of a file."""

    def __init__(self, root):
        root.mkdir(exist_ok=True)
        self.root, self.store = root, Study(root).store

    def file(self, table, name="stage.csv"):
        if isinstance(table, dict):
            table = "occurrence_id,outcome\n" + "".join(f"{key},{value}\n" for key, value in table.items())
        (self.root / name).write_text(table)
        return self.root / name

    def close(self, table=FIRST, cohort="stage", regime="rules-1", **options):
        return close(self.file(table), cohort=cohort, regime=regime, study=self.root, **options).version

    def replace(self, table, supersedes, reason="correction", **options):
        options = {"by": "ada", "study": self.root} | options
        return replace("stage", self.file(table), supersedes=supersedes, reason=reason, **options).version

    def corrected(self, time="now", **options):
        return view("stage", corrected_as_of=time, study=self.root, **options)

    def recorded(self, time):
        return view("stage", as_recorded=time, study=self.root)

    def clone(self):
        return Stage(shutil.copytree(self.root, self.root.with_name(self.root.name + "-clone")))

    def merge(self, other):
        """As git does it: the files of both."""
        shutil.copytree(other.store.root, self.store.root, dirs_exist_ok=True)

    def fork(self):
        self.close()
        clone = self.clone()
        sides = self.replace(FIRST | {"c2": "advanced"}, 1), clone.replace(FIRST | {"c3": "advanced"}, 1)
        self.merge(clone)
        return sides


PASSAGES = {"u1": "apple orchard", "u2": "banana grove", "u3": "cherry garden", "u4": "damson hedge"}
QUESTIONS = "question_id,text\nq1,apple\nq2,banana\nq3,cherry\nq4,elderberry\n"
#: Each question finds at most its own fruit, so recall is 1, 1, 0 and 0.
JUDGMENTS = "question_id,unit_id,grade\nq1,u1,1\nq2,u2,1\nq3,u4,1\nq4,u4,1\n"


class Orchard:
    def __init__(self, root):
        self.root, self.study = root, Study(root)
        self.write("corpus.jsonl", "".join(json.dumps({"_id": k, "text": v}) + "\n" for k, v in PASSAGES.items()))
        self.write("questions.csv", QUESTIONS)
        self.write("judgments.csv", JUDGMENTS)

    def write(self, name, text):
        path = self.root / "data" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def freeze(self, reason=None, *, name="fruit", questions="questions.csv", asked="", judged="default", k1=1.2):
        judged = 'path = "../data/judgments.csv"' if judged == "default" else judged
        self.protocol = self.study.protocols / f"{name}.toml"
        self.protocol.parent.mkdir(exist_ok=True)
        self.protocol.write_text(
            f'name = "{name}"\nhypothesis = "Length matters."\nmeasures = ["R@10"]\n'
            '[corpus]\nsources = ["../data/corpus.jsonl"]\n'
            f'[questions]\npath = "../data/{questions}"\n{asked}\n'
            + (f'[judgments]\nlabelled_by = "people"\n{judged}\n' if judged else "")
            + '[[arms]]\nname = "baseline"\nkind = "baseline"\n'
            f'[[arms]]\nname = "bm25"\nkind = "length-aware"\nbuilds_on = "baseline"\nk1 = {k1}\n'
            '[decision]\nmeasure = "R@10"\npermutations = 199\n'
        )
        return freeze(self.protocol, reason=reason)

    def run(self):
        return run(self.protocol, notebook=False)

    def correct(self, text, supersedes=1, cohort="judgments.csv", reason="correction", **options):
        path = self.write("corrected.csv", text)
        return replace(cohort, path, supersedes=supersedes, reason=reason, by="ada", study=self.root, **options)
