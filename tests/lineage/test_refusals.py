"""A new cohort or a new scale cannot pass for a correction, nor a correction for a new cohort."""

import pytest

from tests.lineage.studies import FIRST, JUDGMENTS, QUESTIONS
from tests.studies import files_of
from workbench.errors import CheckError, InputError
from workbench.lineage.checking import check
from workbench.lineage.manifest import Version
from workbench.protocol.replacement import close
from workbench.runs.reanalyse import reanalyse


def table(numbers, outcome=lambda number: number % 3):
    return {f"c{number}": str(outcome(number)) for number in numbers}


@pytest.mark.parametrize(
    ("cohort", "regime", "message"),
    [
        ("Spring 25", "rules-1", "another spelling.*manifest replace"),
        ("spring_25", "rules-2", "another spelling"),
        ("SPRÍNG-25.", "rules-1", "another spelling"),
        ("spring 25", "Rules 1", 'Write "rules-1"'),
    ],
)
def test_a_name_in_another_spelling_is_the_same_name(stage, cohort, regime, message):
    stage.close(cohort="spring 25")
    with pytest.raises(InputError, match=message):
        stage.close(FIRST | {"c2": "advanced"}, cohort, regime)


def test_a_regime_in_another_spelling_is_not_a_new_one(stage):
    stage.close()
    with pytest.raises(InputError, match='Write "rules-1"'):
        stage.replace(FIRST | {"c2": "advanced"}, 1, None, regime="Rules-1")


def test_a_file_whose_name_differs_only_in_case_is_the_same_cohort(orchard):
    first = orchard.freeze().protocol.questions.binding
    orchard.write("other/Questions.csv", QUESTIONS + "q5,medlar\n")
    second = orchard.freeze("one more", name="other", questions="other/Questions.csv").protocol.questions.binding
    assert (second.lineage_id, second.version) == (first.lineage_id, 2)


@pytest.mark.parametrize("numbers", [[0, *range(100, 150)], range(11, 31)])
def test_a_replacement_of_mostly_other_occurrences_is_a_new_cohort(stage, numbers):
    stage.close(table(range(20)))
    with pytest.raises(InputError, match=r"keeps \d of the 20 .* new cohort.*--cohort"):
        stage.replace(table(numbers), 1)
    assert stage.replace(table(numbers), 1, None, regime="rules-2").manifest.version == 2


def test_a_cohort_cannot_be_emptied_in_one_step_and_refilled_in_the_next(stage):
    stage.close(table(range(20)))
    stage.replace(table([0]), 1, "withdrawn")
    with pytest.raises(InputError, match="keeps 1 of the 20"):
        stage.replace(table([0, *range(100, 150)]), 2, "late-entry")
    assert stage.replace(table(range(70)), 2, "late-entry").manifest.entry_count == 70


@pytest.mark.parametrize(
    ("new", "reason", "way_out"),
    [
        ({"c1": "advanced"}, "late-entry", "withdrawn or duplicate or correction"),
        (FIRST | {"c2": "advanced"}, "late-entry", "correction"),
        (FIRST | {"c2": "advanced"}, "duplicate", "correction"),
        (FIRST | {"c4": "advanced"}, "withdrawn", "late-entry or correction"),
        (FIRST | {"c4": "advanced"}, "merge", "late-entry or correction"),
        (FIRST | {"c2": "advanced"}, "disputed", "correction"),
    ],
)
def test_a_reason_must_fit_its_change(stage, new, reason, way_out):
    stage.close()
    with pytest.raises(InputError, match=f'cannot be "{reason}".*Give {way_out}\\.'):
        stage.replace(new, 1, reason)


def test_a_reason_that_does_not_fit_is_refused_in_a_row_and_in_freeze(stage, orchard):
    stage.close()
    with pytest.raises(InputError, match='row 3: "c2" is removed'):
        stage.replace("occurrence_id,outcome,reason\nc1,advanced,\nc2,,late-entry\nc3,rejected,\n", 1)
    orchard.freeze()
    orchard.write("judgments.csv", JUDGMENTS.replace("q4,u4,1\n", ""))
    with pytest.raises(InputError, match='cannot be "late-entry"'):
        orchard.freeze("late-entry: tidying")


@pytest.mark.parametrize(
    "outcome",
    [
        lambda n: n % 3 + 1,
        lambda n: n % 3 * 2,
        lambda n: min(n % 3, 1),
        lambda n: 2 - n % 3,
        lambda n: min(n % 3, 1) if n > 5 else n % 3,
        lambda n: n % 11,
    ],
    ids=["shifted", "doubled", "made binary", "reversed", "made binary but for two", "given anew on a wider scale"],
)
def test_a_new_scale_is_not_a_correction(stage, outcome):
    stage.close(table(range(105)))
    before = files_of(stage.store.root)
    with pytest.raises(InputError, match=r"change of the scale.*--regime"):
        stage.replace(table(range(105), outcome), 1)
    assert files_of(stage.store.root) == before
    assert stage.replace(table(range(105), outcome), 1, None, regime="rules-2").manifest.version == 2


def test_many_corrections_on_the_same_scale_are_corrections(stage):
    stage.close(table(range(105)))
    assert stage.replace(table(range(105), lambda n: (n + n // 3) % 3), 1).manifest.version == 2


def test_a_new_lineage_with_most_of_anothers_occurrences_gets_a_notice_and_passes(stage):
    def notices(numbers, cohort):
        return close(stage.file(table(numbers)), cohort=cohort, regime="r", study=stage.root).to_json()["notices"]

    assert notices(range(20), "spring") == notices(range(15, 40), "summer") == []
    (notice,) = notices(range(12), "spring-final")
    assert 'much in common with "spring"' in notice
    assert "12 of its first 12" in notice
    checked = check(study=stage.root)
    assert (checked.ok, checked.to_json()["notices"]) == (True, [notice])
    assert [len(check(name, study=stage.root).notices) for name in ("spring", "summer")] == [1, 0]


def test_a_study_that_holds_what_is_now_refused_still_opens_and_takes_corrections(stage, monkeypatch):
    with monkeypatch.context() as format_1:
        for rule in ("require_own_names", "require_same_cohort", "require_same_scale", "Grounds.require_fitting"):
            format_1.setattr(f"workbench.lineage.appending.{rule}", lambda *_, **__: None)
        stage.close(table(range(20)))
        stage.close(table(range(20)), "Stage")
        stage.replace(table([0, *range(100, 150)]), 1, "late-entry")
        stage.replace(table([0, *range(100, 150)], lambda n: n % 3 + 1), 2)
    assert check(study=stage.root).ok
    assert stage.replace(table([0, *range(100, 151)], lambda n: n % 3 + 1), 3).manifest.version == 4


def test_a_version_that_only_a_reanalysis_names_is_missed(orchard):
    orchard.freeze()
    run, store = orchard.run(), orchard.study.store
    second = orchard.correct(JUDGMENTS.replace("q3,u4", "q3,u3")).version
    reanalyse(run, corrected_as_of="now")
    store.record_path(Version, store.append(second)).unlink()
    assert "version 2, which is missing" in check(study=orchard.root).problems[0].problem
    with pytest.raises(CheckError, match="which is missing"):
        reanalyse(run, corrected_as_of="now")


def test_a_damaged_version_of_another_cohort_does_not_stop_a_run(orchard):
    orchard.freeze()
    other = close(orchard.write("s.csv", "id,outcome\nc1,in\n"), cohort="stage", regime="r", study=orchard.root)
    store = orchard.study.store
    store.record_path(Version, store.append(other.version)).write_text("{}")
    assert orchard.run().seal_digest
    assert not check(study=orchard.root).ok
