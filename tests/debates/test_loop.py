import shutil

import workbench
from tests.debates.studies import HOSPITAL, corrected
from tests.studies import files_of


def test_the_whole_loop_ends_in_a_correction_that_rewrites_nothing(run, study, tmp_path):
    sealed, figures = files_of(run.folder), run.arms

    sent = workbench.bundle(run, tmp_path / "reviewer/run.zip").path
    checked = workbench.recompute(sent, expect=run.seal_digest, reviewer="Ada")
    assert checked.ok
    shutil.copytree(checked.record.parent, study / "store/records/reviews")

    said = f"{HOSPITAL} does not answer q01."
    workbench.comment(run.folder, author="Ada", text=said, label="refutation")
    [debate] = workbench.run_once().debate_ids
    assert workbench.open_run(run).to_json()["standing"]["summary"] == "recomputed, disputed"
    for seat in ("Theorist", "Skeptic", "Expert"):
        workbench.speak(debate, f"The {seat} reads {HOSPITAL}.", author=seat)

    replacement, again = corrected(run)
    workbench.close_debate(debate, "corrected", "The label is withdrawn.", author="Bo", reanalysis=again.analysis_id)
    assert again.arms != figures
    assert "corrected" in workbench.open_run(run).to_json()["standing"]["summary"]

    as_recorded = workbench.view_manifest("sample-judgments", as_recorded=run.run_id)
    assert (as_recorded.binding.version, replacement.to_json()["version"]) == (1, 2)
    assert workbench.open_run(run.run_id).to_json()["arms"] == figures
    assert files_of(run.folder) == sealed
    assert workbench.recompute(run).ok
