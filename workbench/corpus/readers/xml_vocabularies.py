"""What the elements of each publisher's XML mean. Names are matched without their namespaces.

An element without a role is a paragraph among other elements, and part of the sentence within text.
"""

from collections.abc import Mapping
from typing import Literal, NamedTuple

Role = Literal[
    "division",  # a part, a chapter or a cross-heading
    "schedule",
    "section",
    "subsection",
    "recital",
    "item",  # anything numbered below a subsection
    "counted",  # an item whose number is its place in the list
    "label",  # a number that stands before the next paragraph
    "text",  # a paragraph: what it holds is part of its sentence
    "space",  # a line break or a gap
    "table",
    "row",
    "cell",
    "note",  # an editor's text
    "quoted",  # text that is put into another law
    "contents",
    "front matter",
    "raised",
    "lowered",
    "mark",  # of a footnote
    "fraction",
    "formula",  # MathML
    "struck",
    "repealed",  # words that the publisher still prints, as they may hold for some places or purposes
    "missing",  # a picture, or text that is kept in another file
    "unseen",  # metadata
]


class Vocabulary(NamedTuple):
    """Each text is an XPath expression. Of several in a tuple, the first with a result counts."""

    #: True of the root element of a file in this vocabulary.
    test: str
    #: Element names, apart by spaces.
    names: Mapping[Role, str]
    #: Roles that depend on an element's place. They come before `names`, and the first that matches counts.
    places: tuple[tuple[Role, str], ...] = ()
    #: From a provision to the elements that hold its number and its heading. A heading may begin with the number.
    number: str = "num"
    heading: str = "heading"
    #: From a division to its level, where divisions are not nested.
    level: str = "0"
    #: The attributes by which the text points to a note that is kept elsewhere in the file.
    note_pointers: str = "/.."
    #: The elements that are references, and from one of them to its target. Without a target, its words are read.
    references: str = "/.."
    target: str = "@href"
    #: A regular expression that splits an address into a `document` and the `path` of a provision in it.
    address: str = r"(?P<document>[^#]*)(?:#.*)?(?P<path>)"
    title: tuple[str, ...] = ()
    url: tuple[str, ...] = ()
    #: The date from which this text is in force.
    effective: tuple[str, ...] = ()


#: Roles in every vocabulary, unless it gives the name another: HTML's and CALS's tables, and the like.
COMMON: Mapping[Role, str] = {
    "text": "p",
    "space": "br BR",
    "table": "table TABLE",
    "row": "tr TR row",
    "cell": "td th TD TH entry",
    "raised": "sup SUP Sup",
    "lowered": "sub SUB Sub",
    "formula": "math",
    "struck": "del strike",
    "missing": "img IMG image Image",
}

_ARTICLES = ".//article[not(ancestor::quotedStructure or ancestor::embeddedStructure or ancestor::attachment)]"
AKOMA_NTOSO = Vocabulary(
    test="self::akomaNtoso",
    names={
        "division": "book tome part subpart title subtitle chapter subchapter section subsection division subdivision "
        "transitional proviso level hcontainer crossHeading",
        "schedule": "attachment",
        "section": "article rule",
        "recital": "recital",
        "item": "paragraph subparagraph point indent item clause subclause alinea",
        "text": "listIntroduction listWrapUp block subheading tocItem",
        "space": "eol",
        "note": "authorialNote note",
        "quoted": "quotedStructure embeddedStructure",
        "contents": "toc",
        "front matter": "coverPage preface conclusions",
        "unseen": "meta noteRef",
    },
    places=(
        # Civil law has articles within sections. Common law has sections, and no articles.
        ("section", f"/*[not({_ARTICLES})]//section"),
        ("section", "//hcontainer[@name='regulation' or @name='article' or @name='rule']"),
        ("schedule", "//hcontainer[@name='schedule' or @name='annex' or @name='appendix']"),
        ("schedule", "//components/component"),
        ("subsection", "//article/paragraph | //rule/paragraph | //hcontainer[@name='regulation']/paragraph"),
        ("subsection", "//article/subsection | //article/clause | //article/alinea | //rule/subrule"),
        ("subsection", f"/*[not({_ARTICLES})]//section/subsection"),
        ("counted", "//ol/li"),
    ),
    heading="heading | self::crossHeading",
    note_pointers="//noteRef/@href",
    references="//ref",
    title=("//preface//docTitle", "//preface//shortTitle", "//FRBRalias/@value", "//preface//longTitle"),
    url=("//FRBRWork/FRBRuri/@value", "//FRBRWork/FRBRthis/@value"),
    effective=(
        "//FRBRExpression/FRBRdate[contains(@name, 'dateApplicability') or @name='validFrom']/@date",
        "//jolux[@name='dateApplicability']",
        "//FRBRdate[contains(@name, 'dateEntryInForce')]/@date | //jolux[@name='dateEntryInForce']",
    ),
)

CLML = Vocabulary(
    test="self::Legislation",
    names={
        "division": "Group Part Chapter Pblock PsubBlock P1group EUPart EUTitle EUChapter EUSection EUSubsection",
        "schedule": "Schedule Appendix",
        "section": "P1",
        "subsection": "P2",
        "item": "P3 P4 P5 P6 P7 Division",
        "text": "Text AppendText Title Number LongTitle Reference ContentsItem",
        "space": "Character",
        "note": "Commentary Footnote MarginNote Version",
        "quoted": "BlockAmendment BlockExtract",
        "contents": "Contents",
        "front matter": "PrimaryPrelims SecondaryPrelims SignedSection ExplanatoryNotes EarlierOrders",
        "raised": "Superior",
        "lowered": "Inferior",
        "repealed": "Repeal",
        "unseen": "Metadata Resources",
    },
    places=(
        ("unseen", "//P1group[P1]/Title | //Schedules/Title"),
        ("recital", "//EUPreamble//Division"),
        ("counted", "//OrderedList/ListItem"),
        ("text", "//ContentsNumber/parent::*[not(ContentsItem or ContentsPart)]"),
    ),
    number="Pnumber | Number",
    heading="self::*[not(self::P1group and P1)]/Title | TitleBlock/Title | self::P1/parent::P1group/Title",
    note_pointers="//CommentaryRef/@Ref | //FootnoteRef/@Ref | //MarginNoteRef/@Ref | //@CommentaryRef"
    " | //@AltVersionRefs",
    references="//InternalLink | //Citation | //CitationSubRef",
    target="@Ref | @URI",
    address=r"(?P<document>.*?/\d+/\d+)(?:/(?:section|regulation|article|rule)/(?P<path>.*)|/.*)?",
    title=("Metadata/title",),
    url=("@IdURI", "Metadata/identifier"),
    effective=("Metadata/valid", "@RestrictStartDate"),
)

USLM = Vocabulary(
    test="self::uscDoc or self::lawDoc or self::statuteCompilation or self::pLaw or self::bill[main] or self::uslm"
    " or self::resolution[main] or self::cfrDoc or self::statutesAtLarge",
    names={
        "division": "title subtitle division subdivision chapter subchapter part subpart article subarticle level "
        "compiledAct courtRules reorganizationPlan",
        "schedule": "appendix schedule",
        "section": "section courtRule",
        "subsection": "subsection",
        "recital": "recital",
        "item": "paragraph subparagraph clause subclause item subitem subsubitem",
        "text": "content chapeau continuation proviso heading tocItem referenceItem docTitle officialTitle",
        "cell": "column",
        "note": "note notes sourceCredit editorialNote statutoryNote changeNote footnote sidenote authority source",
        "quoted": "quotedContent",
        "contents": "toc",
        "front matter": "preface longTitle enactingFormula signatures legislativeHistory",
        "struck": "deletedText",
        "unseen": "meta page centerRunningHead leftRunningHead rightRunningHead",
    },
    places=(("unseen", "//ref[contains(@class, 'footnoteRef')]"), ("struck", "//*[@changed='deleted']")),
    references="//ref[@href]",
    address=r"(?P<document>.*?)(?:/s(?P<path>\d.*))?",
    title=("meta/title",),
    url=("@identifier",),
)

CFR = Vocabulary(
    test="self::CFRGRANULE or self::CFRDOC or self::ECFR or self::DLPSTEXTCLASS or self::PART[.//SECTNO]"
    " or self::SECTION[SECTNO] or (starts-with(name(), 'DIV') and @TYPE)",
    names={
        "division": "TITLE SUBTITLE CHAPTER SUBCHAP PART SUBPART SUBJGRP DIV1 DIV2 DIV3 DIV4 DIV5 DIV6 DIV7",
        "schedule": "APPENDIX DIV9",
        "section": "SECTION DIV8",
        "text": "P FP FP-1 FP-2 FP1-2 FP-DASH PSPACE HD HD1 HD2 HD3 HED SUBJECT TTITLE TNOTE",
        "space": "LI",
        "table": "GPOTABLE",
        "row": "ROW BOXHD",
        "cell": "ENT CHED",
        "note": "AUTH SOURCE CITA SECAUTH APPRO EDNOTE EFFDNOT EFFDNOTP CROSSREF FTNT XREF",
        "quoted": "EXTRACT",
        "contents": "CONTENTS CFRTOC TOC",
        "front matter": "FMTR BMTR",
        "raised": "SU",
        "fraction": "FR",
        "missing": "GPH MATH",
        "unseen": "FDSYS HEADER EAR AMDDATE LRH RRH",
    },
    places=(
        ("mark", "//SU[following-sibling::*[1][self::FTREF]]"),
        ("raised", "//E[@T='51' or @T='53']"),
        ("lowered", "//E[@T='52' or @T='54']"),
        ("text", "//APPENDIX/EXTRACT | //DIV9/EXTRACT"),
    ),
    number="SECTNO",
    heading="HEAD | SUBJECT | RESERVED | self::*[not(HEAD or SUBJECT)]/HD[1]",
    title=("FDSYS/TITLE", "(//HEAD)[1]"),
    effective=("FDSYS/DATE", "VOLUME/@AMDDATE"),
)

GESETZE_IM_INTERNET = Vocabulary(
    test="self::dokumente[norm]",
    names={
        "label": "DT",
        "item": "DD",
        "text": "P LA Title Subtitle",
        "note": "fussnoten Footnotes kommentar",
        "quoted": "Revision",
        "contents": "TOC",
        "unseen": "metadaten",
    },
    places=(
        ("contents", "//norm[starts-with(metadaten/enbez, 'Inhalts')]"),
        ("schedule", "//norm[starts-with(metadaten/enbez, 'Anlage') or starts-with(metadaten/enbez, 'Anhang')]"),
        ("section", "//norm[contains(metadaten/enbez, '§') or contains(metadaten/enbez, 'Art')]"),
        ("division", "//norm[metadaten/enbez or metadaten/gliederungseinheit]"),
        ("front matter", "//norm"),
        # The numbers of sentences.
        ("unseen", "//SUP[@class='Rec']"),
    ),
    number="metadaten/enbez | metadaten[not(enbez)]/gliederungseinheit/gliederungsbez",
    heading="metadaten/titel | metadaten[not(enbez)]/gliederungseinheit/gliederungstitel",
    level="string-length(metadaten/gliederungseinheit/gliederungskennzahl)",
    title=("norm/metadaten/langue",),
)

JUSTICE_CANADA = Vocabulary(
    test="(self::Statute or self::Regulation or self::Bill) and Identification",
    names={
        "division": "Heading",
        "schedule": "Schedule",
        "section": "Section",
        "subsection": "Subsection",
        "item": "Paragraph Subparagraph Clause Subclause Subsubclause Provision Item FormulaParagraph",
        "label": "FormulaTerm",
        "text": "Text TitleText MarginalNote FormulaText HistoricalNoteSubItem LongTitle ShortTitle",
        "space": "LineBreak Leader",
        "note": "HistoricalNote Footnote Note ReaderNote",
        "quoted": "AmendedText ReadAsText BillPiece RelatedOrNotInForce",
        "front matter": "Identification Order",
        "fraction": "Fraction",
        "unseen": "FootnoteRef RecentAmendments",
    },
    places=(
        ("unseen", "/*/Identification/*[not(self::LongTitle or self::ShortTitle or self::ReaderNote)]"),
        ("unseen", "//MarginalNote/HistoricalNote"),
    ),
    number="Label | ScheduleFormHeading/Label",
    heading="self::*[not(TitleText)]/MarginalNote | TitleText | ScheduleFormHeading/TitleText",
    level="number(@level)",
    # A section of another Act is marked as internal too, so the words decide wherever another Act is named.
    references="//XRefExternal | //*[not(XRefExternal or contains(., 'that Act') or contains(., 'cette loi'))]"
    "/XRefInternal",
    target="self::XRefExternal",
    title=("Identification/ShortTitle", "Identification/LongTitle"),
    effective=("@pit-date", "@inforce-start-date"),
)

_TOPIC = "self::topic or self::concept or self::task or self::reference or self::troubleshooting or self::glossentry"
DITA = Vocabulary(
    test=f"self::dita or (({_TOPIC} or contains(@class, 'topic/topic')) and (title or glossterm))",
    names={
        "division": "topic concept task reference troubleshooting glossentry section example",
        "text": "shortdesc li sli dt dd cmd info note lq pre codeblock title",
        "table": "simpletable choicetable properties",
        "row": "strow sthead chrow chhead",
        "cell": "stentry choption chdesc",
        "note": "fn",
        "struck": "line-through",
        "unseen": "prolog titlealts indexterm draft-comment required-cleanup related-links data",
    },
    places=(
        ("missing", "//*[@conref or @conkeyref or (@keyref and not(node()))]"),
        ("struck", "//*[@status='deleted']"),
        ("section", f"//*[{_TOPIC}][number(substring(normalize-space(title), 1, 1)) >= 0]"),
        ("contents", "//ul[@otherprops='TOC']"),
        ("counted", "//ol/li | //steps/step | //substeps/substep"),
    ),
    heading="title | glossterm",
    references="//xref[@href]",
    address=r"(?:(?!\w+:)[^#]*/)?(?P<document>[^#]*?)(?:\.dita|\.xml)?(?:#.*)?(?P<path>)",
    title=("(//title)[1]",),
)

VOCABULARIES = (AKOMA_NTOSO, CLML, USLM, CFR, GESETZE_IM_INTERNET, JUSTICE_CANADA, DITA)
#: For any other XML.
UNKNOWN = Vocabulary(test="true()", names={})
