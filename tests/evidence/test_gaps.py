import pytest

from tests.evidence.corpora import FIRST, gaps_of, passages
from workbench.errors import InputError
from workbench.store.links import Link
from workbench.store.packages import Gap

TEXTS = {
    "fuel:1": "Fuel Aid stops during a stay in hospital.",
    "fuel:2": "The first four weeks are ignored.",
    "fuel:3": "“Lodger” means a person who rents a room.",
    "fuel:4": "The weekly rate is £12.",
    "fuel:5": "From 6 April 2031 the weekly supplement is £3.",
    "boat:1": "Boat Aid covers a trip to hospital, also for a lodger.",
}
FILES = {
    "documents.csv": "document_id,scope\nfuel,Fuel Aid\nboat,Boat Aid",
    "vocabulary.csv": "concept,label,alias,type\nfuel,Fuel Aid,coal money,Benefit\nboat,Boat Aid,BA,Benefit\n"
    "board,Board Amount,BA,\nhospital,Hospital,,",
}


def profile(*paragraphs, **more):
    requires = [{"document_id": "fuel", "paragraph": paragraph} for paragraph in paragraphs]
    return {"id": "stay", "when_all": ["fuel", "hospital"], "requires": requires, **more}


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    return passages(tmp_path_factory.mktemp("gaps"), TEXTS, FILES).link()


@pytest.mark.parametrize(
    ("question", "kind", "expected"),
    [
        ("Is BA paid in hospital?", "ambiguous-term", [("BA", ("Board Amount", "Boat Aid"))]),
        ("Does coal money stop for greenfly?", "unknown-words", [("", ("greenfly",))]),
        ("Does coal money stop for greenfly?", "unknown-topic", []),
        ("greenfly and blackspot in a room", "unknown-topic", [("", ())]),
        ("a stay in hospital", "missing-benefit", [("", ("Fuel Aid", "Boat Aid"))]),
        ("coal money in hospital", "missing-benefit", []),
        ("a room", "assumed-benefit", [("", ("Fuel Aid",))]),
        ("Fuel Aid with Boat Aid", "several-benefits", [("", ("Boat Aid", "Fuel Aid"))]),
        ("Do those living abroad keep Fuel Aid?", "unstated-context", []),
        ("Who counts as a lodger for Fuel Aid?", "absent-definition", []),
        ("Who counts as a lodger for Boat Aid?", "absent-definition", [("lodger", ())]),
        ("What does hospital mean?", "absent-definition", [("hospital", ())]),
        ("What is a hospital?", "absent-definition", [("hospital", ())]),
        ("What is a lodger for Fuel Aid?", "absent-definition", []),
        ("What is a lodger paid each week?", "absent-definition", []),
        ("weekly", "undated-rate", [("fuel:4", ())]),
    ],
)
def test_a_gap_is_named_where_it_holds_and_only_there(corpus, question, kind, expected):
    assert [gap[1:] for gap in gaps_of(corpus.ask(question), kind)] == expected


@pytest.mark.parametrize("named", ["carer's aid", "Boat-Aid (Isles)"])
def test_a_scope_is_named_however_its_marks_are_typed(tmp_path, named):
    scopes = {"documents.csv": "document_id,scope\nfuel,Carer’s Aid\nboat,Boat Aid (Isles)"}
    corpus = passages(tmp_path, TEXTS, scopes).link()
    assert gaps_of(corpus.ask("hospital"), "missing-scope")
    assert not gaps_of(corpus.ask(f"{named} in hospital"), "missing-scope")


def test_a_reference_that_leads_nowhere_is_a_gap_and_a_citation_of_law_is_not(tmp_path):
    corpus = passages(tmp_path, TEXTS).link(
        ("fuel:1", Link("references", "chapter", "outside", "Chapter 9")),
        ("fuel:1", Link("references", "legislation", "outside", "Fuel Act, s 2")),
        ("fuel:1", Link("references", "paragraph", "ambiguous", "paragraph 1", ("fuel:2", "boat:1"))),
    )
    record = corpus.ask("stops").record
    assert record.unit_ids == ["fuel:1"]
    assert record.gaps == [
        Gap("no-profile"),
        Gap("outside-reference", "fuel:1", ("Chapter 9",)),
        Gap("ambiguous-reference", "fuel:1", ("paragraph 1",)),
    ]


@pytest.mark.parametrize(
    ("stated", "question", "kinds", "counts"),
    [
        (profile(1), "Fuel Aid in hospital", [], (1, 1)),
        (profile(1, obligations=[{"id": "law", "status": "closed"}]), "Fuel Aid in hospital", [], (1, 1)),
        (profile(1, obligations=[{"id": "law"}]), "Fuel Aid in hospital", ["open-obligation"], (1, 1)),
        (profile(1, 2, 99), "Fuel Aid in hospital", ["required-missing", "required-outside"], (3, 1)),
        (profile(1), "Fuel Aid", ["no-profile"], (0, 0)),
    ],
)
def test_a_package_is_sufficient_only_where_a_profile_is_wholly_met(tmp_path, stated, question, kinds, counts):
    record = passages(tmp_path, TEXTS, FILES | {"profiles.json": [stated]}).link().ask(question).record
    assert [gap.kind for gap in record.gaps] == kinds
    assert record.status == ("insufficient" if kinds else "sufficient")
    assert (record.required, record.required_delivered) == counts
    assert "fuel:2" not in record.unit_ids


def test_a_required_unit_without_its_update_is_not_sufficient(tmp_path):
    corpus = passages(tmp_path, TEXTS, FILES | {"profiles.json": [profile(1)]})
    corpus.link(("fuel:1", Link("update", "memo", "resolved", "Memo 1", ("fuel:2",))))
    assert corpus.ask("Fuel Aid in hospital").status == "sufficient"
    assert corpus.ask("Fuel Aid in hospital", closure_depth=0).status == "insufficient"


@pytest.mark.parametrize(
    ("stated", "message"),
    [
        ({}, "not a list of profiles"),
        ([3], "profile 1: it is not an object"),
        ([profile(1), profile(2)], 'profile 2: the id "stay" is used twice'),
        ([profile(1, obligation=[])], 'unknown key "obligation". Did you mean "obligations"'),
        ([profile(1, when_all=["hospitl"])], 'Did you mean "hospital"'),
        ([profile(1.10)], '"requires.1.paragraph"'),
        ([profile(requires=[{"paragraph": "1"}])], 'needs a "document_id"'),
    ],
)
def test_a_faulty_profile_is_refused_with_its_place(tmp_path, stated, message):
    with pytest.raises(InputError, match=f"^profiles.json.*{message}"):
        passages(tmp_path, TEXTS, FILES | {"profiles.json": stated})


def test_words_that_point_elsewhere_are_a_gap_in_version_1_and_where_a_protocol_names_them(corpus):
    question, expected = "Given these amounts, what is the rate?", [Gap("unstated-context", "these amounts")]
    assert not gaps_of(corpus.ask(question), "unstated-context")
    assert gaps_of(corpus.ask(question, stages=FIRST), "unstated-context") == expected
    assert gaps_of(corpus.ask(question, conventions={"points_elsewhere": r"these \w+"}), "unstated-context") == expected


def test_only_a_corpus_about_benefits_is_told_of_benefits(tmp_path):
    corpus = passages(tmp_path, TEXTS, {"documents.csv": "document_id,scope\nfuel,Maps\nboat,Mail"}).link()
    for question, kind in (("hospital", "missing-scope"), ("room", "assumed-scope"), ("Maps, Mail", "several-scopes")):
        package = corpus.ask(question)
        assert gaps_of(package, kind)
        assert "benefit" not in repr(package) + str(package.to_json())
    assert gaps_of(corpus.ask("hospital", conventions="benefits"), "missing-benefit")


def test_a_protocol_states_the_cue_words_of_its_own_language(tmp_path):
    corpus = passages(tmp_path, {"a": "Fähre ist ein Boot.", "b": "Der Hafen liegt im Norden."})
    german = {"asks_meaning": r"Was bedeutet (\w+)", "defining_text": "{term} ist ein"}
    assert not gaps_of(corpus.ask("Was bedeutet Fähre?", conventions=german), "absent-definition")
    assert gaps_of(corpus.ask("Was bedeutet Hafen?", conventions=german), "absent-definition")
    with pytest.raises(ValueError, match="not a regular expression"):
        corpus.packer(conventions={"rate": "("})


@pytest.mark.parametrize(
    ("question", "shown"), [("hospital", "Completeness not assessed"), ("Is BA paid in hospital?", "Insufficient")]
)
def test_the_lack_of_a_profile_alone_is_not_shown_as_a_fault(corpus, question, shown):
    package = corpus.ask(question)
    assert package.status == "insufficient"
    assert f"\n{shown}: " in repr(package)
