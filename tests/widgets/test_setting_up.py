"""The slips of setting up a study in the notebooks, and what is then shown."""

import base64
import io

import pytest
from PIL import Image

import workbench
from tests.corpus.readers.test_pdf import pdf, text
from tests.debates.studies import HOSPITAL, corrected
from tests.studies import PROTOCOL, edit, files_of, tiny_study
from tests.widgets.reading import parsed, press, saved_state, texts, words
from workbench.errors import in_notebook_terms
from workbench.lineage.sightings import Sighting
from workbench.widgets import card_review, corpus_browser, explorer, freeze_step, guided

FILES = {"sources": "data/corpus.jsonl", "questions": "data/questions.csv"}
MANUAL = "1. One thing.\n\n2. Another thing.\n\n3. A third thing.\n"


@pytest.fixture
def path(tmp_path, monkeypatch):
    (tmp_path / "notebooks").mkdir()
    monkeypatch.chdir(tmp_path / "notebooks")
    return tiny_study(tmp_path)


def test_a_reason_left_in_its_cell_freezes_no_other_edit_and_reasons_are_shown(path):
    freeze_step(workbench.draft_protocol())
    assert "reason was not recorded" in str(freeze_step(workbench.draft_protocol(), reason="Too early."))
    edit(path, "Length matters.", "Size matters.")
    second = freeze_step(workbench.draft_protocol(), reason="Reworded.")
    assert "Reason for version 2: Reworded." in str(second)
    assert second.to_json()["reason"] == workbench.status().to_json()["protocols"][0]["reason"] == "Reworded."
    assert "Reworded." in str(workbench.status())
    assert not freeze_step(workbench.draft_protocol(), reason="Reworded.").created
    edit(path, "R@16", "R@8")
    before = files_of(path.parent.parent)
    assert "is that of version 2" in freeze_step(workbench.draft_protocol(), reason="Reworded.").advice
    assert files_of(path.parent.parent) == before
    assert "same as for version 2" in str(workbench.freeze(reason="Reworded."))


def test_after_a_refused_first_freeze_corrected_parameters_count_and_the_advice_is_short(path, tmp_path):
    (tmp_path / "data/bad.csv").write_text("question_id\nq1\n")
    draft = workbench.draft_protocol("mine", **FILES | {"questions": "data/bad.csv"})
    assert "bad.csv" in freeze_step(draft).advice
    assert guided(card_review, draft).advice == "mine.toml is not frozen. Freeze it in 2-protocol.ipynb first."
    with pytest.raises(workbench.InputError, match="`workbench freeze mine` first"):
        workbench.run(draft)
    assert freeze_step(workbench.draft_protocol("mine", **FILES)).created


@pytest.mark.parametrize("fixed_by", ["freezing", "editing"])
def test_parameters_that_disagree_with_a_frozen_or_edited_protocol_are_named(path, tmp_path, fixed_by):
    draft = workbench.draft_protocol("mine", hypothesis="Old.", **FILES)
    workbench.freeze(draft) if fixed_by == "freezing" else edit(draft.path, "Old.", "Edited.")
    before = files_of(tmp_path)
    advice = guided(workbench.draft_protocol, "mine", hypothesis="New.", judgments="data/judgments.csv", **FILES).advice
    assert 'hypothesis is "New.", and the file has "' in advice
    assert 'judgments is "data/judgments.csv", and the file has none' in advice
    assert "sources is" not in advice
    assert workbench.draft_protocol("mine", sources="../data/corpus.jsonl").ok
    assert files_of(tmp_path) == before


@pytest.mark.parametrize("numbering", ['"none"', '{ manual = "none", other = "1." }'])
@pytest.mark.parametrize("named", [None, "mine"])
def test_sources_are_cut_with_the_numbering_of_their_protocol(path, tmp_path, numbering, named):
    def labels():
        return [
            unit.label for unit in workbench.open_corpus(named, sources="data/manual.txt").report.units if unit.label
        ]

    (tmp_path / "data/manual.txt").write_text(MANUAL)
    mine = path.with_name("mine.toml")
    mine.write_text(PROTOCOL.replace("corpus.jsonl", "manual.txt"))
    assert labels() == ["1", "2", "3"]
    edit(mine, 'manual.txt"]', f'manual.txt"]\nnumbering = {numbering}')
    assert labels() == []


def test_a_pdfs_own_page_stands_beside_its_units_and_is_not_saved(path, tmp_path):
    def dark_half():
        data = parsed(widget.printed).xpath("//img/@src")[0].partition(",")[2]
        picture = Image.open(io.BytesIO(base64.b64decode(data))).convert("L")
        return "top" if picture.point(lambda grey: grey < 100).getbbox()[1] < picture.height / 2 else "bottom"

    source = tmp_path / "data/manual.pdf"
    source.write_bytes(pdf(text(50, 100, "1. The first rule."), text(50, 600, "2. Another rule follows.")))
    widget = corpus_browser(workbench.open_corpus(sources="data/manual.pdf"))
    assert dark_half() == "top"
    widget.next.click()
    assert dark_half() == "bottom"
    assert "base64" not in saved_state(widget) + widget.static_html()
    source.write_bytes(pdf(text(50, 100, "1. Changed.")))
    widget.previous.click()
    assert "has changed since it was cut" in words(widget.printed)


def test_boundary_reviews_are_listed_and_lead_to_their_units(path, tmp_path, cli):
    corpus = workbench.open_corpus()
    unit = corpus.report.units[-1]
    corpus.review(unit, "right", "Ada", "First thoughts.")
    corpus.review(unit, "wrong", "Ada", "It stops short.")
    corpus.review(unit, "right", "Bo")
    rows = corpus.reviews().to_json()
    assert [(row["reviewer"], row["verdict"], row["standing"]) for row in rows] == [
        ("Bo", "right", "disputed"),
        ("Ada", "wrong", "disputed"),
    ]
    assert cli("units", "data/corpus.jsonl", "--reviews", "--json", cwd=tmp_path).json == rows
    widget = corpus_browser(corpus)
    assert "It stops short." in words(widget.reviews)
    press(widget, unit.unit_id)
    assert "reviewed: disputed" in texts(widget.view, "chosen")[0]


def test_a_run_links_to_its_brief_and_earlier_results_are_not_called_newly_sealed(path, tmp_path):
    workbench.freeze()
    results = workbench.compute()
    sealed, run = results.seal(), workbench.run(notebook=False)
    assert sealed.startswith("Sealed as runs/tiny/")
    assert (tmp_path / sealed.partition("Its brief is ")[2]).is_file()
    for shown in (sealed, run):
        [address] = parsed(shown._repr_html_()).xpath("//a/@href")
        assert address.startswith("../runs/") and (tmp_path / "notebooks" / address).is_file()
    edit(path, "R@16", "R@8")
    assert "freeze it with a reason" in guided(workbench.compute).advice
    assert results.seal().startswith("Nothing new was sealed.")


def test_a_mistyped_path_shows_live_and_is_withheld_from_what_is_saved(path):
    inside = guided(workbench.open_corpus, sources="data/corpus.jsnl")
    assert '"data/corpus.jsnl". Did you mean "corpus.jsonl"?' in str(inside)
    outside = guided(workbench.open_corpus, sources="/home/ada/manuls")
    live = outside.live()
    assert "/home/ada/manuls" in words(live.message)
    assert "/home/ada" not in saved_state(live) + live.static_html() + outside._repr_html_() + repr(outside)


@pytest.mark.parametrize(
    ("said", "shown"),
    [
        ('Say why with --reason "…", and it is frozen.', "Say why with a reason, and it is frozen."),
        ("`workbench freeze a.toml --refresh` stores it.", "“Derive anew” in 2-protocol.ipynb stores it."),
        ("Name one with --study, or --corrected-as-of.", "Name one with `study`, or `corrected_as_of`."),
        ('No file "my --reason x". See `workbench pool close --pool 1`.', None),
    ],
)
def test_advice_names_no_flag_outside_a_whole_command_and_the_users_text_stays(said, shown):
    assert in_notebook_terms(said) == (shown or said)


def test_two_explorers_both_note_their_questions_and_a_typed_one_brings_up_a_new_reanalysis(run):
    here, there = (explorer(workbench.explore()) for _ in range(2))
    there.typed.enter("Do savings count?")
    _, again = corrected(run)
    here.typed.enter("Can a claim be backdated?")
    assert len(run.store.records(Sighting)) == 2
    assert [value for _, value in here.judgments.options] == ["", again.analysis_id]
    here.judgments.value = again.analysis_id
    assert (here.answer.question.text, there.judgments.value) == ("Can a claim be backdated?", "")


def test_the_explorer_offers_a_reanalysis_and_keeps_its_question(run):
    def grade():
        return widget.answer.sides[-1].placing(HOSPITAL).grade

    widget = explorer(workbench.explore())
    assert widget.judgments.layout.display == "none"
    _, again = corrected(run)
    assert again.analysis_id in str(workbench.explore())
    widget.order.value = "file"
    assert (widget.judgments.layout.display, grade()) == (None, 2)
    widget.judgments.value = again.analysis_id
    assert (widget.answer.question.question_id, grade()) == ("q01", None)
    widget.judgments.value = ""
    assert grade() == 2
