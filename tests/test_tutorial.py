"""The path of docs/tutorial.md, with the questions and the protocol's lines that the page itself gives."""

import csv
import re
import shutil

import pytest
from python_calamine import CalamineWorkbook

import workbench
from tests.conftest import ROOT
from workbench.tables.sheets import Sheet, workbook_bytes

TUTORIAL = (ROOT / "docs/tutorial.md").read_text("utf-8")


def listing(language):
    return re.search(rf"```{language}\n(.*?)```", TUTORIAL, re.DOTALL)[1]


def grade(question, text):
    """A stand-in for reading: one for each long word of the question that the unit has, up to two."""
    return min(2, sum(word in text.lower() for word in re.findall(r"[a-z]{5,}", question.lower())))


def fill_in(blank, filled):
    header, *cells = CalamineWorkbook.from_path(blank).get_sheet_by_name("Pool").to_python()
    rows = [dict(zip(header, row, strict=True)) for row in cells]
    graded = [row | {"grade": grade(row["question"], row["text"])} for row in rows if row["where"]]
    filled.write_bytes(workbook_bytes([Sheet("Pool", graded)]))
    return len(graded)


def test_the_tutorial_leads_from_two_pdfs_and_no_judgments_to_a_brief(data, tmp_path, monkeypatch):
    study = tmp_path / "regs"
    workbench.init(study).protocol.unlink()
    monkeypatch.chdir(study)
    (study / "data/documents").mkdir()
    for name in ("Approved_Document_7.pdf", "Approved_Document_F_V1.pdf"):
        shutil.copy(data / "formats" / name, study / "data/documents")
    questions = list(csv.DictReader(listing("csv").splitlines()))
    (study / "data/questions.xlsx").write_bytes(workbook_bytes([Sheet("Questions", questions)]))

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
    workbench.import_pool("filled.xlsx", workbench.Assessor("a rule", "model"))
    assert workbench.close_pool().closed == pairs

    reanalysis = workbench.reanalyse(first, corrected_as_of="now")
    workbench.export(reanalysis, "brief", "brief.html")
    brief = (study / "brief.html").read_text("utf-8")
    assert "Headings help." in brief
    assert f"{pairs} labels, all model-labelled." in brief
    assert "Means are over the 10 questions with a positive judgment" in brief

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
