import workbench
from tests.studies import files_of


def test_the_pieces_of_each_page_are_its_text_and_every_finding_leads_to_its_unit(sealed_sample):
    before = files_of(sealed_sample.study.root)
    corpus = workbench.open_corpus(study=sealed_sample.study)
    pages = [corpus.page(index) for index in range(corpus.page_count)]
    for document_id in corpus.documents:
        own = [page for page in pages if page.document_id == document_id]
        source = sealed_sample.study.root / f"data/sample/sources/{document_id}.txt"
        shown = ["".join(piece.text for piece in page.pieces).split() for page in own]
        assert shown == [page.split() for page in source.read_text("utf-8").split("\f")]
    pieces = [piece for page in pages for piece in page.pieces]
    assert sum(piece.opens for piece in pieces) == sum(piece.closes for piece in pieces) == len(corpus.to_frame())
    assert len(corpus.defects) == len(corpus.report.findings.to_frame()) > 0
    for defect in corpus.defects:
        assert defect.unit_id in ["", *(piece.unit.unit_id for piece in pages[defect.page_index].pieces)]
    assert files_of(sealed_sample.study.root) == before
