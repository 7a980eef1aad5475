"""The fourteen things that a lineage refuses or makes impossible."""

import ast
import json
import re
import shutil
from pathlib import Path

import pytest
from pydantic import ValidationError

import workbench
from tests.lineage.studies import FIRST, JUDGMENTS, QUESTIONS, outcomes
from tests.studies import files_of
from workbench.errors import CheckError, InputError
from workbench.lineage.checking import check
from workbench.lineage.ledger import Ledger
from workbench.lineage.manifest import Version
from workbench.lineage.views import view
from workbench.runs.reanalyse import reanalyse
from workbench.runs.verify import verify
from workbench.store.views import Binding

CORRECTED = JUDGMENTS.replace("q3,u4", "q3,u3")
DENOMINATOR = ("lineage_id", "version", "digest", "view", "cutoff")


def test_a_manifest_and_its_replacement_are_never_counted_in_one_denominator(stage):
    stage.close()
    stage.replace(FIRST | {"c2": "advanced"}, 1)
    exported = stage.corrected().to_json()
    assert exported["entry_count"] == len(exported["entries"]) == 3
    assert exported["outcomes"] == {"advanced": 2, "rejected": 1}
    with pytest.raises(InputError, match=r'row 4: the occurrence id "c2" is repeated from row 3'):
        stage.replace("occurrence_id,outcome\nc1,advanced\nc2,rejected\nc2,advanced\n", 2)


def test_as_recorded_never_returns_a_later_correction(stage, orchard):
    first = stage.close()
    stage.replace(FIRST | {"c2": "advanced"}, 1, effective="2001-01-01T00:00:00Z")
    assert outcomes(stage.recorded(first.recorded_at)) == FIRST

    orchard.freeze()
    orchard.correct(CORRECTED)
    run = orchard.run()
    assert view("judgments.csv", as_recorded=run.run_id, study=orchard.root).binding.version == 1


def test_corrected_as_of_never_returns_a_superseded_version(stage):
    versions = [stage.close(), stage.replace(FIRST | {"c4": "advanced"}, 1), stage.replace(FIRST | {"c5": "x"}, 2)]
    assert [stage.corrected(version.recorded_at).binding.version for version in versions] == [1, 2, 3]
    assert stage.corrected().binding.version == 3


def test_a_view_or_analysis_needs_an_explicit_view_and_time(stage, cli):
    stage.close()
    for views in ({}, {"as_recorded": "now", "corrected_as_of": "now"}):
        with pytest.raises(InputError, match="exactly one view"):
            view("stage", study=stage.root, **views)
    with pytest.raises(InputError, match='"latest" is not a time'):
        stage.corrected("latest")
    assert "--corrected-as-of" in cli("reanalyse", "some-run", "--study", stage.root, status=2).stderr


def test_one_lineage_view_and_cutoff_never_have_two_canonical_versions(stage):
    stage.close()
    stage.replace(FIRST | {"c2": "advanced"}, 1)
    with pytest.raises(InputError, match="already been superseded"):
        stage.replace(FIRST | {"c3": "advanced"}, 1)
    assert outcomes(stage.corrected()) == FIRST | {"c2": "advanced"}


@pytest.mark.parametrize("fault", ["cycle", "dangling predecessor", "fork"])
def test_a_cycle_a_dangling_predecessor_or_an_unresolved_fork_is_refused(stage, fault):
    if fault == "fork":
        stage.fork()
    else:
        first, second = stage.close(), stage.replace(FIRST | {"c2": "advanced"}, 1)
        stage.store.record_path(Version, stage.store.append(first)).unlink()
        if fault == "cycle":
            looped = first.manifest.model_copy(update={"supersedes": [second.digest]})
            stage.store.append(first.model_copy(update={"manifest": looped}))
    for answer in (stage.corrected, lambda: stage.recorded("now")):
        with pytest.raises(InputError if fault == "fork" else CheckError, match=fault):
            answer()
    assert any(fault in problem.problem for problem in check(study=stage.root).problems)


def test_a_correction_cannot_be_filed_as_a_new_lineage_for_the_same_cohort_and_regime(stage):
    stage.close()
    with pytest.raises(InputError, match="manifest replace"):
        stage.close(FIRST | {"c2": "advanced"})
    stage.replace(FIRST, 1, None, regime="rules-2")
    with pytest.raises(InputError, match="manifest replace"):
        stage.close(FIRST | {"c2": "advanced"}, regime="rules-2")
    assert len(Ledger(stage.store).lineages) == 1


def test_a_new_cohort_cannot_be_filed_as_a_correction(stage):
    stage.close()
    with pytest.raises(InputError, match="new cohort"):
        stage.replace(FIRST | {"c2": "advanced"}, 1, cohort="autumn")
    with pytest.raises(InputError, match="new cohort"):
        stage.replace({"d1": "advanced", "d2": "rejected"}, 1)


def test_a_corrected_occurrence_cannot_come_back_under_a_new_id(stage, orchard):
    table = "occurrence_id,outcome,applicant\n1,advanced,A-17\n"
    stage.close(table + "007,rejected,B-20\n", identified_by=["applicant"])
    with pytest.raises(InputError, match=r'"7" is the occurrence "007"'):
        stage.replace(table + "7,rejected,\n", 1)
    stage.replace(table, 1, "withdrawn")
    with pytest.raises(InputError, match=r'"9" is the occurrence "007" \(removed, withdrawn\)'):
        stage.replace(table + "9,advanced,b 20\n", 2, "late-entry")
    assert stage.replace(table + "007,advanced,B-20\n", 2).manifest.version == 3

    orchard.freeze()
    with pytest.raises(InputError, match=r'"q9" is the occurrence "q4"'):
        orchard.correct(QUESTIONS.replace("q4,elderberry", "q9,Elderberry?"), cohort="questions.csv")


def test_a_corrected_occurrence_cannot_be_renamed_even_without_identifying_columns(stage):
    stage.close()
    stage.replace(FIRST | {"c2": "advanced"}, 1)
    renamed = "occurrence_id,outcome,reason\nc1,advanced,\nc3,rejected,\nc9,advanced,"
    with pytest.raises(InputError, match='"c9" looks like the corrected occurrence "c2"'):
        stage.replace(renamed, 2)
    assert stage.replace(renamed + "late-entry", 2).manifest.version == 3


@pytest.mark.parametrize("table", [FIRST | {"c4": "advanced"}, {"c1": "advanced"}, FIRST | {"c2": "advanced"}])
def test_no_entry_is_added_removed_or_changed_without_a_reason(stage, table):
    stage.close()
    before = files_of(stage.store.root)
    with pytest.raises(InputError, match="needs a reason"):
        stage.replace(table, 1, None)
    with pytest.raises(InputError, match='"tidying" is not a reason'):
        stage.replace(table, 1, "tidying")
    assert files_of(stage.store.root) == before


def test_every_result_names_the_lineage_version_digest_view_and_cutoff_of_its_denominator(orchard):
    orchard.freeze()
    run = orchard.run()
    stored = json.loads((run.folder / "data" / "run.json").read_text())["manifests"]
    again = reanalyse(run, corrected_as_of="now").to_json()["manifests"]
    assert [binding["view"] for binding in stored + again] == ["as-recorded"] * 2 + ["corrected-as-of"] * 2
    for binding in stored + again:
        for key in DENOMINATOR:
            assert binding[key]
            with pytest.raises(ValidationError, match=key):
                Binding.model_validate({name: value for name, value in binding.items() if name != key})


def reads_lineage_files(source):
    """The store gives records only to code that has their class, so that or their folder's name is needed."""
    imports = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Import | ast.ImportFrom)]
    names = [f"{getattr(node, 'module', '')}.{alias.name}" for node in imports for alias in node.names]
    by_class = any(re.search(r"lineage\.(manifest\b|\w+\.Version$)", name) for name in names)
    return by_class or bool(re.search(r"""records["' /]+manifests""", source))


def test_no_code_outside_the_package_reads_lineage_files_to_resolve_a_view(stage):
    assert reads_lineage_files("from workbench.lineage.manifest import Version")
    assert reads_lineage_files('(root / "records" / "manifests").glob("*")')
    package = Path(workbench.__file__).parent
    outside = [path for path in package.rglob("*.py") if path.parent != package / "lineage"]
    assert [path.name for path in outside if reads_lineage_files(path.read_text())] == []

    stage.close()
    exported = stage.corrected()
    shutil.rmtree(stage.store.root)
    assert outcomes(exported) == FIRST
    assert all(exported.to_json()[key] for key in DENOMINATOR)


def test_a_correction_never_changes_the_identity_of_a_released_analysis(orchard):
    orchard.freeze()
    run = orchard.run()
    orchard.correct(CORRECTED)
    released = reanalyse(run, corrected_as_of="now")
    before = files_of(run.folder), files_of(released.folder)

    orchard.correct(CORRECTED.replace("q1,u1,1", "q1,u2,1"), 2, effective="2001-01-01T00:00:00Z")
    assert reanalyse(run, corrected_as_of="now").analysis_id != released.analysis_id
    assert reanalyse(run, corrected_as_of=released.record.cutoff).analysis_id == released.analysis_id
    assert (files_of(run.folder), files_of(released.folder)) == before
    assert verify(run.folder).ok
    assert verify(released.folder).ok


def test_corrected_as_of_never_crosses_a_change_of_regime(stage):
    stage.close()
    stage.replace(FIRST | {"c2": "advanced"}, 1)
    stage.replace(FIRST | {"c1": "rejected"}, 2, None, regime="rules-2")
    stage.replace(FIRST | {"c1": "waiting"}, 3)
    stopped = stage.corrected().to_json()
    assert (stopped["version"], stopped["stopped_at_regime_change"]["version"]) == (2, 3)
    assert "stopped at a change of regime" in stopped["notices"][0]
    assert stage.corrected(regime="rules-2").binding.version == 4
    assert stage.recorded("now").binding.regime == "rules-2"
