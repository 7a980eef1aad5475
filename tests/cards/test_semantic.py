import pytest

from tests.cards.corpora import MANUAL, structural_cards, write_csv
from workbench.cards.fields import BOUNDS
from workbench.cards.semantic import SemanticCards, write_semantic_cards
from workbench.cards.structural import write_structural_cards
from workbench.cards.writing import write_card_table
from workbench.corpus.build import build_snapshot, source_files
from workbench.corpus.catalogue import read_catalogue
from workbench.errors import InputError
from workbench.store.digests import digest_bytes, digest_file, hex_of
from workbench.store.store import PendingStore

HOSPITAL = {"unit_id": "manual:1003", "subject": "When the money stops"}


def cards_from(structural, path, *provenance):
    digest = write_semantic_cards(structural.store, structural.snapshot, structural.digest, path, *provenance)
    return SemanticCards(structural.store, digest)


def imported(folder, *rows, written_by="people", prompt=None, text=MANUAL):
    return cards_from(structural_cards(folder, text), write_csv(folder / "cards.csv", *rows), written_by, prompt)


def card_of(cards, label):
    return cards.card(cards.snapshot.positions[f"manual:{label}"])


def notices(cards):
    return [(notice.kind, notice.row, notice.field) for notice in cards.report.notices]


def test_a_field_without_a_citation_rests_on_its_whole_unit_and_is_unreviewed(tmp_path):
    cards = imported(tmp_path, HOSPITAL)
    field = card_of(cards, "1003").fields["subject"]
    assert (field.spans, field.review) == (cards.snapshot.spans(cards.positions[0]), "unreviewed")
    assert card_of(cards, "1004") is None and set(cards.field("subject")) == {"", "When the money stops"}
    assert "cover 1 of 5 rules" in cards.report.summary() and cards.report.coverage.unbound == 1


def test_a_card_whose_unit_lost_its_id_in_an_edit_is_stale(tmp_path):
    before = {"document_id": "manual", "file_sha256": digest_bytes(b"the earlier text")}
    cards = imported(tmp_path, {"unit_id": "manual:~0123456789", "subject": "The preface", **before})
    assert notices(cards) == [("stale", 2, "")]


def test_a_quotation_becomes_byte_offsets_on_the_page(tmp_path):
    cards = imported(tmp_path, HOSPITAL | {"subject_quote": "THE CAFÉ RULE"})
    [(page, start, end)] = card_of(cards, "1003").fields["subject"].spans
    assert cards.snapshot.page_bytes("manual", page)[start:end].decode() == "the café rule"


def test_a_card_belongs_to_the_unit_that_holds_the_start_of_its_span(tmp_path):
    start = structural_cards(tmp_path).snapshot.page_bytes("manual", 1).index(b"keeps the grant")
    cards = imported(tmp_path, {"document_id": "manual", "page": 1, "start": start, "subject": "Keeping it"})
    assert card_of(cards, "1004").fields["subject"].text == "Keeping it"


def test_a_card_whose_source_has_changed_is_left_out_and_reported(tmp_path):
    snapshot = structural_cards(tmp_path).snapshot
    file = {"file_sha256": hex_of(digest_file(tmp_path / "manual.md")), "subject": "Old"}
    unit = {label: snapshot.unit_digest(snapshot.positions[f"manual:{label}"]) for label in (1003, 1005)}
    rows = [file | {"unit_id": f"manual:{label}", "unit_digest": unit.get(label, "")} for label in (1001, 1003, 1005)]
    cards = imported(tmp_path, *rows, text=MANUAL.replace("four weeks", "five weeks"))
    assert notices(cards) == [("stale", 2, ""), ("stale", 3, "")]
    assert [cards.snapshot.unit_ids[position] for position in cards.positions] == ["manual:1005"]


def test_nothing_is_dropped_cut_or_invented_in_silence(tmp_path):
    cards = imported(
        tmp_path,
        HOSPITAL | {"circumstance": "After 28 days in Spain", "scheme": "Fuel Grant", "subject_quote": "never said"},
        HOSPITAL,
        {"unit_id": "manual:9", "subject": "Lost"},
        {"unit_id": "manual:1004", "subject": ""},
        {"unit_id": "manual:1005", "subject": "word " * 100},
    )
    assert sorted(notices(cards)) == [
        ("clipped", 6, "subject"),
        ("duplicate", 3, ""),
        ("empty", 5, ""),
        ("misquoted", 2, "subject"),
        ("ungrounded", 2, "circumstance"),
        ("unknown unit", 4, ""),
    ]
    assert card_of(cards, "1003").fields["circumstance"].ungrounded == ["28", "Spain"]
    assert len(card_of(cards, "1005").fields["subject"].text) <= BOUNDS["subject"]


@pytest.mark.parametrize(("protocol", "row"), [("model", ""), ("model", "people"), ("people", "model")])
def test_a_model_s_card_stays_marked_and_says_which_digests_are_unknown(tmp_path, protocol, row):
    card = card_of(imported(tmp_path, HOSPITAL | {"written_by": row}, written_by=protocol), "1003")
    assert card.producer.written_by == "model"
    assert (card.producer.prompt_digest, card.input_digest, card.output_digest) == ("unknown",) * 3


def test_the_protocol_s_prompt_is_recorded_by_digest(tmp_path):
    (tmp_path / "prompt.md").write_bytes(b"Write cards.")
    card = card_of(imported(tmp_path, HOSPITAL, written_by="model", prompt=tmp_path / "prompt.md"), "1003")
    assert card.producer.prompt_digest == digest_bytes(b"Write cards.")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"subject": "Where?"}, "row 2: the card names no unit"),
        ({"unit_id": "other:1", "subject": "Lost"}, "no card for this corpus.*other:1"),
        (HOSPITAL | {"file_sha256": "1.17E+63"}, "row 2.*not a SHA-256"),
        (HOSPITAL | {"written_by": "robot"}, "row 2.*robot"),
    ],
)
def test_a_table_that_cannot_be_used_is_refused(tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        imported(tmp_path, row)


def test_the_extractive_producer_quotes_its_unit_and_is_deterministic(tmp_path):
    cards = cards_from(structural_cards(tmp_path), None)
    fields = card_of(cards, "1001").fields
    assert fields["circumstance"].quotation.startswith("where they are aged 66")
    assert (fields["distinctions"].text, fields["scheme"].text) == ("unless they live abroad", "Fuel Grant")
    assert card_of(cards, "1002").fields["depends_on"].text == "See paragraph 1004"
    assert cards.report.written_by == ["extractive"] and len(cards.positions) == 5
    assert cards.digest == cards_from(structural_cards(tmp_path), None).digest


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".jsonl"])
def test_a_written_table_reads_back_as_the_same_cards_and_holds_no_formula(tmp_path, suffix):
    row = HOSPITAL | {"circumstance": '=SUM("a", b)', "circumstance_quote": "in hospital", "subject_accepted_by": "Ann"}
    cards, path = imported(tmp_path, row, written_by="model"), tmp_path / f"again{suffix}"
    write_card_table(path, cards.snapshot, map(cards.draft, cards.positions))
    assert card_of(cards_from(structural_cards(tmp_path), path, "people"), "1003") == card_of(cards, "1003")
    assert suffix not in (".csv", ".tsv") or '" =SUM' in path.read_text()


def test_nearly_every_dwp_card_finds_its_unit_and_none_is_stale(data):
    store = PendingStore()
    snapshot = build_snapshot(store, source_files([data / "dwp/sources"]))
    structural = write_structural_cards(store, snapshot, read_catalogue(data / "dwp/documents.csv"))
    report = SemanticCards(store, write_semantic_cards(store, snapshot, structural, data / "dwp/cards.csv")).report
    assert report.coverage.cards + report.counts["duplicate"] == 1447
    assert report.coverage.cards > 1400 and report.written_by == ["model"]
