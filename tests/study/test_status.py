import workbench
from tests.debates.studies import corrected
from tests.studies import PROTOCOL, edit, tiny_study


def state(root):
    found = workbench.status(root)
    return [protocol.state for protocol in found.protocols], [run.state for run in found.runs], found.next_steps[0]


def test_status_follows_a_protocol_from_draft_to_drift_and_says_what_is_next(tmp_path):
    protocol = tiny_study(tmp_path)
    assert state(tmp_path) == (["draft"], [], "workbench freeze protocols/tiny.toml")
    workbench.freeze(protocol)
    assert state(tmp_path) == (["frozen"], [], "workbench run protocols/tiny.toml")
    run = workbench.run(protocol, notebook=False)
    assert state(tmp_path) == (["frozen"], ["sealed"], f"workbench recompute {run.run_id}")
    edit(protocol, "Length", "Size")
    assert state(tmp_path)[0] == ["drifted"]
    edit(protocol, "hypothesis", "hypotesis")
    (run.folder / "data/run.json").write_text("{}")
    assert state(tmp_path) == (["invalid"], ["damaged"], "Mend protocols/tiny.toml.")


def test_a_run_without_judgments_leads_to_a_pool_and_a_step_can_be_pasted(tmp_path):
    unjudged = PROTOCOL.replace('[judgments]\npath = "../data/judgments.csv"\nlabelled_by = "model"\n', "")
    protocol = tiny_study(tmp_path, protocol=unjudged).rename(tmp_path / "protocols/first try.toml")
    assert state(tmp_path)[2] == "workbench freeze 'protocols/first try.toml'"
    workbench.freeze(protocol)
    run = workbench.run(protocol, notebook=False)
    assert state(tmp_path)[2] == f"workbench pool draw {run.run_id}"


def test_a_damaged_reanalysis_does_not_hide_the_study(run):
    (corrected(run)[1].folder / "data/analysis.json").write_text("{}")
    assert workbench.status().runs[0].detail == "not recomputed, manifest replaced, some records unreadable"
    assert "analysis.json" in workbench.status().damage[0]


def test_what_macos_leaves_beside_a_protocol_is_no_protocol(run):
    (run.study.protocols / "._p.toml").write_bytes(b"\0\5")
    assert "._p" not in str(workbench.status(study=run.study.root))
