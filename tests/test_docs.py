"""The guide's examples print what their pages show, and every link leads somewhere."""

import re

import pytest

import workbench
from tests.conftest import ROOT
from tests.guide import follow

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
#: Each starts from a new study of the sample. The first study has its own documents, and its own test.
EXAMPLES = [
    "own-retriever.md",
    "chunking.md",
    "judging-together.md",
    "new-edition.md",
    "ci-gate.md",
    "write-up.md",
    "check-a-run.md",
]


@pytest.mark.parametrize("page", EXAMPLES)
def test_the_example_prints_what_the_page_shows(page, tmp_path, monkeypatch):
    workbench.init(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("WORKBENCH_AUTHOR", "Ada")
    follow(ROOT / "docs/guide" / page)
    assert list(tmp_path.glob("runs/sample/*"))


def test_the_readme_shows_what_the_sample_prints(tmp_path, monkeypatch):
    workbench.init(tmp_path)
    monkeypatch.chdir(tmp_path)
    follow(ROOT / "README.md")
    assert list(tmp_path.glob("runs/sample/*"))


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_no_link_or_anchor_is_broken():
    broken = []
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", prose(page)):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.relative_to(ROOT)}: {file}#{anchor}")
    assert broken == []


def test_each_page_that_the_code_names_exists():
    sources = [file for pattern in ("*.py", "*.toml", "*.ipynb") for file in (ROOT / "workbench").rglob(pattern)]
    named = {name for file in sources for name in re.findall(r"docs/[\w/-]+\.md", file.read_text("utf-8"))}
    assert named and [name for name in named if not (ROOT / name).exists()] == []
