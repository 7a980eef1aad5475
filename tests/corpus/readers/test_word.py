import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Pt

from workbench.corpus.readers.registry import read_source
from workbench.errors import InputError

NS = nsdecls("w")


def saved(document, tmp_path):
    document.save(tmp_path / "rules.docx")
    return read_source(tmp_path / "rules.docx")


def lines(source):
    return [line for page in source.pages for line in page.splitlines() if line]


def add_xml(document, inner):
    document.element.body.insert(-1, parse_xml(f"<w:p {NS}>{inner}</w:p>"))


def test_automatic_numbers_are_counted_as_word_shows_them(tmp_path):
    document = docx.Document()
    levels = [("decimal", "%1."), ("decimal", "%1.%2"), ("lowerRoman", "(%3)")]
    rules = "".join(
        f'<w:lvl w:ilvl="{n}"><w:start w:val="1"/><w:numFmt w:val="{style}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for n, (style, text) in enumerate(levels)
    )
    restart = '<w:lvlOverride w:ilvl="0"><w:startOverride w:val="1"/></w:lvlOverride>'
    numbering = document.part.numbering_part.element
    numbering.append(parse_xml(f'<w:abstractNum {NS} w:abstractNumId="90">{rules}</w:abstractNum>'))
    for list_id, override in ((90, ""), (91, restart)):
        numbering.append(parse_xml(f'<w:num {NS} w:numId="{list_id}"><w:abstractNumId w:val="90"/>{override}</w:num>'))
    field = r"<w:r><w:t>—</w:t><w:instrText> LISTNUM \l 2 </w:instrText></w:r>"
    for list_id, level, extra in [
        (90, 0, ""),
        (90, 1, ""),
        (90, 2, ""),
        (90, 2, ""),
        (90, 0, field),
        (90, 1, ""),
        (91, 0, ""),
        (90, 0, ""),
    ]:
        numbered = f'<w:pPr><w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{list_id}"/></w:numPr></w:pPr>'
        add_xml(document, f"{numbered}{extra}<w:r><w:t> x.</w:t></w:r>")
    numbers = [line.split()[0] for line in lines(saved(document, tmp_path))]
    assert numbers == ["1.", "1.1", "(i)", "(ii)", "2.—2.1", "2.2", "1.", "2."]


def test_a_style_can_carry_the_numbering(tmp_path):
    document = docx.Document()
    for text in ("Pay.", "Sign."):
        document.add_paragraph(text, "List Number")
    assert lines(saved(document, tmp_path)) == ["1. Pay.", "2. Sign."]


def test_headings_are_known_by_outline_level_or_by_how_they_are_set(tmp_path):
    document = docx.Document()
    document.styles.add_style("Division", WD_STYLE_TYPE.PARAGRAPH).font.size = Pt(16)
    document.add_heading("Fishing rules", 0)
    document.add_heading("Permits", 1)
    document.add_paragraph("PART 1", "Division")
    document.add_paragraph("BOATS", "Division")
    document.add_paragraph().add_run("Small boats").bold = True
    document.add_paragraph().add_run("This is stressed, and no heading.").bold = True
    document.add_paragraph("A boat needs a permit, which the harbour office gives on any working day of the year.")
    source = saved(document, tmp_path)
    assert [mark.text for mark in sorted(source.marks, key=lambda mark: mark.level)] == [
        "Permits",
        "PART 1 BOATS",
        "Small boats",
    ]
    assert source.title == "Fishing rules"


def test_footnotes_tables_tracked_changes_pages_and_footers(tmp_path):
    document = docx.Document()
    notes = (
        f'<w:footnotes {NS}><w:footnote w:id="7"><w:p><w:r><w:t>Net Act</w:t></w:r></w:p></w:footnote></w:footnotes>'
    )
    part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, notes.encode(), document.part.package)
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    add_xml(
        document,
        "<w:del><w:r><w:delText>Old</w:delText><w:tab/></w:r></w:del><w:ins><w:r><w:t>New.</w:t></w:r></w:ins>"
        '<w:r><w:footnoteReference w:id="7"/></w:r>',
    )
    document.add_page_break()
    for cell, text in zip(document.add_table(1, 2).rows[0].cells, ("Small", "£5"), strict=True):
        cell.text = text
    document.sections[0].footer.paragraphs[0].text = "Draft"
    source = saved(document, tmp_path)
    assert source.pages == ["New.[1]\n\n        [1] Net Act\n\n", "Small | £5\n\nDraft\n\n"]
    assert [(mark.kind, mark.page) for mark in source.marks] == [("footnote", 1), ("table", 2), ("running", 2)]


def test_damaged_and_protected_files_are_refused_by_name(tmp_path):
    path = tmp_path / "rules.docx"
    docx.Document().save(path)
    whole = path.read_bytes()
    for content, cause in [
        (whole[:5000], "damaged"),
        (whole[:2000] + bytes(20000) + whole[22000:], "damaged"),
        (whole.replace(b"word/document.xml", b"word/documenz.xml"), "damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "password-protected"),
    ]:
        path.write_bytes(content)
        with pytest.raises(InputError, match=rf"^rules\.docx: it is {cause}"):
            read_source(path)
