"""Small laws in the layouts of their publishers, in `laws/`. The expected values are read from those texts."""

import json
import unicodedata
from pathlib import Path

import pytest

import workbench
from workbench.corpus.build import build_snapshot
from workbench.errors import InputError
from workbench.store.store import PendingStore

LAWS = Path(__file__).with_name("laws")


def provisions(source, **options):
    return {u.citation: u for u in workbench.units(source, **options).units if u.role != "heading" and u.label}


def cited(source, **options):
    """By the citing unit and its words, the units that are meant, or else the link's status."""
    return {
        (row["source"].partition(":")[2], row["cited"]): (
            " ".join(target.partition(":")[2] for target in row["targets"])
            if row["status"] == "resolved"
            else row["status"]
        )
        for row in workbench.links(source, **options).to_json()
        if row["form"] not in ("mention", "term")
    }


def written(tmp_path, text, name="law.txt"):
    (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path / name


@pytest.mark.parametrize(
    ("name", "citations", "heading"),
    [
        ("eu-articles.md", "1(1)|1(2)|2(1)|2(2)|3(1)|3(2)|4", "Article 4 Lifeboats"),
        (
            "eu-recitals.html",
            "Recital 1|Recital 2|Recital 3|Recital 4|1(1)|1(2)|1(3)|2(1)|2(2)|2(3)|3(1)|3(2)|3(3)",
            "Article 3 Fees",
        ),
        ("eu.txt", "Recital 1|Recital 2|1(1)|1(2)|2(1)|2(1a)|2(2)|3|4|Annex I, 1|Annex I, 2", "ANNEX I FORMS"),
        ("de-paragraphs.md", "1(1)|1(2)|2(1)|2(2)|2(2a)|2(3)|3(1)|3(2)", "§ 3 Abfall"),
        ("german.txt", "1|2(1)|2(2)|3(1)|3(2)|3a(1)|3a(2)|6", "§ 6 Inkrafttreten"),
        ("cfr-sections.md", "77.1(a)|77.1(b)|77.1(c)|77.2(a)|77.2(b)|77.3(a)|77.3(b)", "§ 77.3 Exemptions."),
        ("cfr-sections.txt", "77.1(a)|77.1(b)|77.1(c)|77.2(a)|77.2(b)|77.3(a)|77.3(b)", "§ 77.3 Exemptions."),
        ("us-code.md", "501|502(a)|502(b)|503(a)|503(b)|503a-1", "§503a–1. Refunds"),
        ("cfr-appendix.txt", "77.1|77.2(a)|77.2(b)|77.10", "§ 77.10 Bins."),
        ("us-act.txt", "1|2(a)|2(b)|3", "SEC. 3. FEES."),
        ("by-laws.md", "1|2|Article II, 1|Article II, 2", "Section 2. Dues."),
        (
            "uk.txt",
            "1(1)|1(2)|1(3)|2(1)|2(1A)|2(2)|3|4(1)|4(2)|Schedule 1, 1(1)|Schedule 1, 1(2)|Schedule 1, 2",
            "SCHEDULE 1 Forms",
        ),
        ("canadian.md", "1|2(1)|2(2)|3(1)|3(2)", "Marginal note:Fees"),
        ("french.md", "L111-1|L111-2(I)|L111-2(II)|L111-2-1|L112-1", "Article L112-1"),
        ("spanish.txt", "1|2.1|2.2|2 bis|3.1|3.2", "Artículo 3."),
        ("cjk.md", "第一条|第二条|第三条", "港口规则"),
        ("chinese.txt", "第一条|第二条第一款|第二条第二款|第二条之一|第三条", "第二章 附则"),
        ("pdf-section-titles.pdf", "1|2|3|4|5|6", "Section 6 Sale of a boat"),
        ("docx-heading-styled-clause.docx", "3.1|3.2|4.1|4.2|4.3", "4. Liability"),
        ("rfc-field-heading.txt", "1.1|1.2|2.1|2.2|2.3", "2.3. Notice"),
    ],
)
def test_the_provisions_of_a_law_and_the_heading_of_its_last(name, citations, heading):
    found = provisions(LAWS / name)
    assert list(found) == citations.split("|")
    assert list(found.values())[-1].heading == heading


@pytest.mark.parametrize(
    ("name", "source", "words", "meant"),
    [
        ("eu-articles.md", "3(1)", "Article 2(1)", "2(1)"),
        ("eu-articles.md", "3(2)", "Article 4", "4"),
        ("eu.txt", "1(1)", "paragraph 2", "1(2)"),
        ("eu.txt", "2(2)", "Articles 1 to 3", "1(1) 1(2) 2(1) 2(1a) 3"),
        ("eu.txt", "1(2)", "Article 2, of Directive 2000/59/EC", "outside"),
        ("eu.txt", "3", "Article 1", "outside"),
        ("de-paragraphs.md", "2(3)", "§ 1 Abs. 2", "1(2)"),
        ("german.txt", "2(1)", "§§ 3a Abs. 2", "3a(2)"),
        ("german.txt", "2(2)", "§ 1 BGB", "outside"),
        ("cfr-sections.txt", "77.1(c)", "§ 77.3(b)", "77.3(b)"),
        ("cfr-sections.md", "77.2(b)", "paragraph (a) of this section", "77.2(a)"),
        ("us-code.md", "502(a)", "section 503(b) of this title", "503(b)"),
        ("us-code.md", "502(b)", "Paragraph (1) of subsection (a)", "502(a)"),
        ("by-laws.md", "article-2:2", "Section 1", "article-2:1"),
        ("by-laws.md", "article-2:2", "Article I, Section 2", "2"),
        ("uk.txt", "1(2)", "section 2(2)", "2(2)"),
        ("uk.txt", "1(3)", "paragraph 2 of Schedule 1", "schedule-1:2"),
        ("uk.txt", "schedule-1:1(2)", "paragraph 2", "schedule-1:2"),
        ("uk.txt", "2(2)", "section 4 of the Boats Act 1990", "outside"),
        ("canadian.md", "3(1)", "paragraph 2(1)(a)", "2(1)"),
        ("canadian.md", "3(2)", "Section 2 of the Boats Act", "outside"),
        ("french.md", "L111-2(II)", "articles L. 112-1 du présent code", "L112-1"),
        ("french.md", "L112-1", "article L. 111-1 du code", "outside"),
        ("spanish.txt", "2-bis", "apartado 1 del artículo 2", "2.1"),
        ("spanish.txt", "2.2", "apartado anterior", "2.1"),
        ("spanish.txt", "2-bis", "artículo 1 de la Constitución", "outside"),
        ("chinese.txt", "第二条之一", "第二条第一款", "第二条第一款"),
        ("chinese.txt", "第二条第二款", "前款", "第二条第一款"),
        ("chinese.txt", "第三条", "第二条", "outside"),
    ],
)
def test_what_a_reference_leads_to(name, source, words, meant):
    assert cited(LAWS / name)[source, words] == meant


def test_a_reference_that_names_another_law_leads_into_that_one(tmp_path):
    body = "Section 1 Scope\n\nIt applies to boats.\n\nSection 2 Fees\n\n{}\n"
    written(tmp_path, "# Boats Act 1990\n\n" + body.format("Owners pay."), "boats.md")
    written(
        tmp_path,
        "# Ports Act\n\n" + body.format("See section 1 of the Boats Act 1990 and section 1 of the Boats Act 1970."),
        "ports.md",
    )
    rows = {row["cited"]: row["targets"] for row in workbench.links(tmp_path).to_json()}
    assert rows == {"section 1 of the Boats Act 1990": ["boats:1"], "section 1 of the Boats Act 1970": []}


def test_a_clause_that_is_styled_as_a_heading_keeps_its_items():
    clause = provisions(LAWS / "docx-heading-styled-clause.docx")["4.1"]
    assert clause.role == "rule"
    assert clause.text.count("hundred pounds") == 2


def test_the_fields_of_a_record_stay_in_its_unit():
    assert provisions(LAWS / "rfc-field-heading.txt")["2.1"].text.count(":") == 3


def test_the_sections_of_a_manual_are_no_provisions(tmp_path):
    dotted = "Section 1 Boats\n\n1.1 Boats need permits.\n\n1.2 They pay.\n\nSection 2 Dogs\n\n2.1 Dogs need leads.\n"
    counted = "Section 1 Boats\n\n1. Boats need permits.\n\n2. They pay.\n\nSection 2 Dogs\n\n3. Dogs need leads.\n"
    assert list(provisions(written(tmp_path, dotted))) == ["1.1", "1.2", "2.1"]
    assert list(provisions(written(tmp_path, counted))) == ["1", "2", "3"]


def test_a_corpus_without_laws_is_stored_without_their_columns(tmp_path):
    snapshot = build_snapshot(PendingStore(), [written(tmp_path, "1.1 Boats need permits.\n\n1.2 They pay.\n")])
    assert snapshot.index.parts.keys().isdisjoint({"citation", "provision", "markup", "words"})
    assert snapshot.unit(1).citation == "1.2"


ITALIAN = "Articolo 1 Permessi\n\n1. Serve un permesso.\n\n2. Dura un anno.\n\n"
ITALIAN += "Articolo 2 Tasse\n\nVale il comma 2 dell'articolo 1.\n"
WORDS = 'article = ["articolo/articoli"]\nsubsection = ["comma/commi"]\nof = ["dell\'"]\n'


def test_the_words_of_a_further_language(tmp_path, cli):
    law, words = written(tmp_path, ITALIAN), written(tmp_path, WORDS, "words.toml")
    assert "1(2)" not in provisions(law)
    assert list(provisions(law, words=words)) == ["1(1)", "1(2)", "2"]
    shown = cli("links", law, "--words", words, "--json")
    assert [(row["source"], row["targets"]) for row in json.loads(shown.stdout)] == [("law:2", ["law:1(2)"])]


@pytest.mark.parametrize(
    ("text", "message"),
    [('articel = ["x"]', 'Did you mean "article"'), ('article = "x"', '"article" is not valid'), ("a b", "not TOML")],
)
def test_a_faulty_file_of_words_is_refused(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        workbench.units(written(tmp_path, ITALIAN), words=written(tmp_path, text, "words.toml"))


def test_a_large_table_is_divided_at_its_rows_and_freezing_says_so(tmp_path, capsys):
    table = "| Berth | Fee |\n|---|---|\n" + "".join(f"| Berth {n} on the north quay | £{n} |\n" for n in range(3000))
    snapshot = build_snapshot(PendingStore(), [written(tmp_path, table, "fees.md")])
    parts = [snapshot.unit(position) for position in range(len(snapshot))]
    assert "".join(part.text for part in parts) == table
    assert len({part.unit_id for part in parts}) == len(parts) > 6
    assert all(part.flags == ["divided"] and part.text.endswith("|\n") for part in parts)
    assert max(snapshot.unit_sizes) <= 16_384
    assert f"1 unit of over 16,384 bytes became {len(parts)} parts" in capsys.readouterr().err


def test_a_large_ready_cut_passage_stays_whole(tmp_path):
    passages = written(tmp_path, json.dumps({"_id": "a", "text": "A line.\n" * 5000}), "corpus.jsonl")
    assert list(build_snapshot(PendingStore(), [passages]).unit_ids) == ["a"]


def test_running_headers_are_not_oversized(tmp_path):
    header = "Harbour rules of the northern district, as they stand amended by the council of the town\n\n"
    report = workbench.units(written(tmp_path, "\f".join(f"{header}1.{n} Boats pay fee {n}.\n" for n in range(1, 120))))
    assert len(report.units[-1].text) > 8192
    assert report.findings.rows["Oversized units"] == []


def test_the_real_contract_and_decree(data):
    contract = provisions(data / "laws/downloads/commonpaper-csa.docx")
    assert contract["8.1"].role == "rule"
    assert "(a) Except as provided" in contract["8.1"].text
    assert {unit.heading for label, unit in contract.items() if label.startswith("13.")} == {"13. Definitions."}
    assert list(provisions(data / "laws/downloads/fi-safety.pdf")) == [str(number) for number in range(1, 28)]


def test_a_definition_holds_only_where_it_says(tmp_path):
    law = (
        "Section 1 Fees\n\n(1) In this section “berth” means a place at the quay.\n\n(2) A berth costs a fee.\n\n"
        "Section 2 Terms\n\n(1) The term “Board” means the harbour board.\n\n(2) The Board inspects each berth.\n\n"
        "(3) Dogs stay on board.\n"
    )
    rows = workbench.links(written(tmp_path, law)).to_json()
    assert [(row["source"], row["cited"]) for row in rows] == [("law:1(2)", "berth"), ("law:2(2)", "Board")]


@pytest.mark.parametrize("name", ["eu.txt", "german.txt", "french.md", "chinese.txt", "uk.txt"])
def test_a_law_as_windows_or_macos_saves_it(tmp_path, name):
    text = unicodedata.normalize("NFD", (LAWS / name).read_text("utf-8")).replace("§ ", "§\u00a0")
    (tmp_path / name).write_bytes(text.replace("\n", " \r\n").encode("utf-8-sig"))
    assert list(provisions(tmp_path / name)) == list(provisions(LAWS / name))
    assert [row["status"] for row in workbench.links(tmp_path / name).to_json()] == [
        row["status"] for row in workbench.links(LAWS / name).to_json()
    ]
