"""The path of docs/guide/first-study.md, with the questions and the protocol's lines that the page itself gives."""

import csv
import re
import shutil

import pytest
import tomlkit
from python_calamine import CalamineWorkbook

import workbench
from tests.conftest import ROOT
from tests.guide import listings, run_as_shown
from workbench.tables.sheets import Sheet, workbook_bytes

TUTORIAL = (ROOT / "docs/guide/first-study.md").read_text("utf-8")


def listing(language):
    return re.search(rf"```{language}\n(.*?)```", TUTORIAL, re.DOTALL)[1]


#: A model's grades above 0, from which the page's table comes. It gave every other pooled pair 0.
GRADES = {
    (row["question_id"], row["unit_id"]): int(row["grade"])
    for row in csv.DictReader((ROOT / "tests/first_study_grades.csv").read_text("utf-8").splitlines())
}


def fill_in(blank, filled):
    header, *cells = CalamineWorkbook.from_path(blank).get_sheet_by_name("Pool").to_python()
    rows = [dict(zip(header, row, strict=True)) for row in cells]
    graded = [row | {"grade": GRADES.get((row["question_id"], row["unit_id"]), 0)} for row in rows if row["where"]]
    filled.write_bytes(workbook_bytes([Sheet("Pool", graded)]))
    return len(graded)


@pytest.fixture
def study(data, tmp_path, monkeypatch):
    study = tmp_path / "regs"
    workbench.init(study)
    monkeypatch.chdir(study)
    (study / "data/documents").mkdir()
    for name in ("Approved_Document_7.pdf", "Approved_Document_F_V1.pdf"):
        shutil.copy(data / "formats" / name, study / "data/documents")
    questions = list(csv.DictReader(listing("csv").splitlines()))
    (study / "data/questions.xlsx").write_bytes(workbook_bytes([Sheet("Questions", questions)]))
    return study


def test_the_same_as_commands(study):
    path = (study / "protocols/sample.toml").rename(study / "protocols/regs.toml")
    protocol = tomlkit.parse(path.read_text("utf-8")).unwrap()
    del protocol["judgments"]
    path.write_text(tomlkit.dumps(protocol | {"name": "regs"} | tomlkit.parse(listing("ini")).unwrap()), "utf-8")
    ids = {}
    for command in listings("first-study.md", "sh")[-1].splitlines():
        if command.startswith("workbench pool import"):
            fill_in(study / "pool.xlsx", study / "pool.xlsx")
        run_as_shown(command, "", ids)
    assert "Means are over the 10 questions with a positive judgment" in (study / "brief.html").read_text("utf-8")


def test_the_tutorial_leads_from_two_pdfs_and_no_judgments_to_a_brief(study):
    (study / "protocols/sample.toml").unlink()
    draft = workbench.draft_protocol(
        "regs", sources="data/documents", questions="data/questions.xlsx", hypothesis="Headings help."
    )
    workbench.freeze(draft)
    first = workbench.run(draft, notebook=False)
    assert {(arm.counts.asked, arm.counts.scored) for arm in first.record.analysis.arms} == {(10, 0)}

    workbench.make_pool(depth=3)
    workbench.export_pool("pool.xlsx")
    pairs = fill_in(study / "pool.xlsx", study / "filled.xlsx")
    assert pairs == len({(one.question_id, unit) for one in first.rankings for unit in one.unit_ids[:3]})
    workbench.import_pool("filled.xlsx", workbench.Assessor("a model", "model"))
    assert workbench.close_pool().closed == pairs

    reanalysis = workbench.reanalyse(first, corrected_as_of="now")
    workbench.export(reanalysis, "brief", "brief.html")
    brief = (study / "brief.html").read_text("utf-8")
    assert "Headings help." in brief
    assert f"{pairs} labels, all model-labelled." in brief
    assert "Means are over the 10 questions with a positive judgment" in brief
    assert f"With the {pairs} pairs model-labelled" in TUTORIAL
    for arm in reanalysis.record.analysis.arms:
        assert f"| `{arm.name}` | {arm.means['nDCG@10']:.3f} | {arm.means['Judged@10']:.2f} |" in TUTORIAL

    with draft.path.open("a", encoding="utf-8") as protocol:
        protocol.write("\n" + listing("toml"))
    workbench.freeze(draft, reason="Pin the judged pool")
    second = workbench.run(draft, notebook=False)
    for arm, means in reanalysis.record.analysis.means.items():
        assert second.record.analysis.means[arm] == pytest.approx(means)
    exploration = workbench.explore()
    assert exploration.to_frame()["difference"].notna().all()
    assert "all model-labelled" in exploration.provenance
    assert workbench.recompute(second).ok
