import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.cards.corpora import MANUAL, structural_cards
from workbench.cards.abbreviations import find_abbreviations
from workbench.cards.citations import without_citations
from workbench.cards.phrases import Phrase, PhraseFinder
from workbench.cards.vocabulary import Vocabulary, write_vocabulary
from workbench.errors import InputError

TABLE = """concept,label,alias,type,case_sensitive
pension,State Pension,pension,Benefit,false
credit,State Pension Credit,Pension Credit,Benefit,false
support,Income Support,IS,Benefit,true
allowance,Severe Disablement Allowance,SDA,Benefit,true
addition,Severe disability addition,SDA,Component,true
carer,Carer’s Allowance,,Benefit,
jsa,Jobseeker's Allowance,JSA,Benefit,false
cafe,Café rule,,Rule,
"""


def vocabulary_of(folder, table=TABLE, text=MANUAL):
    snapshot = structural_cards(folder, text).snapshot
    (folder / "vocabulary.csv").write_text(table or "")
    digest = write_vocabulary(snapshot.store, folder / "vocabulary.csv" if table else None, snapshot)
    return Vocabulary(snapshot.store, digest), snapshot


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    return vocabulary_of(tmp_path_factory.mktemp("vocabulary"))


@pytest.mark.parametrize(
    ("text", "concepts"),
    [
        ("state pension credit", ["credit"]),
        ("my State Pension and Pension-Credit", ["pension", "credit"]),
        ("I have a pension. Credit is due", ["pension"]),
        ("pensioner", []),
        ("Is it IS?", ["support"]),
        ("Is it? It is.", []),
        ("carer's\n  allowance", ["carer"]),
        ("CAFE\u0301 RULE", ["cafe"]),
        ("", []),
    ],
)
def test_the_longest_phrase_wins_and_a_case_sensitive_alias_needs_its_case(made, text, concepts):
    assert [concept.concept_id for concept in made[0].resolve(text).concepts] == concepts


def test_an_ambiguous_phrase_resolves_to_nothing_and_is_reported_with_its_meanings(made):
    resolution = made[0].resolve("Can I get SDA?")
    [(phrase, meanings)] = resolution.ambiguous
    assert (resolution.concepts, phrase) == ([], "SDA")
    assert {meaning.concept_id for meaning in meanings} == {"allowance", "addition"}


def test_a_benefit_named_only_in_a_citation_is_not_a_concept_of_the_unit(made):
    vocabulary, snapshot = made
    position = snapshot.positions["manual:1001"]
    assert "JSA Regs" in snapshot.text(position)
    assert [concept.label for concept in vocabulary.concepts_of(position)] == ["winter fuel grant"]
    assert [position, vocabulary.numbers["abbreviation:winter-fuel-grant"], 2] in vocabulary.unit_concepts.tolist()


@pytest.mark.parametrize("line", ["1 A claimant to whom reg 3 applies", "12 month linking rule", "2 JSA is not paid"])
def test_a_numbered_sentence_is_no_citation(line):
    assert without_citations(f"Rule\n  {line}\n  1 R(IS) 8/92") == f"Rule\n  {line}"


def test_the_corpus_s_own_abbreviations_are_found_without_a_table_and_marked(tmp_path):
    [concept] = vocabulary_of(tmp_path, None)[0].resolve("How much is WFG?").concepts
    assert (concept.label, concept.origin) == ("winter fuel grant", "machine-found")


def test_a_long_form_in_the_plural_is_no_second_meaning(tmp_path):
    text = MANUAL + "\n1006 A person under control (PUC) is barred, like all persons under control (PUC).\n"
    assert len(vocabulary_of(tmp_path, None, text)[0].resolve("PUC").concepts) == 1


def test_a_machine_found_abbreviation_joins_a_governed_concept_and_never_overrules_one(tmp_path):
    text = MANUAL + "\n1006 State Pension Credit (SPC), the interim sum (IS), a day rate (DR) and daily rent (DR).\n"
    vocabulary, _ = vocabulary_of(tmp_path, text=text)
    resolution = vocabulary.resolve("SPC IS DR")
    assert [concept.concept_id for concept in resolution.concepts] == ["credit", "support"]
    assert [(a.text, a.origin) for a in resolution.concepts[0].aliases][-1] == ("SPC", "machine-found")
    assert [[m.label for m in found.meanings] for found in resolution.ambiguous] == [["day rate", "daily rent"]]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("the standard minimum\n   guarantee (SMG) is", [("SMG", "standard minimum guarantee")]),
        ("the Department for Work and Pensions (“DWP”)", [("DWP", "Department for Work and Pensions")]),
        ("all decision makers (DMs)", [("DM", "decision makers")]),
        ("income based JSA(IB), or a claim (UC)", []),
    ],
)
def test_an_abbreviation_is_the_initials_of_the_words_before_it(text, found):
    assert list(find_abbreviations(text.encode())) == found


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("jsa,Job Allowance,,Benefit,", "row 10.*row 8"),
        ("x,X,--,,", "row 10.*cannot be matched"),
        ("x,X,y,,maybe", "row 10"),
    ],
)
def test_a_wrong_row_is_refused_by_number(tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        vocabulary_of(tmp_path, TABLE + row)


def test_the_order_of_rows_does_not_change_the_vocabulary(tmp_path, made):
    header, *rows = TABLE.splitlines()
    assert vocabulary_of(tmp_path, "\n".join([header, *reversed(rows)]))[0].digest == made[0].digest


WORDS = st.lists(st.sampled_from(["a", "B", "b", "é", "straße", "entitlement", "entitlements"]), max_size=8)


@given(st.lists(WORDS.filter(bool).map(lambda words: words[:3]), max_size=6), st.lists(WORDS, max_size=5))
def test_the_sieve_finds_what_a_plain_search_does(phrases, texts):
    expected = []
    for index, words in enumerate(texts):
        start = 0
        while start < len(words):
            length = max((len(p) for p in phrases if words[start : start + len(p)] == p), default=0)
            expected += [(index + 600, words[start : start + length])] * bool(length)
            start += length or 1
    finder = PhraseFinder(Phrase(" ".join(words), True, 0) for words in phrases)
    assert [found[:2] for found in finder.find([""] * 600 + [" ".join(words) for words in texts])] == expected
    assert [found.words for words in texts for found in finder.find_in(" ".join(words))] == [w for _, w in expected]
