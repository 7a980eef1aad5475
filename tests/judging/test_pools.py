from html import unescape

import orjson
import pytest
from python_calamine import CalamineWorkbook
from typer.testing import CliRunner

import workbench
from tests.studies import PROTOCOL, edit, files_of, tiny_study
from workbench.cli.app import app
from workbench.errors import InputError
from workbench.judging.assessing import Assessor
from workbench.judging.labelling import export_pool, import_pool
from workbench.judging.pools import close_pool, make_pool, open_pool
from workbench.lineage.sightings import Sighting
from workbench.runs.reanalyse import reanalyse
from workbench.runs.rescoring import preview

ANN, BEN, BOT = Assessor("Ann"), Assessor("Ben"), Assessor("bot", "model")
JUDGMENTS = 'path = "../data/judgments.csv"\nlabelled_by = "model"\n'
ABROAD = ("q2", "Part 6.(a)")


def run_of(root, protocol):
    path = tiny_study(root, protocol=protocol)
    workbench.freeze(path)
    return workbench.run(path, notebook=False)


@pytest.fixture
def unjudged(tmp_path):
    return run_of(tmp_path, PROTOCOL.replace("[judgments]\n" + JUDGMENTS, ""))


@pytest.fixture
def judged(tmp_path):
    return run_of(tmp_path, PROTOCOL)


def test_a_study_without_judgments_gets_its_measures_from_a_pool(unjudged):
    judging = open_pool(make_pool(unjudged))
    judging.label(ANN, ABROAD, 2, "answers")
    judging.label(ANN, ("q2", "007"), 0)
    judging.label(ANN, ("01", "1.10"), None)
    judging.label(ANN, ("01", "007"), 2)
    judging.label(BEN, ("01", "007"), 0)

    closed = close_pool(judging)
    analysis = reanalyse(unjudged, corrected_as_of="now").record.analysis

    assert (closed.closed, closed.binding.version, closed.binding.entry_count) == (2, 1, 2)
    assert closed.to_json()["states"].items() >= {"agreed": 2, "not sure": 1, "differing": 1}.items()
    assert analysis.means["bm25"] == {"nDCG@10": 1.0, "R@16": 1.0}
    assert analysis.provisional == ["the questions are not held out"]


def test_a_protocol_can_pin_the_closed_batch_and_a_models_labels_stay_marked(unjudged):
    judging = open_pool(make_pool(unjudged))
    judging.label(BOT, ABROAD, 2)
    binding = close_pool(judging).binding
    path = unjudged.study.protocols / "tiny.toml"
    path.write_text(PROTOCOL.replace(JUDGMENTS, f'cohort = "{binding.cohort}"\nversion = 1\nlabelled_by = "people"\n'))
    workbench.freeze(path, reason="Judged.")

    assert "the judgments are model-labelled" in workbench.run(path, notebook=False).record.analysis.provisional


def test_each_batch_appends_one_version_and_closing_again_appends_nothing(judged):
    judging = open_pool(make_pool(judged))
    assert ABROAD not in judging.pairs
    versions = []
    for grade in (1, 2):
        judging.label(ANN, ("01", "007"), grade)
        versions.append(close_pool(judging).binding)
    judging.undo(ANN)
    versions.append(close_pool(judging).binding)

    assert [(binding.version, binding.entry_count) for binding in versions] == [(2, 4), (3, 4), (4, 4)]
    assert close_pool(judging).binding is None
    judging.undo(ANN)
    assert close_pool(judging).to_json()["reopened"] == [["01", "007"]]


def test_closing_again_does_not_revert_a_later_correction(judged):
    judging = open_pool(make_pool(judged, rejudge=True))
    judging.label(ANN, ABROAD, 1)
    close_pool(judging)
    corrected = judged.study.root / "corrected.csv"
    corrected.write_text("question_id,unit_id,grade\n01,1.10,2\nq2,Part 6.(a),0\nq3,007,1\n")
    workbench.replace_manifest("judgments.csv", corrected, supersedes=2, reason="correction", study=judged.study)
    judging.label(BEN, ABROAD, 1)
    judging.label(ANN, ("01", "007"), 0)

    assert close_pool(judging).closed == 1
    assert preview(judged, corrected_as_of="now").record.analysis.arms[0].counts.scored == 2


def test_the_same_request_is_the_same_pool_and_a_new_one_skips_what_was_closed(unjudged):
    pool = make_pool(unjudged, depth=1)
    pool.judging.label(ANN, ABROAD, 2)
    close_pool(pool)
    before = files_of(unjudged.study.root)

    assert make_pool(unjudged, depth=1).pool_id == pool.pool_id
    assert files_of(unjudged.study.root) == before
    assert make_pool(unjudged, depth=5, questions=["q2"]).judging.pairs == [("q2", "007")]
    with pytest.raises(InputError, match=f"several pools.*{pool.pool_id}"):
        open_pool(study=unjudged.study)


def test_running_the_protocol_again_keeps_a_half_judged_pool(unjudged):
    first = make_pool(unjudged)
    open_pool(first).label(ANN, ABROAD, 2)
    workbench.run(unjudged.study.protocols / "tiny.toml", notebook=False)
    again = make_pool(study=unjudged.study)
    assert (again.pool_id, open_pool(again).progress(ANN).graded) == (first.pool_id, 1)


def test_the_brief_names_the_assessors_and_the_depth_of_the_batches_that_it_counts(unjudged, tmp_path):
    judging = open_pool(make_pool(unjudged, depth=2))
    judging.label(BOT, ABROAD, 2)
    close_pool(judging)
    earlier = reanalyse(unjudged, corrected_as_of="now")
    judging.label(ANN, ("01", "1.10"), 2)
    close_pool(judging)
    later = reanalyse(unjudged, corrected_as_of="now")
    for analysis, judged in ((earlier, "bot (model): 1"), (later, "Ann, bot (model): 2")):
        brief = workbench.export(analysis, "brief", tmp_path / "brief.html").files[0].read_text("utf-8")
        assert f"by {judged} of the {len(judging.pairs)} pairs in a pool of each arm's top 2." in unescape(brief)


def test_a_pool_counts_as_exposure_and_its_record_names_no_arm(unjudged):
    pool = make_pool(unjudged, questions=["q2"])
    (sighting,) = unjudged.store.records(Sighting).values()
    assert (sighting.how, sighting.texts(unjudged.store)) == ("pool", ["going abroad"])
    assert b"baseline" not in pool.judging.pool.to_bytes() + orjson.dumps(pool.to_json())


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"questions": ["q22"]}, 'Did you mean "q2"'),
        ({"questions": ["q3"]}, "No unjudged unit"),
        ({"depth": 0}, "at least 1"),
    ],
)
def test_a_pool_that_cannot_be_drawn_is_refused(unjudged, request_, message):
    with pytest.raises(InputError, match=message):
        make_pool(unjudged, **request_)


def test_a_sheet_is_saved_whole_or_not_at_all_and_only_once(unjudged, tmp_path):
    pool = make_pool(unjudged)
    (sheet,) = export_pool(tmp_path / "pool.xlsx", pool=pool).files
    items = [row[-1] for row in CalamineWorkbook.from_path(sheet).get_sheet_by_name("Pool").to_python()[1:]]
    back = tmp_path / "back.csv"
    back.write_text(f"item,grade\n{items[0]},2\n{items[1]},9\n")

    with pytest.raises(InputError, match=r"back\.csv, row 3"):
        import_pool(back, ANN, pool=pool)
    edit(back, ",9", ",0")

    assert [import_pool(back, ANN, study=tmp_path).saved for _ in range(2)] == [2, 0]
    with pytest.raises(InputError, match="exists already"):
        export_pool(sheet, pool=pool)


def test_a_pool_is_judged_from_the_command_line(unjudged):
    def pool(*arguments):
        done = CliRunner().invoke(app, ["pool", *arguments, "--study", str(unjudged.study.root), "--json"])
        return orjson.loads(done.stdout)

    pool("draw", "--question", "q2", "--depth", "1")
    assert pool("next", "--assessor", "Ann")["next"]["unit_id"] == ABROAD[1]
    assert pool("label", *ABROAD, "not-sure", "--assessor", "bot", "--model")["not_sure"] == 1
    assert pool("settle", *ABROAD, "2", "--assessor", "Ann")["states"]["settled"] == 1
    assert pool("close")["entry_count"] == 1
