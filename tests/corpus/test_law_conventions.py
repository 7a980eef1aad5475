"""Conventions of publishers that the laws in `laws/` do not show, each in a few lines."""

import pytest

from tests.corpus.test_laws import cited, provisions, written


def citing(tmp_path, word, words):
    """What some words cite from the last section of a small law."""
    numbers = ["1", "2", "2 bis", "3"]
    sections = "".join(f"## {word} {number}\n\n(1) One boat.\n\n(2) Two boats.\n\n" for number in numbers)
    law = written(tmp_path, f"{sections}(3) {words}\n", "law.md")
    return [target for (source, _), target in cited(law).items() if source in ("3(3)", "3.3")]


@pytest.mark.parametrize(
    ("word", "words"),
    [
        ("Article", "Directive 2009/16/EC, in particular its Article 1, applies."),
        ("Article", "La directive 2009/16, notamment son article 1, est applicable."),
        ("Artikel", "Es gilt die Richtlinie 2009/16, insbesondere deren Artikel 1."),
        ("Artículo", "Rige la Ley 3/2001, salvo su artículo 1."),
        ("Section", "In the 1964 Act, section 1 does not apply."),
        ("Section", "In the principal Act, section 1 does not apply."),
        ("Section", "See Section 1, Water Code."),
        ("§", "Die §§ 1 ff. BGB gelten."),
    ],
)
def test_another_laws_provision_does_not_resolve_into_this_one(tmp_path, word, words):
    assert citing(tmp_path, word, words) == ["outside"]


@pytest.mark.parametrize(
    ("word", "words", "target"),
    [
        ("Article", "L'article 2 bis entre en vigueur.", "2-bis(1) 2-bis(2)"),
        ("Artículo", "El artículo 2 bis se aplica.", "2-bis.1 2-bis.2"),
        ("Artículo", "Se aplica el apartado 2 del artículo anterior.", "2-bis.2"),
        ("§", "Es gilt § 2 bis zum Ende des Jahres.", "2(1) 2(2)"),
        ("§", "¹Boote zahlen. ²Absatz 1 gilt.", "3(1)"),
        ("§", "1Boote zahlen. 2Absatz 1 gilt.", "3(1)"),
        ("Section", "Subject to section 1, the Act applies.", "1(1) 1(2)"),
    ],
)
def test_a_reference_resolves(tmp_path, word, words, target):
    assert citing(tmp_path, word, words) == [target]


@pytest.mark.parametrize(
    ("first", "second", "more"),
    [
        ("Section 1. Every boat must have a permit.", "Section 2. No person shall swim.", "It lasts a year."),
        ("Art. 1er. - Tout bateau doit avoir un permis.", "Art. 2. - La baignade est interdite.", "Il dure un an."),
        ("Artículo 1o.- Todo barco debe tener permiso.", "Artículo 2o.- Queda prohibido bañarse.", "Dura un año."),
        ("§ 1. Jedes Boot muss zahlen.", "§ 2. Baden ist verboten.", "Sie gilt ein Jahr."),
    ],
)
def test_a_short_first_sentence_is_no_title(tmp_path, first, second, more):
    found = provisions(written(tmp_path, f"{first}\n\n{more}\n\n{second}\n\n{more}\n"))
    assert {citation: unit.text.splitlines()[0] for citation, unit in found.items()} == {"1": first, "2": second}


def test_a_citation_that_opens_a_recital_opens_no_article(tmp_path):
    articles = "".join(f"Article {n}\n\nScope\n\nIt applies to every boat.\n\n" for n in (1, 2, 3, 4))
    text = f"Whereas:\n\n(1)\n\nHarbours are full.\n\n(2)\n\nArticle 3(2) TFEU gives the power.\n\n{articles}"
    assert list(provisions(written(tmp_path, text))) == ["Recital 1", "Recital 2", "1", "2", "3", "4"]


def test_repealed_sections_in_a_contents_list_are_entries(tmp_path):
    listed = "§ 1 Zweck\n§ 2 Erlaubnis\n§§ 3 und 4 (weggefallen)\n§ 5 Bußgeld\n"
    text = f"Inhaltsübersicht\n{listed}\n" + listed.replace("\n", "\nEs gilt für Boote.\n\n")
    found = provisions(written(tmp_path, text.replace(")\nEs gilt für Boote.", ")")))
    assert list(found) == ["1", "2", "5"]


def test_mexican_and_taiwanese_numbers(tmp_path):
    text = "Artículo 1o.- Es ley.\n\nArtículo 2o.- Es así.\n\nArtículo 2 Bis.- Rige el artículo 1o. aquí.\n"
    assert list(provisions(written(tmp_path, text))) == ["1", "2", "2 Bis"]
    assert cited(written(tmp_path, text)) == {("2-Bis", "artículo 1o"): "1"}
    text = "第 1 條\n船舶應取得許可。\n第 1-1 條\n渡船免費。\n第 2 條\n第一條之一不適用。\n"
    assert cited(written(tmp_path, text)) == {("第2條", "第一條之一"): "第1-1條"}


def test_regulations_with_a_sole_schedule_that_names_its_regulation(tmp_path):
    text = (
        "Citation\n\n1.—(1) These Regulations may be cited as the Harbour Regulations 2031.\n\n"
        "(2) Regulation 2 and paragraph 2 of the Schedule apply.\n\nFees\n\n2.—(1) Boats pay.\n\n(2) Rafts pay.\n\n"
        "SCHEDULE Regulation 1(2)\n\nSmall boats\n\n1. A canoe is.\n\n2.—(1) A raft is.\n\n(2) So is a punt.\n"
    )
    assert cited(written(tmp_path, text)) == {
        ("1(2)", "Regulation 2"): "2(1) 2(2)",
        ("1(2)", "paragraph 2 of the Schedule"): "schedule:2(1) schedule:2(2)",
    }


def test_a_canadian_law_in_french_calls_its_sections_articles(tmp_path):
    text = (
        "1 (1) Il faut un permis.\n\n(2) Il est annuel.\n\n2 (1) L’article 1 vise les bacs.\n\n"
        "(2) L’alinéa 1(2)a) vise les barques.\n"
    )
    assert list(cited(written(tmp_path, text)).values()) == ["1(1) 1(2)", "1(2)"]


def test_akoma_ntoso_points_into_its_own_file_with_a_tilde(tmp_path):
    text = (
        '<akomaNtoso xmlns="http://docs.oasis-open.org/legaldocml/ns/akn/3.0"><act><body>'
        '<article><num>Art. 1</num><content><p>See <ref href="~art_2">the next one</ref>.</p></content></article>'
        '<article eId="art_2"><num>Art. 2</num><content><p>Boats pay.</p></content></article></body></act></akomaNtoso>'
    )
    assert cited(written(tmp_path, text, "law.xml")) == {("1", "the next one"): "2"}


def test_recitals_that_markdown_lays_out_as_tables(tmp_path):
    recitals = "".join(f"| | |\n|---|---|\n| ({n}) | Harbours are full. |\n\n" for n in (1, 2, 3))
    articles = "".join(f"Article {n}\n\nScope\n\nIt applies to every boat.\n\n" for n in (1, 2))
    found = provisions(written(tmp_path, f"Whereas:\n\n{recitals}{articles}", "law.md"))
    assert list(found) == ["Recital 1", "Recital 2", "Recital 3", "1", "2"]
    assert all("Harbours" in found[f"Recital {n}"].text for n in (1, 2, 3))


def test_an_inserted_section_after_the_link_to_its_note(tmp_path):
    numbers = ["1", '<span>[</span><a href="#c1">F2</a><span>1A</span>', "2"]
    page = "".join(f"<h2>{number} Fees</h2><p>(1) Boats pay.</p><p>(2) Rafts pay.</p>" for number in numbers)
    assert list(provisions(written(tmp_path, page, "law.html"))) == ["1(1)", "1(2)", "1A(1)", "1A(2)", "2(1)", "2(2)"]
