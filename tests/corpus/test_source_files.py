import gzip

import pytest

import workbench

TREC = """\
<DOC>
<DOCNO> HB-001 </DOCNO>
<DOCID> 17 </DOCID>
<HEADLINE>
<P>Mooring
fees</P>
</HEADLINE>
<TEXT>
<!-- PJG FTAG 4700 -->
<F P=102>Boats</F> of < 5 m &amp; tenders pay a half&hyph;rate of £2.
</TEXT>
</DOC>
<doc><docno>007</docno><text>Waste goes in bins.</text></doc>
"""
READ = [
    ("HB-001", "Mooring fees", "Mooring\nfees\nBoats of < 5 m & tenders pay a half-rate of £2."),
    ("007", "", "Waste goes in bins."),
]


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("HB911_1", TREC),
        ("docs.txt", TREC.replace("\n", "\r\n").encode("cp1252")),
        ("docs.trec", TREC.encode("utf-16")),
        ("docs.xml", f'<?xml version="1.0"?>\n<docs>\n{TREC}</docs>'),
        ("docs.gz", gzip.compress(TREC.encode(), mtime=0)),
    ],
    ids=lambda value: str(value)[:10],
)
def test_trec_documents_are_passages_under_any_name(tmp_path, name, content):
    units = workbench.units(write(tmp_path, {name: content})).units
    assert [(unit.unit_id, unit.heading, unit.text) for unit in units] == READ


def test_trec_files_that_differ_only_in_suffix_are_all_read(tmp_path):
    files = {f"fr94.{number}": f"<DOC><DOCNO>{number}</DOCNO>Fees.</DOC>" for number in range(2)}
    units = workbench.units(write(tmp_path, files)).units
    assert [(unit.unit_id, unit.document_id) for unit in units] == [("0", "fr94.0"), ("1", "fr94.1")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (TREC.replace("</DOC>", ""), "row 1: the document is not closed"),
        (TREC.replace("</doc>", ""), "row 13: the document is not closed"),
        (TREC.replace("<doc>", ""), "row 13: </DOC> closes no document"),
        (TREC.replace("<docno>007</docno>", ""), "row 13: the document has 0 <DOCNO>"),
        (TREC.replace("007", "HB-001"), 'row 13: the id "HB-001" is repeated from row 1'),
    ],
    ids=range(5),
)
def test_a_broken_trec_file_is_refused_with_its_line(tmp_path, content, message):
    with pytest.raises(workbench.InputError, match=message):
        workbench.units(write(tmp_path, {"docs": content}))


def test_a_document_that_only_shows_trec_markup_stays_a_document(tmp_path):
    units = workbench.units(write(tmp_path, {"guide.md": f"1. Write each file so:\n\n{TREC}"})).units
    assert units[0].unit_id.startswith("guide:")


@pytest.mark.parametrize(
    ("names", "ids"),
    [
        (["a/index.md", "b/index.md", "b/fees.md"], ["a/index", "b/index", "fees"]),
        (["index.md", "a/index.txt"], ["a/index", "index"]),
        (["de/a/index.md", "en/a/index.md", "en/b/index.md"], ["de/a/index", "en/a/index", "en/b/index"]),
    ],
)
def test_files_of_one_name_get_ids_from_their_paths(tmp_path, names, ids):
    folder = write(tmp_path, dict.fromkeys(names, "1. Fees are paid first.\n\n2. Boats need a permit.\n"))
    for sources in (folder, [folder / name for name in reversed(names)]):
        units = workbench.units(sources, numbering={ids[0]: "1."}).units
        assert [unit.unit_id for unit in units] == [f"{name}:{number}" for name in ids for number in (1, 2)]


def test_an_unknown_suffix_is_refused_with_every_form_that_is_read(tmp_path):
    with pytest.raises(workbench.InputError, match=r"a\.rtf: there is no reader") as refusal:
        workbench.units(write(tmp_path, {"a.rtf": "x"}) / "a.rtf")
    for form in (".pdf", ".docx", ".md", ".xml", ".jsonl", ".csv", ".xlsx", "gzipped", "<DOC>", "BEIR", ".zip"):
        assert form in str(refusal.value)
