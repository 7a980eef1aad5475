import docx
import pytest
from docx.enum.style import WD_STYLE_TYPE

from workbench.corpus.readers.notation import STRUCK
from workbench.corpus.readers.pdf_bidi import in_logical_order
from workbench.corpus.readers.pdf_lines import Word, rows_of, text_of
from workbench.corpus.readers.registry import read_source
from workbench.corpus.readers.sentences import is_sentence


@pytest.fixture
def read(tmp_path):
    def read(name, text):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return read_source(tmp_path / name)

    return read


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.html", "Dogs are <s>not</s> allowed."),
        ("a.html", "Dogs are <del>not <b>ever</b></del> allowed."),
        ("a.html", 'Dogs are <span style="text-decoration: underline line-through">not</span> allowed.'),
        (
            "a.html",
            "<style>p, span.c2 {color: red} .c2 {text-decoration:line-through}</style>"
            'Dogs are <span class="c1 c2">not</span> allowed.',
        ),
        ("a.md", "Dogs are ~~not~~ allowed."),
        ("a.md", "Dogs are ~~not\never~~ allowed."),
        ("a.md", "Dogs are <del>not</del> allowed."),
    ],
)
def test_struck_text_is_left_out_with_a_notice(read, name, text):
    source = read(name, text)
    assert source.pages[0].strip() == "Dogs are allowed."
    assert [notice.text for notice in source.notices] == [STRUCK]


@pytest.mark.parametrize("text", ["Type `~~not~~` here.", "```\n~~not~~\n```", "About ~5 or ~6, or ~~ so ~~."])
def test_tildes_that_strike_nothing_stay(read, text):
    assert read("a.md", text).pages == [text]


def test_marks_keep_their_places_after_struck_text(read):
    source = read("a.md", "One ~~two\nthree~~ four.\n\n## ~~Old~~ Fees\n")
    assert [(mark.text, source.pages[0][mark.start : mark.end]) for mark in source.marks] == [("Fees", "## Fees\n")]


def test_a_style_can_strike_text_in_word(tmp_path):
    document = docx.Document()
    document.styles.add_style("Gone", WD_STYLE_TYPE.CHARACTER).font.double_strike = True
    paragraph = document.add_paragraph("Dogs are ")
    paragraph.add_run("not ", "Gone")
    paragraph.add_run("allowed.", "Gone").font.double_strike = False
    document.save(tmp_path / "a.docx")
    assert read_source(tmp_path / "a.docx").pages == ["Dogs are allowed.\n\n"]


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("£25<sup>1</sup> a day", "£25[1] a day"),
        ("insurance<sup>2, 3</sup>", "insurance[2, 3]"),
        ("paragraph 1<sup>3</sup>", "paragraph 1[3]"),
        ("up to 40<a href='#n'><sup>3</sup></a>", "up to 40[3]"),
        ("10<sup>3</sup> litres in 5m<sup>2</sup>", "10³ litres in 5m²"),
        ("10<sup>-6</sup> or 2<sup>n+1</sup>", "10⁻⁶ or 2^(n+1)"),
        ("2<sup>1</sup>/<sub>2</sub> days", "2¹/₂ days"),
        ("the 1<sup>st</sup> tonne of CO<sub>2</sub>", "the 1st tonne of CO₂"),
        ('10<span style="vertical-align:super">3</span>', "10³"),
        ("<math><mn>2</mn><mfrac><mn>1</mn><mrow><mi>a</mi><mo>+</mo><mn>3</mn></mrow></mfrac></math>", "2 1/(a+3)"),
        ("compen&shy;sation", "compensation"),
    ],
)
def test_raised_and_lowered_text_never_joins_a_number(read, markup, text):
    assert read("a.html", f"<p>{markup}</p>").pages[0].strip() == text


@pytest.mark.parametrize(
    "text", ["Dogs must be leashed.", "(a) No owner pays more than £500.", "You may apply if:", "船舶应当登记。"]
)
def test_a_sentence_is_no_heading_whatever_its_style(read, text):
    assert read("a.html", f"<h2>{text}</h2>").marks == read("a.md", f"## {text}").marks == []


@pytest.mark.parametrize(
    "title",
    [
        "13. Definitions.",
        "§ 1.3 Business to be conducted with decorum and courtesy.",
        "1910.133 Eye and face protection.",
        "Artículo 53 bis. Actuaciones de investigación a través de sistemas digitales.",
        "What you must do before you apply",
        "2. Legal Notice Must Be in Writing",
        "Who is eligible?",
    ],
)
def test_a_title_is_no_sentence(title):
    assert not is_sentence(title)


@pytest.mark.parametrize("front", ["---\n# Draft\ntitle: Leave\n---  \n", '+++\ntitle = "Leave"\n+++\n'])
def test_front_matter_is_marked_and_gives_the_title(read, front):
    source = read("a.md", front + "Staff get leave.")
    assert [(mark.kind, mark.end) for mark in source.marks] == [("front matter", len(front))]
    assert source.title == "Leave"


@pytest.mark.parametrize(
    ("shown", "meant"),
    [
        ("ISO 9001 יפל ,(בתכב) 250 הרגא .1", "1. אגרה 250 (בכתב), לפי ISO 9001"),
        ("The sign says הניגע ןוישיר in red", "The sign says רישיון עגינה in red"),
    ],
)
def test_a_line_in_two_directions_is_put_in_reading_order(shown, meant):
    glyphs = [Word(char, 5 * at, 5 * at + 5, 100, 10, False) for at, char in enumerate(shown) if char != " "]
    assert [text_of(row) for row in rows_of(in_logical_order(glyphs))] == [meant]
