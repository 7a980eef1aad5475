"""The catalogue: what a study says about its documents, beyond their text."""

from workbench.store.records import Model, Stored
from workbench.store.store import Store


class CatalogueEntry(Model):
    """Whatever is not stated is empty. Dates are ISO 8601, to the year, the month or the day."""

    document_id: str
    title: str = ""
    #: The series that it belongs to, as citations name it: "DMG".
    family: str = ""
    #: In lower case: "chapter", "memo".
    doc_type: str = ""
    #: What it applies to, such as benefits.
    scope: tuple[str, ...] = ()
    published: str = ""
    effective: str = ""
    captured: str = ""
    url: str = ""
    #: Further columns, by their names in lower case with underscores. A supersession policy may read them.
    extra: dict[str, str] = {}  # noqa: RUF012


class Catalogue(Stored):
    entries: dict[str, CatalogueEntry] = {}  # noqa: RUF012

    def of(self, document_id: str) -> CatalogueEntry:
        """An empty entry for a document that is not listed."""
        return self.entries.get(document_id) or CatalogueEntry(document_id=document_id)


def write_catalogue(store: Store, catalogue: Catalogue) -> str:
    return store.put(catalogue.to_bytes(), "catalogue")


def load_catalogue(store: Store, digest: str) -> Catalogue:
    return Catalogue.from_bytes(store.get(digest, "catalogue"), "The catalogue")
