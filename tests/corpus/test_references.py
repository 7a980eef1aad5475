"""The manuals here are given as ready-cut passages, so that these tests do not depend on segmentation."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workbench.corpus.build import build_snapshot, source_files
from workbench.corpus.catalogue import read_catalogue
from workbench.corpus.citations import find_citations
from workbench.corpus.links import write_links
from workbench.errors import InputError
from workbench.store.links import Links
from workbench.store.store import PendingStore

MANUAL = {
    ("fgm-ch12", "12001", "Boats"): "A boat needs a permit.",
    ("fgm-ch12", "12002", "Boats"): "Rafts count as boats.",
    ("fgm-ch12", "12005", "Boats"): "Toys do not.",
    ("fgm-ch12", "12010", "Nets"): "The mesh of a trawl net is measured wet.",
    ("fgm-ch13", "13001", "Quota"): "Quota is weighed on landing.",
    ("fgm-memo-03-24", "1", "Changes"): "Harbour dues rise in April.",
    ("fgm-memo-03-24", "2", "Changes"): "The mesh of each trawl net is now measured dry.",
}


@pytest.fixture
def linked(tmp_path):
    """Gives each unit's links, with the targets as paragraph numbers."""

    def linked(units, table=None):
        rows = [
            {"id": f"{document}:{label}", "document": document, "label": label, "heading": heading, "text": text}
            for (document, label, heading), text in sorted(units.items(), key=lambda item: item[0][0])
        ]
        (tmp_path / "manual.jsonl").write_text("\n".join(map(json.dumps, rows)))
        (tmp_path / "links.csv").write_text(table or "")
        store = PendingStore()
        snapshot = build_snapshot(store, [tmp_path / "manual.jsonl"])
        digest = write_links(store, snapshot, read_catalogue(None), table and tmp_path / "links.csv")
        return by_label(snapshot, Links(store, digest))

    return linked


def by_label(snapshot, links):
    labels = snapshot.column("label")
    found = {label: [] for label in labels}
    for position, label in enumerate(labels):
        found[label] += [link._replace(targets=[labels[p] for p in link.targets]) for link in links.of(position)]
    return found


def citing(text):
    return MANUAL | {("fgm-ch13", "13002", "Quota"): text}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("See FGM 12001.", [("paragraph", "resolved", ["12001"])]),
        ("As in 12001 and\n12010.", [("paragraph", "resolved", ["12001"]), ("paragraph", "resolved", ["12010"])]),
        ("See FGM 12001 2. and 3. more.", [("paragraph", "resolved", ["12001"])]),
        ("See FGM 120011.", [("paragraph", "resolved", ["12001"])]),
        ("See FGM 12002 – 12009.", [("range", "resolved", ["12002", "12005"])]),
        ("See FGM 12003 to 10.", [("range", "resolved", ["12005", "12010"])]),
        ("See FGM 12002 et seq.", [("et seq", "resolved", ["12002", "12005"])]),
        ("See FGM 19001.", [("paragraph", "outside", [])]),
        ("See FGM Chapters 012 and 07.", [("chapter", "resolved", ["12001"]), ("chapter", "outside", [])]),
        ("See XYZ Chapter 12.", [("chapter", "outside", [])]),
        ("1 Sea (Nets) Regs, reg 3(2); 2 Sch IV, para 1", [("legislation", "outside", [])]),
        ("Under section 2 of the Sea Fish Act 1990.", [("legislation", "outside", [])]),
        ("Pay £12001 by 1.2.17, or ring 55512, as paragraph 2 above says.", []),
    ],
)
def test_a_citation_is_resolved_or_outside_and_other_numbers_are_none(linked, text, expected):
    links = linked(citing(text))["13002"]
    assert [(link.form, link.status, link.targets) for link in links] == expected
    assert all((link.kind, link.origin) == ("references", "machine-found") for link in links)


def test_a_number_in_two_other_documents_is_ambiguous(linked):
    (link,) = linked(citing("See FGM 12001.") | {("fgm-old", "12001", "Boats"): "No permit."})["13002"]
    assert (link.status, link.targets) == ("ambiguous", ["12001", "12001"])


def test_a_rulebooks_number_covers_its_parts_and_stays_in_its_own_book(linked):
    rules = {"Part 2.4.1.(1)": "Keep books.", "Part 2.4.1.(2)": "Keep them dry.", "Part 2.4.10": "Sign them."}
    rules["5.1"] = "Follow Rule \u200e4.1, Rule 4.1(2)(b) and GEN Rule 4.10."
    links = linked({("aml", label, ""): text for label, text in rules.items()} | {("other", "4.1", ""): "No."})
    assert [link.targets for link in links["5.1"]] == [list(rules)[:2], ["Part 2.4.1.(2)"], []]


@pytest.mark.parametrize(
    "text", ["Weigh it unless FGM 12005 applies.", "Subject to 12005, weigh it.", "This does not apply if 12005 does."]
)
def test_a_rule_links_to_the_exception_that_it_names(linked, text):
    links = linked(citing(text))
    assert [(link.kind, link.targets) for link in links["13002"]] == [("exception", ["12005"])]
    assert links["12005"] == []


@pytest.mark.parametrize("text", ["FGM 12001 does not apply to ferries.", "Despite FGM 12001, ferries need none."])
def test_a_rule_links_to_an_exception_that_names_it(linked, text):
    assert [(link.kind, link.targets) for link in linked(citing(text))["12001"]] == [("exception", ["13002"])]


def test_a_condition_on_another_rule_is_no_exception_to_it(linked):
    assert linked(citing("Where FGM 12001 does not apply, weigh it."))["12001"] == []


def test_the_heading_exceptions_limits_the_rule_before_it(linked):
    links = linked(MANUAL | {("fgm-ch13", "13002", "Exceptions"): "Bait is not weighed."})
    assert [(link.kind, link.targets) for link in links["13001"]] == [("exception", ["13002"])]


@pytest.mark.parametrize("pointer", ["[See Memo FGM 03-24]", "(see FGM memo 3/24)"])
def test_a_memo_pointer_leads_to_the_paragraph_on_the_same_matter(linked, pointer):
    (link,) = linked(citing(f"{pointer} A trawl net has one mesh."))["13002"]
    assert (link.kind, link.form, link.targets) == ("update", "memo", ["2"])


def test_a_pointer_to_an_absent_memo_is_an_update_outside_the_corpus(linked):
    (link,) = linked(citing("[See Memo FGM 04-24]"))["13002"]
    assert (link.kind, link.status, link.cited) == ("update", "outside", "Memo FGM 04-24")


def test_a_memos_list_of_annotations_updates_rules_that_do_not_know_of_it(linked):
    listing = "This memo should be annotated against FGM 12010, 13001 (Para 1-2), 19001."
    links = linked(MANUAL | {("fgm-memo-03-24", "3", "Annotations"): listing})
    assert [(link.form, link.targets) for link in links["12010"]] == [("annotation", ["2"])]
    assert [(link.kind, link.targets) for link in links["13001"]] == [("update", ["1", "2"])]
    assert [link.status for link in links["3"]] == ["resolved", "resolved", "outside"]


def test_a_unit_links_to_the_definitions_of_its_terms(linked):
    rules = {
        ("20001", "Terms"): "20001 Small boat means1 one under six metres. This means that rafts count.",
        ("20002", "Terms"): "Here “boat” means any vessel, and “IS” means inshore.",
        ("20003", "Meaning of home port"): "It is where the owner lives.",
        ("20004", "Fees"): "This is the fee for small\nboats1 at a home port.",
    }
    links = linked({("fgm", *key): text for key, text in rules.items()})
    assert {(link.cited, *link.targets) for link in links["20004"]} == {("Small boat", "20001"), ("home port", "20003")}


def test_a_term_that_most_units_use_is_not_linked(linked):
    rules = {("fgm", str(20001 + n), ""): "A skipper must sign." for n in range(30)}
    links = linked(rules | {("fgm", "20000", ""): "Skipper means the master."})
    assert not any(links.values())


def test_reviewed_links_stay_distinct_from_machine_found_ones(linked):
    table = "From,To,Relation,Note\n13002,fgm-ch12:12001,Requires,Needs a permit\nFGM 13002,19001,references,\n"
    links = linked(citing("See FGM 12001."), table)["13002"]
    assert [(link.kind, link.origin, link.status, link.note) for link in links] == [
        ("requires", "reviewed", "resolved", "Needs a permit"),
        ("references", "reviewed", "outside", ""),
        ("references", "machine-found", "resolved", ""),
    ]


def test_a_scope_mismatch_marks_only_its_target_and_keeps_the_origin(linked):
    links = linked(citing("See FGM 12001 - 12002."), "source,target,relation\n13002,12002,scope mismatch\n")["13002"]
    assert [(link.targets, link.origin, link.scope_mismatch) for link in links] == [
        (["12002"], "machine-found", True),
        (["12001"], "machine-found", False),
    ]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("19001,12001,requires", 'row 2: source "19001" is not in the corpus'),
        ("13001,12001,require", 'Did you mean "requires"'),
        ("13001,13001,requires", "are one unit"),
        ("13001,19001,scope-mismatch", "cannot be a scope mismatch"),
        ("13001,12001,scope-mismatch\n13001,12001,requires", "row 3: another row marks"),
    ],
)
def test_a_bad_links_table_is_refused(linked, rows, message):
    with pytest.raises(InputError, match=message):
        linked(MANUAL, f"source,target,relation\n{rows}\n")


@pytest.mark.parametrize("target", ["12010.0", '"12,010"'])
def test_a_paragraph_number_formatted_as_an_amount_is_still_found(linked, target):
    links = linked(MANUAL, f"source,target,relation\n12001,{target},requires\n")
    assert [(link.status, link.targets) for link in links["12001"]] == [("resolved", ["12010"])]


WORDS = "see FGM Rule Chapter 12001 4.1(a) 2 - to and , . ( ) et seq Memo 03-24 Act 1990 of the Schedule § \n"


@given(st.lists(st.sampled_from(WORDS.split(" "))).map(" ".join))
def test_citations_come_in_order_and_lie_within_the_text(text):
    citations = find_citations(text)
    assert all(0 <= citation.start < citation.end <= len(text) for citation in citations)
    assert [citation.start for citation in citations] == sorted(citation.start for citation in citations)


@pytest.fixture(scope="module")
def dwp(data):
    store = PendingStore()
    snapshot = build_snapshot(store, source_files([data / "dwp/sources"]))
    return snapshot, Links(store, write_links(store, snapshot, read_catalogue(data / "dwp/documents.csv")))


def test_the_references_of_the_structure_cases_are_found(data, dwp):
    snapshot, links = dwp
    cases = json.loads((data / "dwp/structure-cases.json").read_bytes())["cases"]
    for case in cases:
        spans = case["spans"] + case.get("annotation_spans", [])
        positions = {
            position
            for span in spans
            for start, end, position in snapshot.page_spans(case["document_id"], span["page"])
            if start < span["end"] and span["start"] < end
        }
        cited = [link.cited for position in positions for link in links.of(position)]
        assert [wanted for wanted in case.get("references", []) if not any(wanted in text for text in cited)] == []


def test_real_rules_reach_their_memo_and_their_references(dwp):
    links = by_label(*dwp)
    assert [link.targets[0] for link in links["C1988"] if link.kind == "update"] == ["11"]
    assert [link.targets for link in links["77140"] if link.kind == "update" and link.targets] == [["15", "16", "17"]]
    assert [link.origin for link in links["P4019"] if link.targets == ["P4051"]] == ["machine-found"]


def test_a_links_table_marks_the_misdirected_real_reference(data, dwp, tmp_path):
    snapshot, _ = dwp
    (tmp_path / "links.csv").write_text("source,target,scope_mismatch\nP4019,P4051,yes\n")
    digest = write_links(snapshot.store, snapshot, read_catalogue(data / "dwp/documents.csv"), tmp_path / "links.csv")
    marked = [link for link in by_label(snapshot, Links(snapshot.store, digest))["P4019"] if link.scope_mismatch]
    assert [(link.targets, link.origin) for link in marked] == [(["P4051"], "machine-found")]
