import pytest

from workbench.corpus.build import build_snapshot
from workbench.corpus.catalogue import catalogue_notices, read_catalogue
from workbench.errors import InputError
from workbench.store.catalogue import Catalogue, CatalogueEntry, load_catalogue, write_catalogue
from workbench.store.store import PendingStore


def test_dates_keep_their_roles_through_the_store(tmp_path):
    path = tmp_path / "documents.csv"
    path.write_text("ID,Type,Scope,Effective date,Published,Date\n007,Memo,A; B,18 July 2025,2025-08,last week\n")
    store = PendingStore()
    catalogue = load_catalogue(store, write_catalogue(store, read_catalogue(path)))
    assert catalogue.of("007") == CatalogueEntry(
        document_id="007",
        doc_type="memo",
        scope=("A", "B"),
        published="2025-08",
        effective="2025-07-18",
        extra={"date": "last week"},
    )
    assert catalogue.of("7").title == ""


def test_a_document_described_in_two_ways_is_refused(tmp_path):
    path = tmp_path / "documents.csv"
    path.write_text("document_id,title\na,One\na,One\na,Two\n")
    with pytest.raises(InputError, match=r'row 4: document "a" is described differently in row 2'):
        read_catalogue(path)


def test_rows_without_a_document_and_documents_without_a_row_are_named(tmp_path):
    for name in ("boats", "ferries"):
        (tmp_path / f"{name}.txt").write_text("1. A permit is needed.\n")
    snapshot = build_snapshot(PendingStore(), sorted(tmp_path.iterdir()))

    def notices(*ids):
        return list(catalogue_notices(Catalogue(entries={i: CatalogueEntry(document_id=i) for i in ids}), snapshot))

    assert notices() == notices("boats", "ferries") == []
    assert notices("boats", "feries") == [
        'The catalogue describes 1 document that the corpus lacks: "feries". Did you mean "ferries"?',
        'The catalogue has no row, and so no dates or scope, for 1 document: "ferries".',
    ]
    assert notices("boats", "ferries", *"12345")[0].endswith('"1", "2", "3" and 2 more.')


def test_one_family_typed_in_several_ways_stays_one(tmp_path):
    path = tmp_path / "documents.csv"
    path.write_text("document_id,family\na,FM\nb,fm\nc,F.M.\nd,\ne,HM\n")
    assert [entry.family for entry in read_catalogue(path).entries.values()] == ["FM", "FM", "FM", "", "HM"]
