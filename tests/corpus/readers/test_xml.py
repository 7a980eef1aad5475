import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workbench.corpus.build import build_snapshot
from workbench.corpus.readers.registry import read_source
from workbench.corpus.readers.xml_numbers import bare
from workbench.errors import InputError
from workbench.store.store import Store

LAWS = {
    "akn": """<akomaNtoso xmlns="http://docs.oasis-open.org/legaldocml/ns/akn/3.0"><act><meta><FRBRExpression>
        <FRBRdate date="2024-03-01" name="validFrom"/></FRBRExpression></meta><body><section><num>Section I</num>
        <article eId="a5"><num><b>Art. 5</b><i>a</i><authorialNote><p>Added later.</p></authorialNote></num>
        <heading>Fees</heading><paragraph eId="p1"><num>1</num><content><p>Pay.</p></content></paragraph>
        <paragraph><num>2</num><content><p>See <ref href="#p1">paragraph 1</ref>, and insert <mod><quotedStructure>
        <article><num>Art. 9</num><content><p>Quoted.</p></content></article></quotedStructure></mod></p></content>
        </paragraph></article></section></body></act></akomaNtoso>""",
    "akn, common law": """<akomaNtoso><act><meta><FRBRdate date="2024-03-01" name="dateEntryInForce"/></meta><body>
        <section><num>5a.</num><heading>Fees</heading><subsection eId="p1"><num>(1)</num><content><p>Pay.<authorialNote>
        <p>Added later.</p></authorialNote></p></content></subsection><subsection><num>(2)</num><content><p>See
        <ref href="#p1">paragraph 1</ref><quotedStructure><article><num>9</num><p>Quoted.</p></article>
        </quotedStructure></p></content></subsection></section></body></act></akomaNtoso>""",
    "clml": """<Legislation RestrictStartDate="2024-03-01"><Primary><Body><P1group><Title>Fees</Title><P1>
        <Pnumber><CommentaryRef Ref="c1"/>5a</Pnumber><P1para><P2 id="p1"><Pnumber>1</Pnumber><P2para><Text>Pay.</Text>
        </P2para></P2><P2><Pnumber>2</Pnumber><P2para><Text>See <InternalLink Ref="p1">paragraph 1</InternalLink>, not
        <InternalLink Ref="p1">section 8</InternalLink></Text><BlockAmendment><P1><Pnumber>9</Pnumber><P1para>
        <Text>Quoted.</Text></P1para></P1></BlockAmendment></P2para></P2></P1para></P1></P1group></Body></Primary>
        <Commentaries><Commentary id="c1"><Para><Text>Added later.</Text></Para></Commentary></Commentaries>
        </Legislation>""",
    "uslm": """<uscDoc identifier="/us/usc/t9"><main><section><num>§ 5a.</num><heading>Fees</heading>
        <subsection><num>(1)</num><content>Pay.</content></subsection><subsection><num>(2)</num><content>See
        <ref href="/us/usc/t9/s5a/1">paragraph 1</ref><quotedContent><section><num>§ 9.</num><content>Quoted.</content>
        </section></quotedContent></content></subsection><sourceCredit>Added later.</sourceCredit></section></main>
        </uscDoc>""",
    "canada": """<Statute xmlns:lims="http://justice.gc.ca/lims" lims:pit-date="2024-03-01"><Identification/><Body>
        <Section><MarginalNote>Fees</MarginalNote><Label>5a</Label><Subsection><Label>(1)</Label><Text>Pay.</Text>
        </Subsection><Subsection><Label>(2)</Label><Text>See subsection <XRefInternal>5a</XRefInternal>(1)</Text>
        <AmendedText><Section><Label>9</Label><Text>Quoted.</Text></Section></AmendedText></Subsection>
        <HistoricalNote>Added later.</HistoricalNote></Section></Body></Statute>""",
}
#: These mark no subsections.
FLAT_LAWS = {
    "cfr": """<CFRGRANULE><PART><HD>PART 7—BOATS</HD><SECTION><SECTNO>§ 7.5</SECTNO><SUBJECT>Fees</SUBJECT>
        <P>(1) Pay 2<FR>1/2</FR> cents.</P><HD>Boats</HD><CITA>Added later.</CITA></SECTION></PART></CFRGRANULE>""",
    "ecfr": """<DIV5 TYPE="PART"><HEAD>PART 7—BOATS</HEAD><DIV8><HEAD>§ 7.5  Fees</HEAD>
        <P>(1) Pay 2<FR>1/2</FR> cents.</P><CITA>Added later.</CITA></DIV8></DIV5>""",
    "german": """<dokumente><norm><metadaten><enbez>§ 7.5</enbez><titel>Fees</titel></metadaten><textdaten><text>
        <Content><P>(1) <SUP class="Rec">1</SUP>Pay 2 1/2 cents.</P></Content></text><fussnoten><Content>
        <P>Added later.</P></Content></fussnoten></textdaten></norm></dokumente>""",
    "dita": """<concept><title><ph>7.5</ph> Fees</title><conbody><p>(1) Pay 2 1/2 cents<fn>Added later.</fn>.</p>
        </conbody></concept>""",
}


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "law.xml").write_text(text, encoding=encoding)
        return read_source(tmp_path / "law.xml")

    return read


def marked(source, kind):
    return " ".join(" ".join(source.pages[0][m.start : m.end] for m in source.marks if m.kind == kind).split())


def provisions(source):
    return [(p.kind, p.number, p.heading) for p in source.provisions if p.kind != "division"]


@pytest.mark.parametrize("name", LAWS)
def test_provisions_notes_quotations_references_and_the_date_come_from_the_markup(read, name):
    source = read(LAWS[name])
    assert provisions(source) == [("section", "5a", "Fees"), ("subsection", "(1)", ""), ("subsection", "(2)", "")]
    assert source.pages[0][source.provisions[-2].start :].startswith("(1) Pay.\n")
    assert marked(source, "note") == "Added later."
    assert marked(source, "quoted").endswith("Quoted.")
    [reference] = source.references
    assert (reference.citation, reference.document) == ("5a(1)", "")
    assert source.pages[0][reference.start : reference.end] in ("paragraph 1", "5a(1)")
    assert source.effective == ("" if name == "uslm" else "2024-03-01")
    assert not source.notices


@pytest.mark.parametrize("name", FLAT_LAWS)
def test_flat_vocabularies_give_sections_and_leave_subsections_to_the_text(read, name):
    source = read(FLAT_LAWS[name])
    assert provisions(source) == [("section", "7.5", "Fees")]
    assert "\n(1) Pay 2 1/2 cents.\n" in source.pages[0]
    assert marked(source, "note") == "Added later."


def test_a_link_to_another_topic_names_its_document(read):
    source = read('<topic><title>1.1 Fees</title><p>See <xref href="../a/1.2.dita#x">1.2</xref>(b).</p></topic>')
    assert [(found.citation, found.document) for found in source.references] == [("1.2(b)", "1.2")]


def test_lists_are_counted_and_tables_keep_their_rows(read):
    items = '<ol symbol="a)" start="2"><li>boats</li><li>cars</li></ol>'
    table = "<table><tr><td><p>Boat</p></td><td>1</td></tr><tr><td>Car</td><td>2</td></tr></table>"
    source = read(f"<akomaNtoso><article><num>1</num>{items}{table}</article></akomaNtoso>")
    assert source.pages == ["1\n\n    b) boats\n\n    c) cars\n\nBoat | 1\nCar | 2\n\n"]


def test_repealed_words_say_so(read):
    source = read("<Legislation><Text>Dogs are <Repeal>not</Repeal> allowed.</Text></Legislation>")
    assert source.pages[0].strip() == "Dogs are [repealed: not] allowed."


@pytest.mark.parametrize(
    ("printed", "number"),
    [("Art. 1er.", "1"), ("Sec. (2)", "2"), ("[§ 7A.", "7A"), ("Art. 3 bis", "3bis"), ("12 to 15", "12 to 15")],
)
def test_a_number_is_given_as_it_is_cited(printed, number):
    assert bare(printed) == number


def test_other_xml_is_read_as_its_text_with_a_notice(read):
    source = read('<?xml version="1.0" encoding="utf-16"?><a><b>Café <i>rules</i></b><b>Two</b></a>', "utf-16")
    assert source.pages == ["Café rules\n\nTwo\n\n"]
    assert "vocabulary is not known" in source.notices[0].text


def test_no_entity_is_resolved(read, tmp_path):
    (tmp_path / "other.txt").write_text("outside")
    declared = f'<!ENTITY file SYSTEM "{(tmp_path / "other.txt").as_uri()}"><!ENTITY word "inside">'
    source = read(f"<!DOCTYPE topic [{declared}]><topic><title>A &file; &word; &amp; &#66;</title></topic>")
    assert source.pages[0].strip() == "A &file; &word; & B"
    assert "such as &file;" in source.notices[0].text


@pytest.mark.parametrize(
    ("text", "cause"), [("", "not well-formed"), ("<a>\n<b></a>", "line 2"), ("<a>" * 201 + "</a>" * 201, "nested")]
)
def test_broken_xml_is_refused_by_name(read, text, cause):
    with pytest.raises(InputError, match=rf"^law\.xml: .*{cause}"):
        read(text)


def test_the_date_in_force_is_stored_and_an_undated_document_is_stored_as_before(tmp_path):
    files = [tmp_path / "dated.xml", tmp_path / "undated.xml"]
    for path, name in zip(files, ("clml", "uslm"), strict=True):
        path.write_text(LAWS[name], encoding="utf-8")
    documents = build_snapshot(Store(tmp_path / "store"), files).documents
    assert [document.effective for document in documents] == ["2024-03-01", ""]
    assert "effective" not in documents[1].stored()


TAGS = st.sampled_from(
    "article paragraph section num heading p ref authorialNote quotedStructure table tr td sup del math ol li "  # noqa: SIM905
    "attachment crossHeading recital".split()
)
TREES = st.recursive(
    st.sampled_from(["", " ", "1", "(a)", "Art. 2", " , é"]),
    lambda inner: st.builds(lambda tag, parts: f"<{tag}>{''.join(parts)}</{tag}>", TAGS, st.lists(inner, max_size=4)),
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(tree=TREES)
def test_any_nesting_gives_provisions_and_marks_in_order_at_the_starts_of_lines(tmp_path_factory, tree):
    path = tmp_path_factory.getbasetemp() / "any.xml"
    path.write_text(f"<akomaNtoso>{tree}</akomaNtoso>", encoding="utf-8")
    source = read_source(path)
    for found in (source.provisions, source.marks):
        starts = [item.start for item in found]
        assert starts == sorted(starts)
        assert all(start < len(source.pages[0]) and ("\n" + source.pages[0])[start] == "\n" for start in starts)
