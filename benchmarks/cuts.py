"""Ways of cutting on the collections that people labelled, and what cuts cost: `python benchmarks/cuts.py [PART ...]`.

`quality` has a row for LangChain's splitter where that is installed, as in the .venv-peers of `make test-peers`.
"""

import shutil
import statistics
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

import tomlkit
from corpora import DATA
from ladder import print_table
from processes import Cost, measure

import workbench
from workbench.study.examples import LABELLED

MEASURE = "SpanR@4096"
SPLITTER = """
from langchain_text_splitters import RecursiveCharacterTextSplitter

recursive = RecursiveCharacterTextSplitter(chunk_size=500, chunk_overlap=0)
"""
LANGCHAIN = """
[[arms]]
name = "langchain"
kind = "length-aware"
builds_on = "windows"
cut = { kind = "python", call = "../split.py:recursive" }
"""
FIVE_CUTS = ("windows", "long-windows", "units", "sections", "sentences")


def quality(scratch: Path) -> None:
    analyses = {}
    for name in LABELLED:
        protocol = workbench.init(scratch / name, example=name, origin=DATA).protocol
        if find_spec("langchain_text_splitters"):
            (scratch / name / "split.py").write_text(SPLITTER)
            protocol.write_text(protocol.read_text() + LANGCHAIN)
        workbench.freeze(protocol)
        analyses[name] = workbench.run(protocol, notebook=False).record.analysis
    rows = []
    for arm in analyses[LABELLED[0]].means:
        row, means = {"Arm": arm}, [analysis.means[arm][MEASURE] for analysis in analyses.values()]
        for (name, analysis), mean in zip(analyses.items(), means, strict=True):
            comparison = analysis.comparison(arm)
            row[name] = f"{mean:.3f}" + (f" (p {comparison.differences[0].p_corrected:.2g})" if comparison else "")
        rows.append(row | {"Mean": f"{statistics.fmean(means):.3f}"})
    print_table(f"{MEASURE}, with the corrected p of its difference from windows", rows)


def cost(scratch: Path) -> None:
    protocol = workbench.init(scratch, example="doc2dial", origin=DATA).protocol
    stated = tomlkit.parse(protocol.read_text()).unwrap()
    rows = []
    for names in (FIVE_CUTS[:1], FIVE_CUTS):
        protocol.write_text(tomlkit.dumps(stated | {"arms": [arm for arm in stated["arms"] if arm["name"] in names]}))
        seconds, peak_mb = map(statistics.median, zip(*(_freeze_and_run(protocol) for _ in range(3)), strict=True))
        objects = workbench.freeze(protocol).protocol.objects
        rows.append(
            {
                "Cuts": str(len(names)),
                "Seconds": f"{seconds:.2f}",
                "Peak MB": f"{peak_mb:.0f}",
                "Stored bytes": f"{sum(each.size for each in objects):,}",
                "Of them, holding text": f"{sum(each.size for each in objects if each.holds_source_text):,}",
            }
        )
    print_table("doc2dial: freeze and run", rows)


def _freeze_and_run(protocol: Path) -> Cost:
    for written in ("store", "runs", "protocols/frozen"):
        shutil.rmtree(protocol.parent.parent / written, ignore_errors=True)
    command = [sys.executable, "-m", "workbench"]
    frozen, ran = measure([*command, "freeze", protocol]), measure([*command, "run", protocol, "--no-notebook"])
    return Cost(frozen.seconds + ran.seconds, max(frozen.peak_mb, ran.peak_mb))


if __name__ == "__main__":
    for part in sys.argv[1:] or ("quality", "cost"):
        with tempfile.TemporaryDirectory() as folder:
            {"quality": quality, "cost": cost}[part](Path(folder))
