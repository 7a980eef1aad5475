import pytest

from workbench.corpus.readers.registry import read_source
from workbench.corpus.segmentation.units import segment
from workbench.errors import InputError

PICTURE = "q 595 0 0 842 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q"


def text(x, down, words, size=10, bold=False):
    return f"BT /{'B' if bold else 'R'} {size} Tf {x} {842 - down} Td ({words}) Tj ET\n"


def pdf(*pages, trailer=""):
    """A4 pages from their drawing commands, with one bookmark to the last. PDFium rebuilds the missing index."""
    fonts = "".join(
        f"/{key} <</Type/Font/Subtype/Type1/BaseFont/{name}>>"
        for key, name in [("R", "Helvetica"), ("B", "Helvetica-Bold")]
    )
    kids = [f"{5 + 2 * index} 0 R" for index in range(len(pages))]
    objects = [
        "<</Type/Catalog/Pages 2 0 R/Outlines 3 0 R>>",
        f"<</Type/Pages/Count {len(pages)}/Kids[{' '.join(kids)}]/MediaBox[0 0 595 842]"
        f"/Resources<</Font<<{fonts}>>>>>>",
        "<</First 4 0 R/Last 4 0 R>>",
        f"<</Title(The end)/Parent 3 0 R/Dest[{kids[-1]}/Fit]>>",
    ]
    for page in pages:
        objects.append(f"<</Type/Page/Parent 2 0 R/Contents {len(objects) + 2} 0 R>>")
        objects.append(f"<</Length {len(page)}>>\nstream\n{page}\nendstream")
    body = "".join(f"{number} 0 obj\n{item}\nendobj\n" for number, item in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R{trailer}>>\n%%EOF".encode()


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "rules.pdf").write_bytes(content)
        return read_source(tmp_path / "rules.pdf")

    return read


def lines(page):
    return [" ".join(line.split()) for line in page.splitlines() if line]


def test_lines_come_in_reading_order_with_indents_and_paragraph_gaps(read):
    drawn = [(72, 160, "1.2 Sign it."), (92, 124, "by card"), (72, 100, "1.1 Pay the"), (72, 112, "fee")]
    assert read(pdf("".join(text(*line) for line in drawn))).pages == [
        "1.1 Pay the\nfee\n    by card\n\n1.2 Sign it.\n\n"
    ]


def test_columns_of_prose_are_read_one_after_the_other(read):
    left, right = (
        [f"{side} column has several running words in line {n}" for n in range(6)] for side in ("This", "That")
    )
    drawn = text(72, 88, "A title that runs right across the page, over the gutter and over both of the columns")
    drawn += "".join(text(72, 100 + 12 * n, left[n]) + text(310, 100 + 12 * n, right[n]) for n in range(6))
    assert lines(read(pdf(drawn)).pages[0])[1:] == left + right


def test_a_table_is_read_row_by_row(read):
    drawn = "".join(
        text(72, 100 + 12 * n, f"A boat of up to {n} metres") + text(310, 100 + 12 * n, "5.00") for n in range(6)
    )
    assert lines(read(pdf(drawn)).pages[0]) == [f"A boat of up to {n} metres 5.00" for n in range(6)]


def test_type_shows_headings_and_repetition_shows_running_headers(read):
    pages = [
        text(72, 40, "Fishing rules")
        + text(72, 70, f"Chapter {n}", 18)
        + text(72, 110, "Permits", bold=True)
        + text(72, 122, "A boat needs a permit from the harbour office.")
        + text(290, 810, f"Page {n}")
        for n in (1, 2, 3)
    ]
    source = read(pdf(*pages))
    second = [mark for mark in source.marks if mark.page == 2]
    assert [(mark.kind, source.pages[1][mark.start : mark.end].strip()) for mark in second] == [
        ("running", "Fishing rules"),
        ("heading", "Chapter 2"),
        ("heading", "Permits"),
        ("running", "Page 2"),
    ]
    assert second[1].level < second[2].level
    assert source.outline == [(1, "The end", 3)]


def test_a_page_turned_on_its_side_is_read_along_its_text(read):
    drawn = "0 1 -1 0 900 0 cm " + text(72, 100, "First line") + text(72, 112, "second line")
    assert lines(read(pdf(drawn)).pages[0]) == ["First line", "second line"]


def test_a_scanned_page_is_reported_and_keeps_its_place(read):
    source = read(pdf(PICTURE, "", PICTURE + "\n" + text(290, 810, "3"), text(72, 100, "Text")))
    assert [notice.page for notice in source.notices] == [1, 3]
    assert lines(source.pages[3]) == ["Text"]


LOCK = f"/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{'11' * 32}>/U<{'22' * 32}>>>"


@pytest.mark.parametrize(
    ("content", "cause"), [(b"", "damaged"), (pdf("")[:60], "damaged"), (pdf("", trailer=LOCK), "password-protected")]
)
def test_an_unreadable_pdf_is_refused_by_name(read, content, cause):
    with pytest.raises(InputError, match=rf"^rules\.pdf: it is {cause}"):
        read(content)


def test_a_raised_number_is_set_apart_from_its_word(read):
    drawn = "BT /R 10 Tf 72 700 Td (A permit) Tj /R 7 Tf 4 Ts (1) Tj /R 10 Tf 0 Ts (, once given) Tj ET"
    assert lines(read(pdf(drawn)).pages[0]) == ["A permit[1], once given"]


def test_a_bold_row_of_two_cells_is_no_heading_but_a_number_set_apart_from_its_title_is(read):
    prose = text(50, 200, "The fees below are due on the first day of each month in the season.")
    heading = text(50, 160, "4.2", bold=True) + text(100, 160, "Fees", bold=True)
    row = text(50, 260, "Zone", bold=True) + text(150, 260, "Fee", bold=True)
    assert [mark.text for mark in read(pdf(heading + prose + row)).marks if mark.kind == "heading"] == ["4.2 Fees"]


def rule(left, down, right):
    return f"0.5 w {left} {842 - down} m {right} {842 - down} l S\n"


def test_text_with_a_line_through_it_is_left_out_and_underlined_text_stays(read):
    words = text(72, 100, "Dogs are") + text(116, 100, "not") + text(133, 100, "allowed for $1012")
    source = read(pdf(words + rule(116, 97, 130) + rule(189.2, 97, 200.3) + rule(72, 101.5, 95)))
    assert lines(source.pages[0]) == ["Dogs are allowed for $12"]
    assert [notice.page for notice in source.notices] == [1]


def test_a_line_of_a_drawing_strikes_nothing(read):
    assert lines(read(pdf(text(200, 100, "Outside") + rule(72, 97, 400))).pages[0]) == ["Outside"]


def test_a_strike_out_annotation_strikes_text(read):
    words = text(72, 100, "Dogs are") + text(116, 100, "not") + text(133, 100, "allowed")
    note = "/Annots[<</Subtype/StrikeOut/Rect[116 740 130 750]/QuadPoints[116 750 130 750 116 740 130 740]>>]"
    assert lines(read(pdf(words).replace(b"/Contents", note.encode() + b"/Contents")).pages[0]) == ["Dogs are allowed"]


def test_a_stacked_fraction_and_a_power_keep_their_values(read):
    fraction = text(72, 100, "Pay 2") + text(100, 95, "1", 7) + rule(99.5, 97, 104.5) + text(100, 104, "3", 7)
    power = text(108, 100, "fees for 10") + text(156, 96, "3", 7) + text(163, 100, "litres")
    assert lines(read(pdf(fraction + power)).pages[0]) == ["Pay 2 1/3 fees for 10³ litres"]


CELLS = [
    (72, 100, "Boats that stay for"),
    (72, 112, "more than a night"),
    (220, 100, "must pay the whole fee"),
    (220, 112, "before they leave"),
    (400, 100, "12.00"),
]


def test_the_lines_of_a_wrapped_cell_stay_together(read):
    source = read(pdf("".join(text(*cell) for cell in CELLS)))
    assert lines(source.pages[0]) == [
        "Boats that stay for more than a night must pay the whole fee before they leave 12.00"
    ]
    assert not source.doubtful_order


def test_wrapped_cells_that_are_drawn_line_by_line_are_in_doubt(read):
    source = read(pdf("".join(text(*cell) for cell in sorted(CELLS, key=lambda cell: cell[1]))))
    assert [source.pages[0][start:end].split()[0] for _, start, end in source.doubtful_order] == ["Boats", "more"]
    assert all("doubtful-order" in unit.flags for unit in segment(source))


def test_numbered_rows_keep_their_numbers(read):
    drawn = "".join(
        text(72, 100 + 12 * n, n) + text(100, 100 + 12 * n, "A boat must have a permit.") for n in range(1, 9)
    )
    assert lines(read(pdf(drawn)).pages[0]) == [f"{n} A boat must have a permit." for n in range(1, 9)]


def test_every_fifth_line_may_be_numbered(read):
    line = "and the sentence runs on through this line"
    drawn = "".join(text(100, 100 + 12 * n, line) + (n % 5 == 0) * text(72, 100 + 12 * n, n) for n in range(1, 21))
    assert lines(read(pdf(drawn)).pages[0]) == [line] * 20


@pytest.mark.parametrize(
    ("head", "tail", "elsewhere", "whole"),
    [
        ("re-", "cover it", "We re-cover seats.", "re-cover it"),
        ("re-", "cover it", "We recover costs.", "recover it"),
        ("pre-", "and post-war", "", "pre- and post-war"),
        ("Anglo-", "Irish", "", "Anglo-Irish"),
    ],
)
def test_a_word_that_is_broken_between_pages_is_spelt_as_elsewhere(read, head, tail, elsewhere, whole):
    pages = read(pdf(text(72, 100, elsewhere) + text(72, 400, f"The {head}"), text(72, 200, tail))).pages
    assert " ".join("".join(pages).split()).endswith(f"The {whole}")


def test_the_wide_spaces_of_a_justified_line_part_no_cells(read):
    spread = "BT /R 10 Tf 14 Tw 72 730 Td (permit from the office) Tj ET"
    source = read(pdf(text(72, 100, "A boat that stays here needs a") + spread))
    assert source.pages == ["A boat that stays here needs a\npermit from the office\n\n"]
    assert not source.doubtful_order
