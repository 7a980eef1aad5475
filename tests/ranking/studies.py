"""A study of two manuals, whose arms a test states."""

import tomlkit

import workbench
from tests.ranking.benches import BUS, CATALOGUE, FUEL
from workbench.store.runs import find_run

QUESTIONS = """question_id,text,Document
q1,Is the grant paid to a person who lives abroad?,fuel
q2,Is my pass valid abroad?,bus
q3,How long is payment kept in hospital?,
"""
JUDGMENTS = "question_id,unit_id,grade\nq1,fuel:1002,2\nq2,bus:2001,2\nq3,fuel:1004,2\n"
BM25 = {"name": "bm25", "kind": "length-aware", "analyzer": "english"}


class Trial:
    def __init__(self, root):
        self.root, self.protocol = root, root / "protocols/p.toml"
        tables = {"questions.csv": QUESTIONS, "judgments.csv": JUDGMENTS, "documents.csv": CATALOGUE}
        for name, text in {"sources/fuel.md": FUEL, "sources/bus.md": BUS, **tables}.items():
            self.write(f"data/{name}", text)

    def write(self, name, text):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text, encoding="utf-8")
        return self.root / name

    def state(self, *arms, **tables):
        protocol = {
            "name": "p",
            "measures": ["nDCG@10", "SpanR@200"],
            "corpus": {"sources": ["../data/sources"], "catalogue": "../data/documents.csv"},
            "questions": {"path": "../data/questions.csv"},
            "judgments": {"path": "../data/judgments.csv", "labelled_by": "model"},
            "arms": list(arms),
        }
        self.write("protocols/p.toml", tomlkit.dumps(protocol | tables))

    def freeze(self, *arms, refresh=False, **tables):
        if arms:
            self.state(*arms, **tables)
        return workbench.freeze(self.protocol, reason="A test.", refresh=refresh, study=self.root)

    def run(self):
        """Its rankings by arm and question. The second implementation must agree on every stage."""
        self.result = workbench.run(self.protocol, study=self.root, notebook=False)
        self.files = find_run(self.result.folder, self.root)
        self.recompute()
        return {(ranking.arm, ranking.question_id): ranking for ranking in self.files.rankings}

    def recompute(self):
        stages = workbench.recompute(self.result.folder, study=self.root).to_json()["stages"]
        faults = [stage for stage in stages if stage["first_difference"] or stage["method"] == "not checked"]
        assert stages and not faults, faults

    def measure(self, name):
        return {(row["arm"], row["question_id"]): row[name] for row in self.files.measures}

    def ask(self, text, **options):
        package = workbench.ask(self.protocol, text, study=self.root, **options)
        return [unit["unit_id"] for unit in package.to_json()["units"]]
