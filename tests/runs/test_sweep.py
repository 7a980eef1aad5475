import re
import tomllib

import pytest

import workbench
from tests.studies import edit, files_of
from workbench import progress
from workbench.evaluation.tuning import assign_folds, choose

GRID = '\n[sweep]\narm = "stemmed"\nfolds = 3\ngrid = { k1 = [0.5, 1.2], b = [0, 0.75, 1] }\n'


@pytest.fixture
def protocol(sample_run):
    path = sample_run.study.protocols / "sample.toml"
    path.write_text(path.read_text() + GRID)
    return path


def test_cross_validation_scores_each_question_under_a_point_chosen_without_it():
    # Each point is best on one fold only, so each fold gets the other's point and scores nothing.
    assert choose([[1, 1, 0, 0], [0, 0, 0.9, 1]], [0, 0, 1, 1]) == (0, [1, 0], 0)


def test_questions_with_the_same_words_share_a_fold():
    folds = assign_folds(["Is it paid?", "a", "b", "c", "is it  PAID"], folds=4, seed=0)
    assert (folds[0], sorted(folds[:4])) == (folds[4], [0, 1, 2, 3])


def test_a_sweep_keeps_every_point_and_drafts_the_best_with_the_count_tried(protocol, sample_run):
    workbench.freeze(protocol, reason="A grid")
    swept = workbench.sweep(protocol)
    means = {(point.settings["k1"], point.settings["b"]): point.mean for point in swept.record.points}
    assert len(means) == len((swept.folder / "data/values.jsonl").read_text().splitlines()) == 6
    assert means[1.2, 0.75] == pytest.approx(sample_run.arms["stemmed"]["nDCG@10"])
    assert len(re.findall("<rect", swept._repr_html_())) == 6
    assert workbench.verify(swept.folder).ok and workbench.verify(swept).ok

    assert tomllib.loads(swept.draft.read_text())["tuning"]["settings_tried"] == 6
    workbench.freeze(swept.draft)
    tuned = workbench.run(swept.draft, notebook=False)
    assert tuned.arms["stemmed"]["nDCG@10"] == pytest.approx(max(means.values()))
    assert "chosen from 6" in (tuned.folder / "data/brief.html").read_text()
    assert workbench.sweep(protocol).draft != swept.draft


def test_a_grid_must_be_frozen(protocol):
    with pytest.raises(workbench.InputError, match=r"sweep\.grid\.k1"):
        workbench.sweep(protocol)


def test_held_out_questions_are_refused(protocol):
    edit(protocol, 'exposure = "development"', 'exposure = "held-out"')
    workbench.freeze(protocol, reason="A grid")
    before = files_of(protocol.parents[1])
    with pytest.raises(workbench.InputError, match="held-out"):
        workbench.sweep(protocol)
    assert files_of(protocol.parents[1]) == before


def test_questions_that_an_unfrozen_protocol_declares_held_out_are_refused(protocol):
    workbench.freeze(protocol, reason="A grid")
    sibling = protocol.read_text().replace('name = "sample"', 'name = "final"').replace('"development"', '"held-out"')
    protocol.with_name("final.toml").write_text(sibling)
    before = files_of(protocol.parents[1])
    with pytest.raises(workbench.InputError, match=r'"final\.toml" declares \d+ of these questions held-out'):
        workbench.sweep(protocol)
    assert files_of(protocol.parents[1]) == before


def test_a_protocol_that_cannot_be_read_is_named_and_does_not_stop_a_sweep(protocol, capsys):
    workbench.freeze(protocol, reason="A grid")
    protocol.with_name("broken.toml").write_text("name = ")
    lost = protocol.read_text().replace("questions.csv", "lost.csv").replace('"development"', '"held-out"')
    protocol.with_name("lost.toml").write_text(lost)
    assert len(workbench.sweep(protocol).record.points) == 6
    assert re.findall(r"(\S+) cannot be read", capsys.readouterr().err) == ["broken.toml", "lost.toml"]


def test_progress_counts_the_points_of_the_grid(protocol, monkeypatch, capsys):
    workbench.freeze(protocol, reason="A grid")
    monkeypatch.setattr(progress, "INTERVAL", -1)
    workbench.sweep(protocol)
    assert set(re.findall(r"Points: \d+ of (\d+)", capsys.readouterr().err)) == {"6"}


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("k1 = [", "k2 = [", '"k2"'),
        ("0.75, 1]", "7.5]", '"b"'),
        ("0.75, 1]", "0.5, " * 600 + "]", "1,202 points"),
        ("0.75, 1]", "1, 1.0]", '"b" has the value 1.0 twice'),
    ],
)
def test_a_bad_grid_is_refused_at_freezing(protocol, old, new, message):
    edit(protocol, old, new)
    with pytest.raises(workbench.InputError, match=rf"row \d+: .*{message}"):
        workbench.freeze(protocol, reason="A grid")
