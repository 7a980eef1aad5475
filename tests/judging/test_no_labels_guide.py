"""The page docs/guide/no-labels.md, command by command, with a scripted model and a scripted person."""

import re
import shlex
from pathlib import Path
from string import Template

import pandas as pd
from typer.testing import CliRunner

import workbench
from tests.guide import listings
from tests.models.scripted import ScriptedServer
from workbench.cli.app import app
from workbench.runs.estimates import AuditEstimate
from workbench.store.study import open_study

PAGE = "no-labels.md"


def words(text):
    return set(re.findall(r"[a-z]{4,}", text.lower()))


def asked_for(question):
    return words(question.removeprefix("What about"))


def model(data):
    """It asks for a sentence's two longest words, at times in the other number. It overrates exact words."""
    text = " ".join(data["sentences"].values())
    if "question" in data:
        liked = answers(data["question"], text) or asked_for(data["question"]) & words(text)
        return {"sentence": 1, "grade": 2 * bool(liked)}
    longest = sorted(words(data["sentences"]["1"]), key=lambda word: (-len(word), word))[:2]
    if len(text) % 3 == 0:
        longest = [word[:-1] if word.endswith("s") else word + "s" for word in longest]
    return {"sentence": 1, "question": f"What about {' and '.join(longest)}?"}


def answers(question, text):
    return {word.rstrip("s") for word in asked_for(question)} <= {word.rstrip("s") for word in words(text)}


def fill_in(sheet):
    pool = workbench.open_pool()
    rows = pd.read_excel(sheet, "Pool", engine="calamine", dtype=str)
    units = map(pool.show, zip(rows.question_id, rows.unit_id, strict=True))
    rows.assign(grade=[2 * answers(unit.question, unit.text) for unit in units]).to_excel(sheet, index=False)
    return set(rows.question_id)


def test_a_folder_of_documents_leads_to_a_corrected_verdict(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    workbench.init(tmp_path)
    Path("protocols/stemming.toml").write_text(listings(PAGE, "toml")[0], encoding="utf-8")
    with ScriptedServer(model) as server:
        names = {"URL": server.url}
        for line in "".join(listings(PAGE, "sh")).replace("\\\n", "").splitlines():
            if "pool import" in line:
                assert len(fill_in("ann.xlsx")) == 30
            done = CliRunner().invoke(app, shlex.split(Template(line).substitute(names))[1:])
            assert done.exit_code == 0, (line, done.output, done.exception)
            if "pool estimate" in line:
                [folder] = Path("analyses/stemming").iterdir()
                names["ANALYSIS"] = folder.name

    figures = AuditEstimate(folder, open_study()).estimate.figures
    [found] = figures.comparisons
    assert figures.agreement.relevant_to_model_only > 0
    assert found.corrected.low < found.people_only.difference < found.corrected.high
    assert found.corrected.high - found.corrected.low < found.people_only.high - found.people_only.low
    assert figures.decisions[1].verdict == "advances"
    assert figures.provisional == ["the questions are not held out"]
    assert "A model wrote" in Path("brief.html").read_text("utf-8")
    assert "Every stage that was checked agrees." in done.output
