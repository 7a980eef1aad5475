"""Every benchmark of speed and memory in turn: `python benchmarks [NAME ...]`. Run nothing else meanwhile."""

import subprocess
import sys
from pathlib import Path

NAMES = (
    "search",
    "whole_runs",
    "cuts",
    "segmentation",
    "inputs",
    "packages",
    "analysis",
    "certainty",
    "audits",
    "carrying",
    "laws",
    "lineage",
    "debates",
    "explorer",
    "models",
)

for name in sys.argv[1:] or NAMES:
    print(f"\n## {name}\n", flush=True)
    subprocess.run([sys.executable, Path(__file__).with_name(f"{name}.py")], check=True)
