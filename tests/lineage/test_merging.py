"""A manifest as a table, and a fork resolved from one."""

import pytest

from tests.lineage.studies import FIRST, JUDGMENTS, QUESTIONS, outcomes
from tests.studies import edit
from workbench.errors import InputError
from workbench.lineage.history import diff
from workbench.protocol.replacement import replace
from workbench.study.manifest_tables import export_manifest


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".jsonl"])
def test_a_view_reads_back_as_the_same_entries(stage, orchard, suffix):
    stage.close('id,outcome,office\n007,=1+1,"Leeds, ""north"""\n1.10,-1,\n', keep=["office"])
    orchard.write("questions.csv", QUESTIONS + 'q5,"=SUM(A1)\nor é?"\nq6,\n')
    spans = "question_id,unit_id,document_id,page,start,end,grade,role\nq1,u1,,,,,2,answers\nq2,,corpus,2,0,6,1,\n"
    orchard.write("judgments.csv", spans)
    orchard.freeze()
    for root, cohort in ((stage.root, "stage"), (orchard.root, "questions.csv"), (orchard.root, "judgments.csv")):
        (path,) = export_manifest(cohort, root / f"view-{cohort}{suffix}", corrected_as_of="now", study=root).files
        with pytest.raises(InputError, match="has the same entries"):
            replace(cohort, path, supersedes=1, study=root)


def test_a_table_never_replaces_a_file(orchard):
    orchard.freeze()
    path = orchard.root / "data/judgments.csv"
    with pytest.raises(InputError, match="exists already"):
        export_manifest("judgments.csv", path, corrected_as_of="now", study=orchard.root)
    assert path.read_text() == JUDGMENTS


def test_the_advised_commands_resolve_a_fork_with_both_sides(stage, cli):
    stage.fork()
    advice = cli("manifest", "check", cwd=stage.root, status=1).stdout
    for command in " ".join(advice.split()).split("`")[1::2]:
        cli(*command.split()[1:], cwd=stage.root)
    assert outcomes(stage.corrected()) == FIRST | {"c2": "advanced", "c3": "advanced"}


def test_a_conflict_has_a_row_for_each_side_and_one_must_go(stage):
    stage.close(FIRST | {"c4": "rejected"})
    clone = stage.clone()
    mine = stage.replace({"c1": "advanced", "c2": "advanced", "c5": "waiting"}, 1)
    theirs = clone.replace({"c1": "rejected", "c2": "waiting", "c3": "advanced", "c4": "rejected"}, 1)
    stage.merge(clone)
    (path,) = export_manifest("stage", stage.root / "merged.csv", merged=True, study=stage.root).files
    sides = {"supersedes": [mine.digest, theirs.digest], "study": stage.root}
    with pytest.raises(InputError, match="repeated"):
        replace("stage", path, **sides)
    edit(path, f"c2,advanced,,{mine}\n", "")
    edit(path, f"c3,advanced,,{theirs}\n", "")
    replace("stage", path, **sides)
    assert outcomes(stage.corrected()) == {"c1": "rejected", "c2": "waiting", "c5": "waiting"}
    reasons = {one.occurrence_id: one.reason for one in diff("stage", study=stage.root).changes if one.version == 3}
    assert reasons == dict.fromkeys(["c1", "c2", "c4", "c5"], "merge") | {"c3": "withdrawn"}


def test_undoing_one_sides_correction_needs_a_reason(stage):
    sides = [side.digest for side in stage.fork()]
    with pytest.raises(InputError, match=r"(?s)c3 .*needs a reason"):
        stage.replace(FIRST | {"c2": "advanced"}, sides, None)
    with pytest.raises(InputError, match='cannot be "merge"'):
        stage.replace(FIRST | {"c2": "advanced"}, sides, "merge")
    assert stage.replace(FIRST | {"c2": "advanced"}, sides, "correction").manifest.version == 3
