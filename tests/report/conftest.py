import json

import pytest

import workbench
from tests.studies import PROTOCOL, tiny_study

HOSTILE = '<script>alert(1)</script> "savings" $5 and $6 & 100% \\input{x} ~^_#'
QUESTIONS = {"01": HOSTILE, "q 2": "=1+1 abroad", "q3": "greenfly", "q4": "the award", "q5": "capital"}
JUDGMENTS = "question_id,unit_id,grade\n01,1.10,2\n01,gone 100%,1\nq 2,Part 6.(a),2\nq3,007,1\nq4,007,0\nq5,007,1\n"


@pytest.fixture(scope="session")
def awkward_run(tmp_path_factory):
    """A small run with markup in its texts, spaces in its ids, and questions without results or judgments."""
    quoted = "".join('{},"{}"\n'.format(key, text.replace('"', '""')) for key, text in QUESTIONS.items())
    protocol = PROTOCOL.replace('"Length matters."', json.dumps(HOSTILE)).replace('"R@16"', '"AP", "P@1"')
    root = tmp_path_factory.mktemp("awkward")
    path = tiny_study(root, questions="question_id,text\n" + quoted, judgments=JUDGMENTS, protocol=protocol)
    workbench.freeze(path)
    return workbench.run(path, notebook=False)
