import pytest

from tests.lineage.studies import manual
from workbench.errors import InputError
from workbench.protocol.question_files import read_judgments, read_leads, read_questions
from workbench.store.questions import Question
from workbench.store.store import PendingStore

UNITS = "question_id,unit_id,grade\n"
SPANS = "question_id,document_id,page,start,end,grade\n"


@pytest.fixture
def file(tmp_path):
    def write(text, name="table.csv"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


def test_ids_are_opaque_and_two_questions_with_the_same_words_are_two_occurrences(file):
    rows = read_questions(file("\ufeffqid,query\n007,same\n7,same\n1.10,\nNA,x\n")).entries.rows()
    assert [(row["occurrence_id"], row["text"]) for row in rows] == [
        ("007", "same"),
        ("7", "same"),
        ("1.10", ""),
        ("NA", "x"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "query-id\tcorpus-id\tscore\n007\t1.10\t2\n",
        "007 0 1.10 2\n",
        '{"query_id": "007", "doc_id": 1.10, "relevance": 2}\n',
        "Question ID;Unit ID;Grade\n007;1.10;2,0\n007;1.10;2\n",
        "question_id,document_id,grade\n007,1.10,2\n",
    ],
)
def test_beir_trec_and_spreadsheet_judgments_are_the_same_entries(file, text):
    assert read_judgments(file(text)).entries == read_judgments(file(UNITS + "007,1.10,2\n", "clean.csv")).entries


def test_doc_id_beside_a_span_is_the_document(file):
    spans = read_judgments(file(SPANS + "q,m,1,0,5,1\n")).entries
    assert read_judgments(file(SPANS.replace("document_id", "doc_id") + "q,m,1,0,5,1\n")).entries == spans


def test_pairs_whose_ids_hold_the_separator_stay_apart(file):
    assert len(read_judgments(file(UNITS + "a|b,c,1\na,b|c,1\na\\,b|c,1\n")).entries) == 3


@pytest.mark.parametrize(
    ("read", "text", "message"),
    [
        (read_questions, "question_id,text\nq1,a\nq1,b\n", r'row 3: the question id "q1" is repeated from row 2'),
        (read_questions, "question_id,text\n,a\n", r'row 2: "question_id" is empty'),
        (read_questions, "question_id,text\nq1," + "x" * 20_001, "row 2: the question has 20,001 characters"),
        (read_questions, "question_id,text\nq1,\nq2,\n", "every question is empty"),
        (read_questions, "question_id,text\n", "lists no question"),
        (read_judgments, UNITS + "q1,u1,2\nq1,u2,1\nq1,u1,0\n", r"row 4: .*conflicting grades, 2 and 0, in row 2"),
        (read_judgments, UNITS + "q1,u1,high\n", r'row 2: grade "high" is not a whole number'),
        (read_judgments, UNITS + "q1,u1,\n", r'row 2: "grade" is empty'),
        (read_judgments, UNITS + "q1,u1,31715818\n", "row 2: the grade 31715818 is beyond"),
        (read_judgments, UNITS + "q1,,1\n", "row 2: it names no place"),
        (read_judgments, SPANS + "q1,m,0,0,5,1\n", "row 2: that is not a span"),
        (read_judgments, SPANS + "q1,m,1,9,5,1\n", "row 2: that is not a span"),
    ],
)
def test_bad_input_names_the_file_the_row_and_the_cause(file, read, text, message):
    with pytest.raises(InputError, match=f"^table.csv.*{message}"):
        read(file(text))


def test_a_lead_has_every_unit_that_it_touches_and_none_outside_the_corpus(file):
    snapshot, _asked = manual(PendingStore()), [Question("q07", "x")]
    header = "question_id,lead_id,document_id,page,start,end\n"
    leads = read_leads(file(header + "q07,a,m,1,5,12\nq07,b,m,1,0,10\nq07,c,other,1,0,5\n"), snapshot)
    assert leads == [("q07", "a", ["m:1", "m:2"]), ("q07", "b", ["m:1"]), ("q07", "c", [])]
