import zipfile
from urllib.parse import unquote

import pytest
import pytrec_eval
from hypothesis import given
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

import workbench
from tests.report.conftest import HOSTILE
from tests.studies import edit, files_of, tiny_study
from workbench.errors import InputError
from workbench.report.latex import escape, latex_notices
from workbench.report.trec import trec_id
from workbench.runs.reanalyse import reanalyse
from workbench.study.exporting import export


@given(st.text("a2é0%#. \t\n\x1c\u00a0\u2028", min_size=1))
def test_a_trec_id_is_one_word_and_can_be_turned_back(text):
    assert trec_id(text).split() == [trec_id(text)]
    assert unquote(trec_id(text)) == text


def test_trec_eval_scores_the_export_as_the_workbench_did(awkward_run, tmp_path):
    export(awkward_run, "trec", tmp_path)
    qrels = pytrec_eval.parse_qrel((tmp_path / "qrels.txt").read_text().splitlines())
    assert set(qrels) == {"01", "q%202", "q3", "q5"}
    for arm, means in awkward_run.arms.items():
        run = pytrec_eval.parse_run((tmp_path / f"{arm}.run").read_text().splitlines())
        scored = pytrec_eval.RelevanceEvaluator(qrels, ["ndcg_cut_10", "map", "P_1"]).evaluate(run).values()
        # As with `trec_eval -c`, the question without results stays in the denominator.
        theirs = [sum(values[name] for values in scored) / len(qrels) for name in ("ndcg_cut_10", "map", "P_1")]
        assert theirs == pytest.approx(list(means.values()))


def test_in_a_workbook_figures_are_numbers_and_text_stays_text(awkward_run, tmp_path):
    (path,) = export(awkward_run, "xlsx", tmp_path / "results.xlsx").files
    book = CalamineWorkbook.from_path(path)
    assert book.get_sheet_by_name("Means").to_python()[2][:2] == [
        "bm25",
        pytest.approx(awkward_run.arms["bm25"]["nDCG@10"]),
    ]
    questions = [row[1:3] for row in book.get_sheet_by_name("Questions").to_python()[1:3]]
    assert questions == [["01", HOSTILE], ["q 2", "=1+1 abroad"]]
    with zipfile.ZipFile(path) as archive:
        assert not [name for name in archive.namelist() if b"<f>" in archive.read(name)]
        # The sheet About has sentences that wrap, and LibreOffice would show only their first line.
        assert b'customHeight="1"' in archive.read("xl/worksheets/sheet7.xml")


def test_latex_text_stays_text():
    assert escape("[a_b] $5 & 1% \\x{~}\n#") == r"{[}a\_b{]} \$5 \& 1\% \textbackslash{}x\{\textasciitilde{}\} \#"
    assert escape('a--b "c" λ') == r'a-{}-b \texttt{"}c\texttt{"} $\lambda$'


def test_latex_says_which_characters_need_more_than_its_packages():
    assert len(latex_notices("plain")) == 1
    assert "hold é中." in latex_notices("é, é and 中")[1]


def test_latex_has_a_row_for_each_arm_and_comparison(awkward_run, tmp_path):
    (path,) = export(awkward_run, "latex", tmp_path / "table.tex").files
    rows = [line.strip().removesuffix(r" \\").split(" & ") for line in path.read_text().splitlines() if " & " in line]
    assert [len(row) for row in rows] == [10] * 3 + [8] * 4
    assert rows[2][:2] == ["bm25", f"{awkward_run.arms['bm25']['nDCG@10']:.3f}"]
    assert path.read_text().isascii()


def test_a_reanalysis_is_exported_with_its_own_figures_and_the_run_says_it_was_corrected(tmp_path):
    path = tiny_study(tmp_path)
    workbench.freeze(path)
    run = workbench.run(path, notebook=False)
    sealed = files_of(run.folder)
    edit(tmp_path / "data/judgments.csv", "q3,007,1", "q3,007,0")
    workbench.freeze(path, reason="Nothing here is about greenfly.")
    again = reanalyse(run, corrected_as_of="now")

    def exported(name, format, file=""):
        export(name, format, tmp_path / format, study=tmp_path)
        return (tmp_path / format / file).read_text()

    assert "Means are over the 2 questions" in exported(again.analysis_id, "brief")
    assert "q3" not in exported(again.folder, "trec", "qrels.txt")
    assert "Means are over the 3 questions" in exported(run.run_id, "brief")
    assert again.analysis_id in exported(run.run_id, "brief")
    assert files_of(run.folder) == sealed


@pytest.mark.parametrize(
    ("format", "output", "message"),
    [
        ("xslx", "out.xlsx", 'Did you mean "xlsx"'),
        ("brief", "{run}/data/brief.html", "in a sealed folder"),
        ("latex", "store/table.tex", "in the store"),
        ("latex", "protocols", "is a folder"),
        ("trec", ".gitignore", "is a file"),
    ],
)
def test_an_export_that_cannot_be_written_changes_nothing(sample_run, format, output, message):
    root = sample_run.study.root
    before = files_of(root)
    with pytest.raises(InputError, match=message):
        export(sample_run, format, root / output.format(run=sample_run.folder))
    assert files_of(root) == before


def test_the_command_names_what_it_wrote(cli, awkward_run, tmp_path):
    done = cli("export", awkward_run.folder, "--format", "brief", "-o", "sent.html", "--json", cwd=tmp_path)
    assert done.json["files"] == ["sent.html"]
    assert awkward_run.seal_digest in (tmp_path / "sent.html").read_text()
