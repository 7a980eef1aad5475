import workbench
from tests.studies import edit, tiny_study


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
