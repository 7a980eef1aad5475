"""The protocol form, without a browser."""

import tomllib

import pytest

import workbench
from tests.studies import PROTOCOL, edit, files_of, tiny_study
from tests.widgets.reading import AWKWARD, offered, parsed, press, saved_state, still_seeing, texts, words
from workbench.ranking.registry import KINDS
from workbench.store.protocols import versions_of
from workbench.widgets import protocol_form

COMMENTED = "# Mine.\n" + PROTOCOL.replace('builds_on = "baseline"', 'builds_on = "baseline"\nk1 = 0.9  # Anserini\'s')


@pytest.fixture
def path(tmp_path):
    return tiny_study(tmp_path, protocol=COMMENTED)


@pytest.fixture
def form(path):
    return protocol_form("tiny", study=path.parent.parent)


def fill(form, part, **typed):
    form.part.value = part
    for key, text in typed.items():
        form.fields.controls[key.replace("__", ".")].value = text


def frozen(form):
    return list(versions_of(form.study.store, form.edit.values["name"]).values())


def freeze(form, button="Freeze…"):
    press(form, button)
    press(form, "Freeze")


def test_a_new_protocol_is_built_from_files_arms_cuts_and_a_decision_and_runs(form):
    form.new_name.value = "mine"
    assert '"corpus.sources" is empty' in words(form.state)
    fill(form, "Files", hypothesis=AWKWARD, corpus__sources="data/corpus.jsonl", questions__path="data/questions.csv")
    fill(form, "Files", judgments__path="data/judgments.csv", judgments__labelled_by="people")
    fill(form, "Arms")
    form.arm.value = "stemmed"
    press(form, "Add an arm")
    fill(form, "Arms", name="short", cut__kind="window", cut__bytes="64", context="title, scope", b="0.5")
    fill(form, "Decision", measures="nDCG@10, P(rel=2,judged_only=True)@5", decision__min_gain="0.02")
    assert not form.edit.path.exists()
    press(form, "Save")
    saved = tomllib.loads(form.edit.path.read_text("utf-8"))
    assert (saved["hypothesis"], saved["corpus"]) == (AWKWARD, {"sources": ["../data/corpus.jsonl"]})
    assert (saved["measures"][1], saved["decision"]["min_gain"]) == ("P(rel=2,judged_only=True)@5", 0.02)
    own = {"cut": {"kind": "window", "bytes": 64}, "context": ["title", "scope"], "b": 0.5}
    assert saved["arms"][-1] == {"name": "short", "kind": "length-aware", "builds_on": "stemmed", **own}
    press(form, "Freeze…")
    assert "records mine version 1" in words(form.message)
    assert not frozen(form)
    press(form, "Freeze")
    assert "short" in workbench.run(form.edit.path, notebook=False).arms
    assert not parsed(form.toml).xpath("//img")


def test_an_edit_shows_as_a_change_and_saving_keeps_every_other_byte(path):
    path.write_bytes(COMMENTED.replace("\n", "\r\n").encode())
    form = protocol_form(path, study=path.parent.parent)
    fill(form, "Arms", k1="1.5")
    assert texts(form.toml, "bad") == ["−k1 = 0.9 # Anserini's"]
    assert texts(form.toml, "good")[0].endswith("+k1 = 1.5 # Anserini's")
    press(form, "Save")
    assert path.read_bytes() == COMMENTED.replace("0.9", "1.5").replace("\n", "\r\n").encode()


@pytest.mark.parametrize("kind", list(KINDS))
def test_each_kind_offers_its_own_settings(form, kind):
    fill(form, "Arms", kind=kind)
    newest = KINDS.get(kind, KINDS.newest()[kind])
    keys = {key.split(".")[0] for key in form.fields.controls}
    assert keys == {"name", "kind", "builds_on", *newest.settings_type.model_fields, *newest.path_keys}
    assert ("k1" in form.edit.arms["bm25"]) == ("k1" in keys)


def test_another_cut_keeps_only_the_settings_that_it_has_and_an_empty_field_shows_its_default(form):
    fill(form, "Arms", cut__kind="window", cut__bytes="200", cut__overlap="20", k1="")
    fill(form, "Arms", cut__kind="sentences")
    assert form.edit.arms["bm25"]["cut"] == {"kind": "sentences", "bytes": 200}
    assert form.fields.controls["k1"].placeholder == "1.2"
    fill(form, "Arms", cut__kind="")
    assert form.edit.arms["bm25"].keys() == {"name", "kind", "builds_on"}


def test_arms_follow_a_renamed_or_removed_parent(form):
    fill(form, "Arms")
    press(form, "Add an arm")
    form.arm.value = "bm25"
    fill(form, "Arms", name="Baseline")
    assert "a name of its own" in words(form.message)
    fill(form, "Arms", name="okapi")
    assert form.edit.arms["arm-1"]["builds_on"] == "okapi"
    press(form, "Remove it")
    assert {name: arm.get("builds_on") for name, arm in form.edit.arms.items()} == {
        "baseline": None,
        "arm-1": "baseline",
    }


@pytest.mark.parametrize(
    ("part", "typed", "cause"),
    [
        ("Arms", {"k1": "1,5"}, 'row 24: "k1" of the arm "bm25"'),
        ("Files", {"questions__path": "data/question.csv"}, 'Did you mean "questions.csv"'),
        ("Files", {"questions__path": "/home/ada/q.csv"}, "/home/ada/q.csv"),
        ("Decision", {"decision__measure": "nDGC@10"}, "nDGC@10"),
    ],
)
def test_a_slip_is_named_at_once_and_never_saved(form, part, typed, cause):
    before = files_of(form.study.root)
    fill(form, part, **typed)
    assert cause in words(form.state)
    press(form, "Save")
    assert cause in words(form.message)
    assert files_of(form.study.root) == before
    assert "/home/ada" not in saved_state(form) + form.static_html()


def test_a_file_that_a_second_person_saved_is_not_overwritten_and_both_edits_then_stand(form, path):
    other = protocol_form("tiny", study=form.study)
    fill(form, "Arms", k1="2.0")
    fill(other, "Files", hypothesis="Theirs.")
    press(other, "Save")
    theirs = path.read_text()
    press(form, "Save")
    assert "the protocol file changed after you saw it" in words(form.message)
    assert path.read_text() == theirs
    press(form, "Save")
    assert path.read_text() == theirs.replace("0.9", "2.0")


def test_unsaved_edits_are_not_lost_to_another_protocol_and_a_stale_click_removes_no_arm(form):
    fill(form, "Arms", k1="2.0")
    form.new_name.value = "other"
    assert "unsaved edits" in words(form.message)
    late = still_seeing(form)
    form.arm.value = "baseline"
    late()
    press(form, "Remove it")
    assert list(form.edit.arms) == ["baseline", "bm25"]


def test_each_version_needs_its_own_reason_and_freezes_only_what_was_shown(form, path):
    freeze(form)
    assert "Freeze…" not in offered(form)
    fill(form, "Arms", k1="2.0")
    press(form, "Save")
    press(form, "Freeze…")
    assert "Say under Reason" in words(form.message)
    form.reason.value = "A higher k1."
    press(form, "Freeze…")
    edit(form.study.root / "data/questions.csv", "q2,", "q2,Now: ")
    press(form, "Freeze")
    assert "the content of an input changed" in words(form.message)
    assert len(frozen(form)) == 1
    freeze(form)
    assert ([each.reason for each in frozen(form)], form.reason.value) == (["", "A higher k1."], "")


def test_two_forms_that_both_offer_to_freeze_record_one_version(form):
    other = protocol_form("tiny", study=form.study)
    press(form, "Freeze…")
    freeze(other)
    press(form, "Freeze")
    assert "the frozen version changed after you saw it" in words(form.message)
    assert (len(frozen(form)), "Freeze…" in offered(form)) == (1, False)


def test_boundary_reviews_are_taken_in(form, path):
    freeze(form)
    corpus = workbench.open_corpus(path)
    corpus.review(corpus.report.units[0], "wrong", "Ada")
    press(form, "Refresh")
    assert "boundary reviews of 1 unit are not in it" in words(form.state)
    freeze(form, "Derive anew…")
    assert [each.reason for each in frozen(form)] == ["", "Takes in the boundary reviews of 007."]
    assert "are not in it" not in words(form.state)


def test_clearing_the_judgments_leaves_a_protocol_without_any(form):
    fill(form, "Files", judgments__path="")
    press(form, "Save")
    assert workbench.freeze(form.edit.path).protocol.judgments is None
