import pytest

from workbench.corpus.catalogue import read_catalogue
from workbench.errors import InputError
from workbench.store.catalogue import CatalogueEntry, load_catalogue, write_catalogue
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
