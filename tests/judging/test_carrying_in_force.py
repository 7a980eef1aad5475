"""Carrying where the old edition stays in the corpus, and what is said of labels that would go unnoticed."""

import pytest

import workbench
from tests.judging.test_carrying import AMENDED, JUDGMENTS, PROTOCOL, RULES, amend, judged, numbered, states
from workbench.corpus.differences import marked
from workbench.errors import InputError

SOLD = "Fish may be sold on the quay only between six and ten in the morning."
UNITS = "question_id,unit_id,grade\nq1,law:1,2\nq2,law:2,2\nq3,law:2,2\nq4,law:4,2\n"
QUOTES = (
    "question_id,document_id,quote,grade\n"
    "q1,law,needs a permit,2\nq2,law,are not allowed,2\nq3,law,are not allowed,2\nq4,law,Fish may be sold,2\n"
)


def frozen(folder, labels, rules=(*RULES, SOLD)):
    (folder / "protocols").mkdir()
    (folder / "law.txt").write_text(numbered(rules))
    (folder / "q.csv").write_text("question_id,text,as_of\nq1,permit,\nq2,dogs,\nq3,dogs,2021-05-01\nq4,fish,\n")
    (folder / "j.csv").write_text(labels)
    protocol = folder / "protocols" / "p.toml"
    protocol.write_text(PROTOCOL + JUDGMENTS)
    workbench.freeze(protocol)
    return protocol


@pytest.mark.parametrize(("labels", "freeze_first"), [(UNITS, False), (UNITS, True), (QUOTES, False), (QUOTES, True)])
def test_labels_go_to_the_edition_in_force_for_their_question(tmp_path, labels, freeze_first):
    protocol = frozen(tmp_path, labels)
    (tmp_path / "new.txt").write_text(numbered(AMENDED))
    (tmp_path / "c.csv").write_text("document_id,edition_of,effective\nlaw,Law,2020-01-01\nnew,Law,2024-01-01\n")
    protocol.write_text(PROTOCOL.replace('txt"]', 'txt", "../new.txt"]\ncatalogue = "../c.csv"') + JUDGMENTS)
    if freeze_first:
        assert "`workbench carry` moves" in str(workbench.freeze(protocol, reason="both").notices)
    assert states(workbench.carry(protocol)) == [
        ("law:1", "same", "new:2"),
        ("law:2", "changed", "new:3"),
        ("law:2", "same", "law:2"),
        ("law:4", "gone", None),
    ]
    assert "misses" not in str(workbench.freeze(protocol, reason="carried").notices)
    assert judged(protocol) == {("q1", "new:2", 2), ("q3", "law:2", 2)}
    assert workbench.carry(protocol).version is None
    pool = workbench.make_pool(workbench.run(protocol, notebook=False), changed=True)
    assert list(pool.judging.pairs) == [("q2", "new:3")]


def test_dates_that_are_given_after_a_carry_need_a_freeze_and_then_move_the_labels(tmp_path):
    protocol = frozen(tmp_path, UNITS)
    (tmp_path / "new.txt").write_text(numbered(AMENDED))
    (tmp_path / "c.csv").write_text("document_id,edition_of,effective\nlaw,Law,2020-01-01\nnew,Law,2024-01-01\n")
    protocol.write_text(PROTOCOL.replace('txt"]', 'txt", "../new.txt"]') + JUDGMENTS)
    workbench.carry(protocol)
    protocol.write_text(protocol.read_text().replace("[corpus]", '[corpus]\ncatalogue = "../c.csv"'))
    with pytest.raises(InputError, match="already carried to this text"):
        workbench.carry(protocol)
    workbench.freeze(protocol, reason="both")
    workbench.carry(protocol)
    workbench.freeze(protocol, reason="carried")
    assert judged(protocol) == {("q1", "new:2", 2), ("q3", "law:2", 2)}


def test_a_further_carry_names_the_changed_labels_that_were_never_judged_again(tmp_path):
    protocol = frozen(tmp_path, UNITS)
    amend(protocol)
    assert "Left behind" not in str(workbench.carry(protocol).notices)
    workbench.freeze(protocol, reason="second")
    amend(protocol, [*AMENDED, "No fires."])
    assert "Left behind: 2 labels" in str(workbench.carry(protocol, dry_run=True).notices)


@pytest.mark.parametrize(("days", "warned"), [("125", True), ("25", False)])
def test_freeze_points_out_a_quotation_that_now_matches_inside_another_figure(tmp_path, days, warned):
    labels = "question_id,document_id,quote,grade\nq1,law,25 days a year,2\n"
    protocol = frozen(tmp_path, labels, ["A permit covers 25 days a year.", *RULES])
    amend(protocol, [f"A permit covers {days} days a year.", *AMENDED])
    assert ("Check 1 quotation" in str(workbench.freeze(protocol, reason="amended").notices)) is warned


def test_a_lost_minus_sign_is_marked_and_a_hyphen_is_not():
    assert marked("below -5 degrees", "below 5 degrees") == ("below [--5-] degrees", "below {+5+} degrees")
    assert marked("form A-5", "form A-\n5") == ("form A-5", "form A-\n5")
