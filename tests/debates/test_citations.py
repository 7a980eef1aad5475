import pytest

from workbench.debates.citations import find_citations
from workbench.store.debates import Citation, CitedUnit

SNAPSHOT = "sha256:" + "0" * 64
KNOWN = "sha256:" + "ab" * 32
UUID = "3f2b8c1e-7a4d-5e6f-8a9b-0c1d2e3f4a5b"


class Study:
    longest_unit_id = 40

    def __init__(self, *ids):
        self.ids = ids
        self.initials = {unit_id[0] for unit_id in ids}

    def unit(self, unit_id):
        return CitedUnit(snapshot=SNAPSHOT, unit_id=unit_id) if unit_id in self.ids else None

    def resembles_unit_id(self, word):
        return word.startswith("manual:")

    def has_artifact(self, uuid):
        return uuid == UUID

    def digest(self, start):
        return Citation(kind="digest", value=KNOWN, flagged=False) if KNOWN[7:].startswith(start) else None


def cited(text, *ids):
    return [(citation.kind, citation.value) for citation in find_citations(text, Study(*ids))]


@pytest.mark.parametrize("text", ["PMID:123", "PMID: 123", "PMID 123", "see (pmid:123).", "PMID:123 and PMID 123"])
def test_a_pmid_is_found_in_each_spelling_and_once(text):
    assert cited(text) == [("pmid", "123")]


@pytest.mark.parametrize(
    ("text", "doi"),
    [
        ("10.1000/xyz123", "10.1000/xyz123"),
        ("See doi:10.1000/xyz.123.", "10.1000/xyz.123"),
        ("(DOI 10.1000/xyz123), which", "10.1000/xyz123"),
        ("https://doi.org/10.1000/xyz123;", "10.1000/xyz123"),
        ("http://dx.doi.org/10.1000%2Fxyz123?via=mail", "10.1000/xyz123"),
        ("[the paper](https://doi.org/10.1000/xyz123)'s table", "10.1000/xyz123"),
        ("<https://doi.org/10.1000/xyz123>", "10.1000/xyz123"),
        ("“10.1000/xyz123”!", "10.1000/xyz123"),
        ("(10.1016/S0140-6736(97)11096-0).", "10.1016/S0140-6736(97)11096-0"),
        ("10.1000/table(2).", "10.1000/table(2)"),
        (f"10.5061/{UUID}", f"10.5061/{UUID}"),
    ],
)
def test_a_doi_loses_the_punctuation_around_it_and_keeps_its_own(text, doi):
    assert cited(text) == [("doi", doi)]


@pytest.mark.parametrize(
    "text", ["This is wrong.", "PMID", "PMID: none", "10.5/20 marks", "10.1000/", "110.1000/x", "123456789012 bytes"]
)
def test_prose_cites_nothing(text):
    assert cited(text) == []


def test_citations_come_in_the_order_of_the_text():
    text = f"{UUID.upper()}, manual:7, PMID 9 and {KNOWN}"
    assert cited(text, "manual:7") == [("artifact", UUID), ("unit", "manual:7"), ("pmid", "9"), ("digest", KNOWN)]


@pytest.mark.parametrize("unit_id", ["manual:4.2.1", "Part 6.(a)", "d1", "4983172", "manual:~0a1b2c3d4e", "§3/b", UUID])
@pytest.mark.parametrize("frame", ["{}", "See {}.", "({}), too", '"{}"', "`{}`'s note", "x,{};y"])
def test_an_opaque_unit_id_is_found_whole_amid_punctuation(unit_id, frame):
    assert cited(frame.format(unit_id), unit_id, "manual:4.2", "Part 6") == [("unit", unit_id)]


@pytest.mark.parametrize("unit_id", ["007", "1.10", "NA", "2024"])
def test_an_id_that_prose_could_hold_by_chance_needs_the_word_unit(unit_id):
    assert cited(f"It was {unit_id} at the time.", unit_id) == []
    assert cited(f"See unit {unit_id}.", unit_id) == [("unit", unit_id)]


def test_an_id_inside_a_longer_word_is_no_citation():
    assert cited("and1 d12 d1x", "d1") == []


def test_what_names_nothing_in_the_study_is_cited_and_flagged():
    text = f"{UUID} {UUID[:-1]}0 manual:7 manual:8 {KNOWN[7:19]} sha256:{'c' * 64} PMID:1"
    flags = [citation.flagged for citation in find_citations(text, Study("manual:7"))]
    assert flags == [False, True, False, True, False, True, True]
