"""Whatever is appended, by however many writers, earlier answers stand."""

import subprocess
import sys
import tempfile
from collections import Counter
from datetime import UTC, datetime, timedelta
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from tests.lineage.studies import FIRST, Stage, outcomes
from workbench.errors import InputError
from workbench.lineage.checking import check

TABLES = st.dictionaries(st.sampled_from(["c1", "c2", "c3", "c4"]), st.sampled_from(["in", "out"]), min_size=1)


class Appends(RuleBasedStateMachine):
    """The model is a list of what was accepted: each version's table, regime, and whether it is in force yet."""

    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.stage = Stage(Path(self.folder.name))
        self.stage.close(regime="0")
        self.model = [(FIRST, "0", True)]
        self.answers = []

    @rule(
        table=TABLES,
        new_regime=st.sampled_from([False, False, True]),
        days=st.sampled_from([None, -400, 400]),
        behind=st.sampled_from([0, 0, 0, 1]),
    )
    def append(self, table, new_regime, days, behind):
        last, regime, _ = self.model[-1]
        named = str(len(self.model)) if new_regime else regime
        effective = days and datetime.now(UTC) + timedelta(days=days)
        allowed = not behind and bool(table.keys() & last.keys()) and (table != last or new_regime)
        try:
            self.stage.replace(table, len(self.model) - behind, regime=named, effective=effective)
        except InputError:
            assert not allowed
        else:
            assert allowed
            self.model.append((table, named, days != 400))

    @invariant()
    def the_present_answers_follow_the_model(self):
        in_force = [(table, regime) for table, regime, counts in self.model if counts]
        recorded, corrected = self.stage.recorded("now"), self.stage.corrected("now")
        assert outcomes(recorded) == in_force[-1][0]
        assert outcomes(corrected) == [table for table, regime in in_force if regime == "0"][-1]
        if stopped := corrected.stopped_at:
            assert stopped.manifest.regime != "0"
        for ask, answer in ((self.stage.recorded, recorded), (self.stage.corrected, corrected)):
            exported = answer.to_json()
            assert exported["entry_count"] == len(exported["entries"]) == len(outcomes(answer))
            assert exported["outcomes"] == Counter(outcomes(answer).values())
            self.answers.append((ask, exported))

    def teardown(self):
        with self.folder:
            for ask, exported in self.answers:
                assert ask(exported["cutoff"]).to_json() == exported
            assert check(study=self.stage.root).ok


test_no_sequence_of_appends_changes_an_earlier_answer = Appends.TestCase
Appends.TestCase.settings = settings(max_examples=15, stateful_step_count=8)

#: Both have imported everything before either starts, and each dawdles between reading the ledger and writing.
WRITER = """
import sys, time
from workbench.cli.app import main
from workbench.lineage.ledger import Ledger
import workbench.protocol.replacement
append = Ledger.append
Ledger.append = lambda *arguments: time.sleep(0.3) or append(*arguments)
print("ready", flush=True)
sys.stdin.read()
main()
"""


def test_two_processes_replacing_at_once_leave_one_winner_and_one_clear_error(stage):
    stage.close()
    tables = [FIRST | {"c2": "advanced"}, FIRST | {"c3": "advanced"}]
    options = ["--supersedes", "1", "--reason", "correction", "--study", stage.root]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    files = [stage.file(table, f"{number}.csv") for number, table in enumerate(tables)]
    writers = [
        subprocess.Popen([sys.executable, "-c", WRITER, "manifest", "replace", "stage", file, *options], **pipes)
        for file in files
    ]
    assert [writer.stdout.readline() for writer in writers] == ["ready\n"] * 2
    for writer in writers:
        writer.stdin.close()
    statuses = [writer.wait(60) for writer in writers]
    assert sorted(statuses) == [0, 2]
    assert "has already been superseded" in writers[statuses.index(2)].stderr.read()
    assert outcomes(stage.corrected()) == tables[statuses.index(0)]
    assert check(study=stage.root).ok
