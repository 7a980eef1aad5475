"""Each public function explains its arguments, and its example gives the result that it shows."""

import doctest
import inspect
import re
from pathlib import Path

import pytest

import workbench
from tests.models.scripted import ScriptedServer
from workbench import widgets

PUBLIC = {name: getattr(package, name) for package in (workbench, widgets) for name in package.__all__}
FUNCTIONS = [name for name, value in PUBLIC.items() if not inspect.isclass(value)]
DOCUMENTED = {name: value for name, value in PUBLIC.items() if name in FUNCTIONS or ">>>" in (value.__doc__ or "")}
DOCUMENTED |= {"workbench": workbench}


def reply(asked):
    """A valid reply to each of the tasks that the examples give a model."""
    if "turns" in asked:
        return {"text": "The label follows the memo."}
    if "package" in asked:
        return {"claims": [{"text": "The allowance can stop.", "citations": []}], "false_premise": False}
    if "question" in asked:
        return {"sentence": 1, "grade": 1}
    return {"question": "Will they still pay me if my situation is unusual?", "sentence": 1}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_docstring_explains_each_argument_and_shows_a_call_with_its_result(name):
    text = inspect.getdoc(PUBLIC[name]) or ""
    explained = re.findall(r"^    (\w+): \S", text.partition("\nArgs:\n")[2].partition("\n\n")[0], re.MULTILINE)
    assert explained == list(inspect.signature(PUBLIC[name]).parameters)
    examples = doctest.DocTestParser().get_examples(text)
    assert any(f".{name}(" in example.source for example in examples)
    assert examples[-1].want
    assert not any(example.options.get(doctest.SKIP) for example in examples)


@pytest.mark.parametrize("name", DOCUMENTED)
def test_an_example_gives_the_result_that_it_shows(name, study):
    with ScriptedServer(reply) as server:
        names = {"workbench": workbench, "widgets": widgets, "Path": Path, "endpoint": server.endpoint("my-model")}
        example = doctest.DocTestParser().get_doctest(inspect.getdoc(DOCUMENTED[name]), names, name, None, 0)
        report = []
        failed, tried = doctest.DocTestRunner(verbose=False).run(example, out=report.append)
    assert tried
    assert not failed, "".join(report)
