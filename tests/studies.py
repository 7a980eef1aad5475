"""A tiny study, for tests that change their inputs."""

import json

PROTOCOL = """\
name = "tiny"
hypothesis = "Length matters."
measures = ["nDCG@10", "R@16"]

[corpus]
sources = ["../data/corpus.jsonl"]

[questions]
path = "../data/questions.csv"

[judgments]
path = "../data/judgments.csv"
labelled_by = "model"

[[arms]]
name = "baseline"
kind = "baseline"

[[arms]]
name = "bm25"
kind = "length-aware"
builds_on = "baseline"
"""
PASSAGES = {
    "007": "Savings above the limit reduce the award, and so do other kinds of capital held at home or abroad.",
    "1.10": "Savings count as capital.",
    "Part 6.(a)": "A stay abroad ends the award after four weeks.",
    "NA": "",
}
QUESTIONS = "question_id,text\n01,Do savings count?\nq2,going abroad\nq3,greenfly\nq4,the award\n"
JUDGMENTS = "question_id,unit_id,grade\n01,1.10,2\nq2,Part 6.(a),2\nq3,007,1\n"


def tiny_study(root, passages=PASSAGES, questions=QUESTIONS, judgments=JUDGMENTS, protocol=PROTOCOL):
    """Writes the study's files, and returns the path of its protocol."""
    corpus = "".join(json.dumps({"_id": key, "text": text}) + "\n" for key, text in passages.items())
    files = {"data/corpus.jsonl": corpus, "data/questions.csv": questions, "data/judgments.csv": judgments}
    for name, text in (files | {"protocols/tiny.toml": protocol}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    return root / "protocols/tiny.toml"


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), encoding="utf-8")


def files_of(folder):
    """Every file under a folder with its bytes, to show that nothing was written."""
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
