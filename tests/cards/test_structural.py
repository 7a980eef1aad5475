import pytest

from tests.cards.corpora import MANUAL, structural_cards
from workbench.cards.structural import StructuralCards
from workbench.corpus.boundaries import review_boundary
from workbench.errors import CheckError
from workbench.store.digests import digest_file
from workbench.store.study import Study


def card_of(cards, label):
    return cards.card(cards.snapshot.positions[f"manual:{label}"])


def test_a_card_says_where_its_unit_stands_and_keeps_each_date_in_its_role(tmp_path):
    cards = structural_cards(tmp_path)
    card = card_of(cards, "1003")
    assert (card.label, card.heading, card.section_path) == (
        "1003",
        "Stays in hospital",
        ["Heating", "Stays in hospital"],
    )
    assert (card.document.family, card.document.file_digest) == ("HM", digest_file(tmp_path / "manual.md"))
    assert card.document.dates.model_dump() == {"published": "2020-01", "effective": "", "captured": "2026-02-03"}
    [(page, start, end)] = card.spans
    assert cards.snapshot.page_bytes("manual", page)[start:end].startswith(b"1003 Payment")
    assert (card.boundary_review, card.unresolved) == ("not reviewed", [])


def test_the_fields_for_ranking_hold_a_heading_once(tmp_path):
    cards = structural_cards(tmp_path)
    position = cards.snapshot.positions["manual:1003"]
    fields = [cards.field(name)[position] for name in ("heading", "section", "title", "scope", "label")]
    assert fields == ["Stays in hospital", "Heating", "The Manual", "Fuel Grant", "1003"]


def test_a_field_is_bounded(tmp_path):
    card = card_of(structural_cards(tmp_path, MANUAL.replace("Appeals", "Appeals and more " * 20)), "1005")
    assert 150 < len(card.heading) <= 200 and card.heading.endswith("…")


def test_a_section_card_spans_the_units_under_one_heading(tmp_path):
    cards = structural_cards(tmp_path)
    sections = [cards.unit_sections[cards.snapshot.positions[f"manual:{label}"]] for label in range(1001, 1006)]
    assert sections[0] == sections[1] < sections[2] == sections[3] < sections[4]
    section = cards.section_card(sections[2])
    assert (section.heading, section.last_unit_id) == ("Stays in hospital", "manual:1004")


def test_editing_the_source_makes_a_card_stale_and_changes_its_digest(tmp_path):
    before, same = structural_cards(tmp_path), structural_cards(tmp_path)
    after = structural_cards(tmp_path, MANUAL.replace("four weeks", "five weeks"))
    card = card_of(before, "1003")
    assert not card.is_stale(same.snapshot) and card.digest == card_of(same, "1003").digest
    assert card.is_stale(after.snapshot) and card.digest != card_of(after, "1003").digest
    with pytest.raises(CheckError, match="stale"):
        StructuralCards(before.store, before.digest, after.snapshot)


def test_a_boundary_review_shows_in_the_next_set_and_not_in_a_frozen_one(tmp_path):
    study = Study(tmp_path)
    frozen = structural_cards(tmp_path, store=study.store)
    review_boundary(study, frozen.snapshot.unit(frozen.snapshot.positions["manual:1003"]), "wrong", "Ann")
    card = card_of(structural_cards(tmp_path, store=study.store), "1003")
    assert (card.boundary_review, card.unresolved) == ("wrong", ["boundary"])
    assert card_of(StructuralCards(study.store, frozen.digest), "1003").boundary_review == "not reviewed"
