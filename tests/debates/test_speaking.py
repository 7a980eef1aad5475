import pytest

from tests.debates.studies import HOSPITAL, corrected, debate_on, merged, record_review
from tests.studies import files_of
from workbench.debates.speaking import close, speak
from workbench.debates.transcript import show_debate
from workbench.errors import InputError
from workbench.runs.execute import run as run_again
from workbench.runs.reanalyse import reanalyse

ORDER = ["Theorist", "Skeptic", "Expert", "Synthesizer"]


def test_the_seats_speak_in_order_for_three_rounds_and_then_it_must_close(run):
    debate = debate_on(run, turns=12)
    turns = show_debate(debate).to_json()["turns"]
    assert [(turn["round"], turn["seat"]) for turn in turns] == [(n, seat) for n in (1, 2, 3) for seat in ORDER]
    assert [turn["text"] for turn in turns] == [f"Turn {number}." for number in range(1, 13)]
    with pytest.raises(InputError, match="No turn is left"):
        speak(debate, "One more.", author="Bo")
    assert close(debate, "unresolved", "No agreement.", author="Cy").debate.state == "unresolved"


def test_a_seat_out_of_turn_is_refused(run):
    with pytest.raises(InputError, match="Skeptic's turn, not the Expert's"):
        speak(debate_on(run, turns=1), "Facts.", author="Bo", seat="expert")


@pytest.mark.parametrize("turns", [0, 2, 5])
def test_it_cannot_close_before_the_expert_has_spoken_in_the_round(run, turns):
    with pytest.raises(InputError, match="closes once the Expert has spoken"):
        close(debate_on(run, turns), "upheld", "Done.", author="Cy")


@pytest.mark.parametrize("turns", [3, 4])
def test_a_verdict_ends_the_debate_and_changes_no_earlier_file(study, run, turns):
    debate = debate_on(run, turns)
    before = files_of(study)
    closed = close(debate, "Refuted", "The objection stands.", author="Cy").to_json()
    assert (closed["link"]["shown_as"], closed["turns"][-1]["seat"], closed["round"]) == ("refuted", "Synthesizer", 1)
    assert before.items() < files_of(study).items()
    with pytest.raises(InputError, match="was closed as refuted"):
        speak(debate, "But.", author="Bo")
    with pytest.raises(InputError, match="was closed as refuted"):
        close(debate, "upheld", "No.", author="Bo")


def test_a_turn_cites_what_its_text_and_its_list_name(run):
    debate = debate_on(run)
    with pytest.raises(InputError, match='"my notes" is not a citation'):
        speak(debate, "See there.", author="Bo", cite=["my notes"])
    [turn] = speak(debate, "See PMID 7.", author="Bo", cite=[HOSPITAL, "PMID:7"]).to_json()["turns"]
    assert [citation["value"] for citation in turn["citations"]] == ["7", HOSPITAL]


def test_a_models_turn_says_so_and_closes_nothing(run):
    spoken = speak(debate_on(run, turns=3), "Verdict: refuted.", author="small-lm", by_model=True)
    assert (spoken.to_json()["turns"][-1]["written_by"], spoken.debate.state) == ("model", "disputed")
    assert "written by the model small-lm" in repr(spoken)


@pytest.mark.parametrize("host", ["run", "protocol"])
def test_the_expert_starts_with_the_recomputation_the_questions_that_moved_and_whole_units(run, host):
    debate = debate_on(run if host == "run" else "sample", turns=1)
    assert "No recomputation is on record" in repr(show_debate(debate))
    record_review(run, ranks={"first_difference": {"explanation": "Rank 2 differs."}})
    shown = speak(debate, "Compare ism-chapter-12:12061.", author="Bo")
    facts = shown.to_json()["facts"]
    assert shown.debate.next_seat == "Expert"
    assert "Rank 2 differs." in repr(show_debate(debate))
    score = {(row["arm"], row["question_id"]): row["nDCG@10"] for row in run.measures if row["nDCG@10"] is not None}
    lost = {question for arm, question in score if score["cards", question] < score["headings", question]}
    assert lost == {r["question_id"] for r in facts["gained_and_lost"] if (r["arm"], r["change"]) == ("cards", "lost")}
    assert facts["gained_and_lost"]
    rule, exception = (unit["text"] for unit in facts["units"])
    assert "HA remains payable" in rule and "Edric spends four weeks" in rule
    assert exception.startswith("12061")


def test_a_closed_debate_keeps_the_facts_that_its_expert_had(run):
    debate = debate_on(run, turns=3)
    close(debate, "upheld", "It holds.", author="Cy")
    record_review(run)
    assert show_debate(debate).to_json()["facts"]["recomputations"] == []


def test_corrected_links_the_replacement_manifest_and_its_reanalysis(run):
    debate = debate_on(run, turns=3)
    version, again = corrected(run)
    closed = close(debate, "corrected", "The label is withdrawn.", author="Cy", reanalysis=again.analysis_id)
    link = {"manifests": [version.digest], "reanalysis": again.seal_digest}
    assert closed.to_json()["turns"][-1]["correction"] == link


def test_corrected_is_refused_without_a_reanalysis_of_this_run_under_a_replacement(run):
    debate = debate_on(run, turns=3)
    unchanged = reanalyse(run, corrected_as_of="now")
    _, of_another = corrected(run_again("protocols/sample.toml", notebook=False))
    for reanalysis, cause in [
        (None, "needs its reanalysis"),
        (run, "is not a reanalysis"),
        (unchanged, "binds no replacement"),
        (of_another, "does not reanalyse what is debated"),
    ]:
        with pytest.raises(InputError, match=cause):
            close(debate, "corrected", "Mended.", author="Cy", reanalysis=reanalysis)


def test_turns_from_two_clones_are_a_fork_until_a_turn_follows_both(study, run):
    debate = debate_on(run)
    merged(study, lambda clone: speak(debate, f"From {clone.name}.", author="Bo", study=clone))
    with pytest.raises(InputError, match="2 last turns"):
        speak(debate, "Next.", author="Cy")
    speak(debate, "Next.", author="Cy", resolve=True)
    turns = speak(debate, "Facts.", author="Di").to_json()["turns"]
    assert [turn["seat"] for turn in turns] == ["Theorist", *ORDER[:3]]


def test_two_verdicts_from_two_clones_leave_it_disputed_until_one_follows_both(study, run):
    debate = debate_on(run, turns=3)
    verdicts = iter(["upheld", "refuted"])
    merged(study, lambda clone: close(debate, next(verdicts), "So.", author="Cy", study=clone))
    assert show_debate(debate).debate.state == "disputed"
    assert close(debate, "unresolved", "We differ.", author="Cy", resolve=True).debate.state == "unresolved"
