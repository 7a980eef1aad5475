import pytest
from pydantic import ValidationError

from tests.debates.studies import HOSPITAL, corrected, debate_on, record_review, refute
from tests.studies import files_of
from workbench.debates.speaking import close
from workbench.debates.standing import open_run, standing
from workbench.lineage.views import view
from workbench.runs.execute import run as run_again
from workbench.runs.verify import verify
from workbench.store.records import now
from workbench.store.reviews import Review
from workbench.study.exporting import export


def test_a_new_run_says_that_nothing_is_on_record(run):
    assert standing(run).summary == "not recomputed"
    assert [sentence.split()[:2] for sentence in standing(run).notices] == [
        ["No", x] for x in ("recomputation", "dispute", "correction")
    ]


def test_a_review_is_reported_by_stage_with_its_sample(run):
    sample = {"size": 5, "of": 30, "seed": 0}
    record_review(run, sample, packages={"method": "replayed"}, supersession={"method": "not checked"})
    assert (
        standing(run)
        .notices[0]
        .endswith(
            "on a sample of 5 of 30 questions. Independently recomputed and agreeing: units, ranks, scores, measures, "
            "tests, decision. Replayed and agreeing: packages. Not checked: supersession."
        )
    )


def test_a_later_agreement_does_not_hide_a_difference(run):
    record_review(run, scores={"first_difference": {"explanation": "0.5 against 0.6."}})
    record_review(run)
    record_review(run)
    assert standing(run).summary == "recomputation differs"
    assert ["differing: scores" in sentence for sentence in standing(run).notices if "Reviewed" in sentence] == [
        True,
        False,
    ]


def test_a_review_that_leaves_out_a_stage_cannot_be_made(run):
    with pytest.raises(ValidationError, match="every stage"):
        Review(run=run.seal_digest, reviewed_at=now(), stages=[], environment={})


def test_a_dispute_of_the_protocol_touches_all_its_runs_and_one_of_a_run_only_that_run(run):
    other = run_again("protocols/sample.toml", notebook=False)
    debate_on(run)
    assert standing(other).disputes == []
    debate_on("sample")
    assert [dispute.about for dispute in standing(run).disputes] == ["the run", "its protocol"]
    assert standing(other).summary == "not recomputed, disputed"


def test_a_refutation_without_a_debate_is_counted(run):
    refute(run, "I doubt it.")
    assert "On record without a debate: 1 refutation." in standing(run).notices


def test_a_correction_shows_on_opening_and_in_the_brief_while_the_run_stays_as_sealed(study, run):
    sealed, first = files_of(run.folder), open_run(run).to_json()["arms"]
    debate = debate_on(run, turns=3, text=f"Undisclosed words on {HOSPITAL}.", author="Ada Undisclosed")
    assert "Disputed: the debate" in repr(open_run(run))
    version, again = corrected(run)
    close(debate, "corrected", "Undisclosed verdict.", author="Cy Undisclosed", reanalysis=again)

    opened = open_run(run).to_json()
    assert opened["standing"]["summary"] == "not recomputed, corrected, manifest replaced, reanalysed"
    assert opened["standing"]["replacements"][0]["digest"] == version.digest
    assert opened["arms"] == first != again.record.analysis.means
    assert view("sample-judgments", as_recorded=run.folder).to_json()["version"] == 1
    export(run, "brief", study / "brief.html")
    brief = (study / "brief.html").read_text()
    assert f"Corrected: the debate {debate[:8]}" in brief and again.analysis_id in brief
    assert "Undisclosed" not in brief
    assert files_of(run.folder) == sealed and verify(run).ok
