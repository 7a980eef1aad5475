"""The review panel and the lineage widget. Two panels on one study stand for two kernels: they share only its files."""

import shutil
import zipfile

import pytest

import workbench
from tests.debates.studies import corrected
from tests.studies import edit, files_of
from tests.widgets.reading import AWKWARD, offered, parsed, press, saved_state, still_seeing, texts, words
from workbench.runs.analyses import analyses_of
from workbench.store.debates import Turn
from workbench.widgets import lineage, review_panel, threads

OBJECTION = "This is wrong: unit ism-chapter-12:12062 does not help with q01."
AT_FIRST = {"Recompute", "Write a bundle", "Refresh", "Post the comment"}


@pytest.fixture
def panel(run):
    return review_panel(run, author="Ann")


def post(panel, text, label=""):
    panel.threads.text.value, panel.threads.label.value = text, label
    press(panel, panel.threads.send.description)


def speak(panel, *seats):
    for seat in seats:
        panel.debate.text.value = f"The {seat} has a view."
        press(panel, f"Speak as the {seat}")


def ready_to_close(panel):
    post(panel, OBJECTION, "refutation")
    speak(panel, "Theorist", "Skeptic", "Expert")
    panel.debate.text.value = "My reasons."


def regrade(study, old, new):
    edit(study / "data/sample/judgments.csv", f"q01,ism-chapter-12:12062,{old}", f"q01,ism-chapter-12:12062,{new}")
    workbench.freeze(study / "protocols/sample.toml", reason="Regraded.")


def debate_in(study):
    [debate] = workbench.debate_status(study).debates
    return debate


def headline(panel):
    return " ".join(parsed(panel.standing).find("h4").text_content().split())


def test_only_what_can_be_done_next_is_offered_and_opening_writes_nothing(run, study):
    before = files_of(study)
    panel = review_panel(run, author="Ann")
    assert {path for path in files_of(study).keys() - before.keys() if "cache" not in path.parts} == set()
    assert offered(panel).keys() == AT_FIRST
    post(panel, OBJECTION)
    assert offered(panel).keys() - AT_FIRST == {"Reply", "Label it: refutation"}
    assert "Label it: refutation" not in offered(review_panel(run, author="Ben"))
    press(panel, "Label it: refutation")
    assert offered(panel).keys() - AT_FIRST == {"Reply", "Show the debate", "Speak as the Theorist"}
    speak(panel, "Theorist", "Skeptic", "Expert")
    assert {"Speak as the Synthesizer", "Close the debate…"} <= offered(panel).keys()
    assert not any(said in saved_state(panel) + panel.static_html() for said in ("Ann", "12062", "has a view"))


def test_a_correction_links_the_new_reanalysis_and_never_an_earlier_one(panel, run, study):
    regrade(study, "1,helps", "2,helps")
    earlier = workbench.reanalyse(run, corrected_as_of="now")
    ready_to_close(panel)
    panel.debate.verdict.value = "corrected"
    press(panel, "Close the debate…")
    assert "older than this debate" in words(panel.message)
    regrade(study, "2,helps", "0,")
    press(panel, "Close the debate…")
    assert "Press Reanalyse" in words(panel.message)
    press(panel, "Reanalyse")
    press(panel, "Close the debate…")
    [new] = (again for again in analyses_of(run) if again.seal_digest != earlier.seal_digest)
    assert new.analysis_id in words(panel.message) and "version 3" in words(panel.message)
    press(panel, "Close as corrected")
    assert debate_in(study).closing.correction.reanalysis == new.seal_digest
    assert offered(panel).keys() - AT_FIRST == {"Reply", "Show the debate"}


def test_a_correction_frozen_while_the_question_is_open_stops_the_verdict(panel, study):
    regrade(study, "1,helps", "2,helps")
    ready_to_close(panel)
    press(panel, "Reanalyse")
    panel.debate.verdict.value = "corrected"
    press(panel, "Close the debate…")
    regrade(study, "2,helps", "0,")
    press(panel, "Close as corrected")
    assert (debate_in(study).verdict, panel.debate.text.value) == (None, "My reasons.")


def test_the_second_of_two_theorists_is_refused_and_keeps_their_text(panel, run, study):
    post(panel, OBJECTION, "refutation")
    other = review_panel(run, author="Ben")
    speak(panel, "Theorist")
    speak(other, "Theorist")
    assert [(turn.author, turn.seat) for turn in debate_in(study).turns.values()] == [("Ann", "Theorist")]
    assert "Nothing was saved" in words(other.debate.notice)
    assert (other.debate.text.value, "Speak as the Skeptic" in offered(other)) == ("The Theorist has a view.", True)


def test_a_turn_sent_before_the_screen_showed_the_last_one_is_refused(panel, study):
    post(panel, OBJECTION, "refutation")
    lagging = still_seeing(panel)
    speak(panel, "Theorist")
    panel.debate.text.value = "One more thing."
    lagging()
    panel.debate.send.click()
    assert len(debate_in(study).turns) == 1


def test_a_verdict_must_be_chosen_and_is_recorded_only_as_it_was_put(panel, study):
    ready_to_close(panel)
    press(panel, "Close the debate…")
    assert "Choose a verdict" in words(panel.message)
    panel.debate.verdict.label = "The objection stands (refuted)"
    assert "Speak as the Synthesizer" not in offered(panel)
    panel.debate.send.click()
    assert len(debate_in(study).turns) == 3
    press(panel, "Close the debate…")
    assert "by Ann: the objection stands" in words(panel.message)
    yes = offered(panel)["Close as refuted"]
    panel.debate.text.value = "Better reasons."
    yes()
    assert debate_in(study).verdict is None
    press(panel, "Close the debate…")
    press(panel, "Close as refuted")
    assert (debate_in(study).verdict, debate_in(study).closing.text) == ("refuted", "Better reasons.")


def test_words_for_a_debate_that_was_closed_meanwhile_stay_in_sight(panel, study):
    ready_to_close(panel)
    workbench.close_debate(debate_in(study).debate_id, "upheld", "It stands.", author="Ben")
    press(panel, "Speak as the Synthesizer")
    assert "Closed as upheld: the claim stands." in words(panel.debate.view)
    assert (panel.debate.text.value, panel.debate.text.layout.display) == ("My reasons.", None)


def test_a_fork_is_shown_and_the_next_turn_follows_both_sides(panel, study, tmp_path):
    post(panel, OBJECTION, "refutation")
    clone = shutil.copytree(study, tmp_path / "clone")
    speak(panel, "Theorist")
    speak(review_panel(author="Ben", study=clone), "Theorist")
    shutil.copytree(clone / "store/records/turns", study / "store/records/turns", dirs_exist_ok=True)
    speak(panel, "Skeptic")
    assert "A merge left 2 last turns" in words(panel.debate.view)
    speak(panel, "Skeptic")
    assert sorted(len(turn.parents) for turn in panel.study.store.records(Turn).values()) == [0, 0, 2]


@pytest.mark.parametrize("name", ["measures.jsonl", "run.json"])
def test_the_headline_says_that_a_changed_run_failed_whatever_is_on_record(panel, run, name):
    press(panel, "Recompute")
    assert headline(panel).endswith(": recomputed")
    path = run.folder / "data" / name
    path.chmod(0o644)
    path.write_bytes(path.read_bytes().replace(b":1,", b":0,", 1))
    press(panel, "Recompute")
    for shown in (panel, review_panel(run.folder)):
        assert headline(shown).endswith("failed its check")
        assert name in words(shown.standing) and "agreeing" not in words(shown.standing)
        assert "Write a bundle" not in offered(shown)


def test_an_agreeing_recomputation_leaves_the_screen_once_the_files_fail(panel, run):
    press(panel, "Recompute")
    press(panel, "Refresh")
    assert "agrees" in words(panel.outcome)
    (run.folder / "data").chmod(0o755)
    (run.folder / "data/extra.txt").write_text("added")
    press(panel, "Refresh")
    assert (headline(panel).endswith("failed its check"), words(panel.outcome)) == (True, "")
    press(panel, "Recompute")
    assert "extra.txt" in words(panel.outcome)


def test_a_third_refuting_reply_opens_the_debate_at_once(panel, study):
    post(panel, f"I doubt it. {AWKWARD}", "refutation")
    for name, has in (("Ben", 1), ("Cy", 2)):
        assert f"needs 3 authors who refute, and has {has}." in words(panel.threads.view)
        panel.author.value = name
        press(panel, "Reply")
        post(panel, "So do I.", "refutation")
    speak(panel, "Theorist")
    assert (debate_in(study).opening.refuters, len(debate_in(study).turns)) == (["Ann", "Ben", "Cy"], 1)
    assert [reply.split(" refutation")[0] for reply in texts(panel.threads.view, "reply")] == ["Ben", "Cy to Ben"]
    assert AWKWARD in words(panel.threads.view) and AWKWARD in words(panel.debate.view)


def test_a_refutation_of_the_protocol_from_the_command_line_is_offered_its_debate(panel, study):
    workbench.comment("sample", author="Ben", text="See PMID:123.", label="refutation")
    post(panel, "Is this so?")
    assert not workbench.debate_status(study).debates
    assert "About: Protocol sample" in words(panel.threads.view)
    press(panel, "Open its debate")
    assert "Speak as the Theorist" in offered(panel)


def test_a_comment_without_a_name_is_refused_and_kept_and_a_second_click_posts_nothing(run, study):
    panel = review_panel(run)
    post(panel, "A thought.")
    assert ("name is empty" in words(panel.threads.notice), panel.threads.text.value) == (True, "A thought.")
    panel.author.value = "Ann"
    press(panel, "Post the comment")
    press(panel, "Post the comment")
    assert len(workbench.comments(study=study).comments) == 1


def test_earlier_threads_are_a_click_away_and_an_open_debate_is_never_hidden(run, monkeypatch):
    monkeypatch.setattr(threads, "PAGE", 1)
    panel = review_panel(run, author="Ann")
    for text, label in ((OBJECTION, "refutation"), ("Second.", ""), ("Third.", "")):
        post(panel, text, label)
    assert texts(panel.threads.view, "text") == [OBJECTION, "Third."]
    press(panel, "Show earlier threads (1)")
    assert texts(panel.threads.view, "text") == [OBJECTION, "Second.", "Third."]


def test_reanalysing_twice_with_nothing_changed_gives_one_analysis(panel, run, study):
    regrade(study, "1,helps", "0,")
    press(panel, "Refresh")
    other = review_panel(run)
    press(panel, "Reanalyse")
    press(other, "Reanalyse")
    assert (len(analyses_of(run)), "Reanalyse" in offered(other)) == (1, False)


def test_a_bundle_opens_from_the_study_or_without_one_and_a_wrong_seal_fails_it(panel, run, study, monkeypatch):
    press(panel, "Write a bundle")
    name = f"{run.run_id}.zip"
    monkeypatch.chdir(study / "notebooks")
    assert "stemmed" in words(review_panel(name).results)
    monkeypatch.chdir(study.parent)
    shutil.move(study / name, name)
    opened = review_panel(name, author="Ben")
    assert (headline(opened), list(offered(opened))) == (f"Bundle {name}: not recomputed here", ["Recompute"])
    for seal, outcome in ((run.seal_digest, ": recomputed"), ("0" * 64, "failed its check")):
        opened.expect.value = seal
        press(opened, "Recompute")
        assert headline(opened).endswith(outcome)


def test_a_bundle_without_text_is_partly_recomputed_and_a_changed_one_shows_no_results(run, tmp_path):
    path = workbench.bundle(run, tmp_path / "run.zip", without_text=True).path
    opened = review_panel(path)
    press(opened, "Recompute")
    assert headline(opened).endswith("partly recomputed")
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr(f"{run.folder.relative_to(run.study.root).as_posix()}/data/extra.txt", "added")
    changed = review_panel(path)
    assert (headline(changed).endswith("failed its check"), words(changed.results)) == (True, "")


def test_two_reviewers_share_a_bundle_and_one_that_was_replaced_is_shown_before_it_is_recomputed(run, study):
    path = workbench.bundle(run, study / "run.zip").path
    ann, ben = (review_panel(path, author=name) for name in ("Ann", "Ben"))
    for opened in (ann, ben):
        press(opened, "Recompute")
        assert headline(opened).endswith(": recomputed")
    _, again = corrected(run)
    assert workbench.verify(again).ok and workbench.recompute(again).ok
    workbench.bundle(again, study / "later.zip").path.replace(path)
    press(ann, "Recompute")
    assert "the bundle changed after you saw it" in words(ann.message)
    assert headline(ann).endswith("not recomputed here") and again.analysis_id in words(ann.results)
    assert len(list(study.glob("run.zip.reviews/*"))) == 2
    press(ann, "Recompute")
    assert headline(ann).endswith(": recomputed")
    path.write_bytes(b"half a download")
    press(ben, "Recompute")
    assert (headline(ben).endswith("failed its check"), words(ben.results), words(ben.outcome)) == (True, "", "")


def test_now_entered_again_in_the_lineage_shows_a_correction_frozen_elsewhere(run, study):
    widget = lineage(run)
    regrade(study, "1,helps", "0,")
    widget.cutoff.enter("now")
    assert "version 2" in words(widget.graph)
    assert "12062" in words(widget.delta)
    assert "1 correction moved" in words(widget.measures)
    widget.view.value = "as-recorded"
    assert "No occurrence differs" in words(widget.delta)
    assert not widget.message.value


@pytest.mark.parametrize("folder", ["comments", "debates", "turns"])
def test_a_damaged_record_is_named_and_the_rest_of_the_panel_still_shows(panel, run, study, folder):
    post(panel, OBJECTION, "refutation")
    speak(panel, "Theorist")
    [path] = (study / "store/records" / folder).glob("*.json")
    post(panel, "Another thought.")
    path.chmod(0o644)
    path.write_text("{}")
    again = review_panel(run)
    assert "some records unreadable" in headline(again)
    assert path.name in words(again.threads.view) and "Another thought." in words(again.threads.view)
