import pytest

from workbench.debates.suggestions import suggest_label


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("This judgment is wrong.", "refutation"),
        ("The gain doesn’t hold on the staff questions. Can you check?", "refutation"),
        ("I cannot reproduce the table.", "refutation"),
        ("I reproduced the table, and agree.", "support"),
        ("Nothing wrong here: looks good.", "support"),
        ("Which stop list was used?", "question"),
        ("How about a smaller b?", "proposal"),
        ("TODO: judge the new pool.", "action"),
        ("Tuesday.", None),
    ],
)
def test_the_wording_suggests_a_label(text, label):
    assert suggest_label(text) == label
