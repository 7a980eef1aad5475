import subprocess
import sys

import pytest

from tests.lineage.studies import Orchard
from workbench.lineage.sightings import record_exposure
from workbench.protocol.exposure import assess_exposure
from workbench.runs import execute
from workbench.study.ask import ask

CLAIM = 'exposure = "held-out"\nwritten_by = "a model"\nmethod = "from the text, with no ranker in view"'
DEVELOPMENT = "question_id,text\nq1,When are the apples in the orchard picked?\nq2,banana\n"
FRESH = "question_id,text\nh1,Who trims the damson hedge?\nh2,Is the café open?\n"


@pytest.fixture
def orchard(tmp_path):
    orchard = Orchard(tmp_path)
    orchard.write("questions.csv", DEVELOPMENT)
    orchard.write("fresh.csv", FRESH)
    return orchard


def assess(orchard, questions="fresh.csv", asked=CLAIM, **options):
    frozen = orchard.freeze("the test", questions=questions, asked=asked, **options)
    return assess_exposure(orchard.study, frozen.digest, frozen.protocol)


def test_fresh_questions_under_settings_that_were_frozen_before_them_are_held_out(orchard):
    orchard.freeze()
    exposure = assess(orchard)
    assert (exposure.status, exposure.reasons, exposure.near_duplicates) == ("held-out", [], [])
    ask(orchard.protocol, "Who trims the damson hedge?")
    assert orchard.run().record.exposure.held_out


def test_a_held_out_set_states_who_wrote_it_and_how(orchard):
    orchard.freeze()
    first, second = assess(orchard, asked='exposure = "held-out"').reasons
    assert "`written_by`" in first
    assert "`method`" in second


def test_the_settings_must_have_been_frozen_before_the_questions_came_in(orchard):
    assert "No earlier frozen version" in assess(orchard).reasons[0]
    assert "No earlier frozen version" in assess(orchard, asked=CLAIM.replace("a model", "models")).reasons[0]


def test_settings_that_change_with_the_questions_hold_nothing_out(orchard):
    orchard.freeze()
    assert "No earlier frozen version" in assess(orchard, k1=0.9).reasons[0]


@pytest.mark.parametrize("where", ["protocol", "ask", "pool", "sweep"])
def test_a_question_seen_anywhere_under_other_settings_is_exposed(orchard, where):
    reworded = "is the  CAFE open"
    if where == "protocol":
        orchard.write("other.csv", f"question_id,text\nx,{reworded}\n")
        orchard.freeze(name="other", questions="other.csv", k1=2)
    elif where == "ask":
        orchard.freeze(name="other", k1=2)
        ask(orchard.protocol, reworded)
    else:
        record_exposure(orchard.study.store, [reworded], None, where)
    orchard.freeze()
    exposure = assess(orchard)
    assert (exposure.status, exposure.seen_questions) == ("exposed", ["h2"])
    assert ("other version 1" if where == "protocol" else f"`{where}`") in exposure.reasons[0]


def test_development_questions_cannot_be_declared_held_out_later(orchard):
    orchard.freeze()
    assert "as development questions" in assess(orchard, "questions.csv").reasons[-1]


def test_a_later_protocol_without_them_does_not_launder_development_questions(orchard):
    orchard.freeze()
    orchard.freeze("others", questions="fresh.csv")
    assert "as development questions" in assess(orchard, "questions.csv").reasons[-1]


def test_forgetting_the_claim_does_not_expose_questions_that_came_after_the_settings(orchard):
    orchard.freeze()
    orchard.freeze("the test", questions="fresh.csv")
    assert assess(orchard).status == "held-out"


def test_a_development_question_in_new_words_is_flagged(orchard):
    orchard.freeze()
    orchard.write("fresh.csv", FRESH + "h3,When do the orchard apples get picked?\n")
    [flagged] = assess(orchard).near_duplicates
    assert (flagged.question_id, flagged.resembles) == ("h3", '"q1" of "questions.csv"')


def test_earlier_versions_and_runs_on_these_questions_are_counted_failed_ones_too(orchard, monkeypatch):
    orchard.freeze(name="unrelated", questions="fresh.csv")
    orchard.run()
    orchard.freeze()
    first = orchard.run().record.exposure
    orchard.freeze("tuning", k1=2)
    with monkeypatch.context() as patch, pytest.raises(Exception, match="division by zero"):
        patch.setattr(execute, "rank", lambda *_: 1 / 0)
        orchard.run()
    last = orchard.run().record.exposure
    assert [(one.earlier_versions, one.earlier_runs) for one in (first, last)] == [(0, 0), (1, 2)]


def test_a_development_run_does_not_import_scikit_learn(orchard):
    orchard.freeze()
    code = "import sys, workbench; workbench.run(sys.argv[1], notebook=False); sys.exit('sklearn' in sys.modules)"
    subprocess.run([sys.executable, "-c", code, orchard.protocol], check=True)
