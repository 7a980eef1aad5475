import pytest

import workbench
from tests.studies import PROTOCOL, tiny_study

QUESTIONS = (
    "question_id,text,kind\n01,Do savings count?,\nq2,Since a stay abroad never ends it: how long?,false-premise\n"
    "q3,greenfly,\n"
)
JUDGMENTS = (
    "question_id,unit_id,grade,role\n01,1.10,2,answers\n01,007,1,requires\nq2,Part 6.(a),2,answers\n"
    "q2,1.10,1,requires\n"
)
#: An arm that delivers other units than the baseline.
EXTERNAL = '\n[[arms]]\nname = "theirs"\nkind = "external"\npath = "../data/theirs.run"\nbuilds_on = "baseline"\n'


@pytest.fixture
def run(tmp_path):
    protocol = tiny_study(tmp_path, questions=QUESTIONS, judgments=JUDGMENTS, protocol=PROTOCOL + EXTERNAL)
    (tmp_path / "data/theirs.run").write_text("01 Q0 1.10 1 9.0 theirs\n")
    workbench.freeze(protocol)
    return workbench.run(protocol, notebook=False)
