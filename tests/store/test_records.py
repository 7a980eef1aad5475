"""What a later release wrote is refused in words, and never misread."""

import json

import pytest

import workbench
from tests.recomputation.forgery import forge
from workbench.errors import CheckError
from workbench.lineage.entries import Entries, load_changes
from workbench.store.debates import Proposal
from workbench.store.store import Store

PROPOSAL = {"format": 1, "kind": "draft protocol", "name": "a", "claim": "b", "content": "sha256:" + "0" * 64}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2, "name": []}, "has format 2.*Upgrade"),
        ({"colour": "red"}, '"colour" that this release does not know. Upgrade'),
        ({"kind": "draft budget"}, '"kind" that this release does not know. Upgrade'),
        ({"format": "2"}, "is damaged: format"),
        ({"format": 0}, "is damaged: format"),
        ({"name": []}, "is damaged: name"),
    ],
)
def test_a_later_format_key_or_choice_is_told_from_damage(change, message):
    with pytest.raises(CheckError, match=message):
        Proposal.from_bytes(json.dumps(PROPOSAL | change).encode(), "The file")


@pytest.mark.parametrize("load", [Entries.load, load_changes])
def test_the_parts_of_a_manifest_state_their_own_format(tmp_path, load):
    store = Store(tmp_path)
    with pytest.raises(CheckError, match="has format 2"):
        load(store, store.put_json({"format": 2}, "a part"))


@pytest.mark.parametrize("command", [workbench.verify, workbench.recompute, workbench.explore])
def test_a_run_of_a_later_format_is_named_and_asks_for_an_upgrade(sample_run, command):
    folder = forge(sample_run, "run.json", lambda lines: lines[0].update(format=2))
    with pytest.raises(CheckError, match=rf"{folder.name}/data/run.json has format 2.*Upgrade"):
        repr(command(folder))


@pytest.mark.parametrize("table", ["evidence", "decision", "arm"])
def test_a_setting_of_a_later_release_asks_for_an_upgrade(sample_run, table):
    frozen = sample_run.record.protocol.model_copy(deep=True)
    {"evidence": frozen.evidence, "decision": frozen.decision, "arm": frozen.arms[0].settings}[table]["new"] = 1
    with pytest.raises(CheckError, match=r'"new" that this release does not know\. Upgrade'):
        workbench.run(sample_run.store.append(frozen), notebook=False, study=sample_run.study)
