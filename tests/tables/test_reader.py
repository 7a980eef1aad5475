import csv
import datetime
import gzip
import json
import unicodedata
import zipfile

import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from workbench.errors import InputError
from workbench.tables import files
from workbench.tables.columns import GRADE, OWN_QUESTION_ID, QUESTION_ID, QUESTION_TEXT, UNIT_ID, ColumnSpec
from workbench.tables.reader import read_table

QUESTIONS = [OWN_QUESTION_ID, QUESTION_TEXT]
JUDGMENTS = [QUESTION_ID, UNIT_ID, GRADE]
CLEAN = 'question_id,text\n007,"Café, or not?"\n1.10,What is it\nNA,None\n'
EXPECTED = [("007", "Café, or not?"), ("1.10", "What is it"), ("NA", "None")]


@pytest.fixture
def read(tmp_path):
    def read(content, columns=QUESTIONS, name="table.csv"):
        path = tmp_path / name
        if content is not None:
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return [tuple(row[column.name] for column in columns) for row in read_table(path, columns)]

    return read


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        unicodedata.normalize("NFD", CLEAN),
        CLEAN.replace("What is it", " What\u00a0is it "),
        CLEAN.replace("question_id,text", " Question ID , TEXT "),
        CLEAN.replace("question_id,text", "qid,query"),
        'Questions, 12" edition\n\n' + CLEAN.replace("NA,", ",\n\nNA,"),
        CLEAN.replace("NA,", "question_id,text\nNA,"),
        f"```csv\n{CLEAN}```\n",
        "sep=;\n_id;text\n007;Café, or not?\n1.10;What is it\nNA;None",
        "text|owner|id\nCafé, or not?|me|007\nWhat is it||1.10\nNone||NA\n",
        ',question_id,text,\n0,007, "Café, or not?",\n1,1.10,What is it\n2,NA,None,,\n',
        "qid\tquery\n007\tCafé, or not?\n1.10\tWhat is it\nNA\tNone\n",
        '{"_id": "007", "text": "Café, or not?"}\n\n{"text": "What is it", "_id": 1.10}\n{"id": "NA", "query": "None"}',
        "<top>\n<num> Number: 007\n<title> Café, or\n not?\n<desc> Description:\nMore\n</top>\n"
        "<top><num>1.10</num><title>What is it</title></top><topic number='NA'><query>None</query></topic>",
    ],
)
def test_every_ordinary_way_of_saving_gives_the_same_rows(read, content):
    assert read(content) == EXPECTED


def test_a_json_array_keeps_numbers_as_written(read):
    assert read('[{"id": 1.10, "text": "a"}, {"id": 7, "text": null}]', name="q.json") == [("1.10", "a"), ("7", "")]


@pytest.mark.parametrize(
    "content",
    ["01 0 Part 6.(a) 2\n\n2  Q0\td-2 -1\n", "query-id\tcorpus-id\tscore\n01\tPart 6.(a)\t2\n2\td-2\t-1\n"],
)
def test_trec_and_beir_judgments_are_read_as_they_are(read, content):
    assert read(content, JUDGMENTS) == [("01", "Part 6.(a)", "2"), ("2", "d-2", "-1")]


def test_quotes_in_a_data_sets_tsv_are_text(read):
    assert read('1\t"Net" pay\n2\t"open\n3\tshut"\n') == [("1", '"Net" pay'), ("2", '"open'), ("3", 'shut"')]
    assert read('id\ttext\n2\t"open\n3\tshut"\n') == [("2", '"open'), ("3", 'shut"')]
    assert read('id\ttext\n1\t"two\nlines"\n') == [("1", "two\nlines")]


def test_a_columns_own_name_wins_over_its_other_names(read):
    assert read("id,title,question_id,text\n1,a,q1,b\n") == [("q1", "b")]


@given(st.lists(st.text('ab,;"\n|é ', min_size=1).map(lambda text: f"x{text}x"), min_size=1), st.sampled_from(",;\t|"))
def test_whatever_the_csv_module_writes_is_read_back(tmp_path_factory, texts, separator):
    path = tmp_path_factory.mktemp("table") / "questions.csv"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, delimiter=separator).writerows([("id", "text"), *enumerate(texts)])
    assert [row["text"] for row in read_table(path, QUESTIONS)] == texts


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "table.csv: there is no such file"),
        ("\n", "table.csv: it is empty"),
        ("id,wording\n1,a\n", 'row 1: there is no column "text".*"wording"'),
        ("id,text,Text\n1,a,b\n", 'row 1: two columns are named "text"'),
        ("id,text\n1,a\n2,b, and c\n", "row 3: it has 3 cells, and the header has 2"),
        ('id,text\n1,a\n2,"b\n3,c\n', "row 3: a double quote is not closed"),
        ("id,text,n\n1,a,4\nTotal,,4\n", "row 3: it is a row of totals"),
        ('{"id": "1", "text": "a"}\n{"id": "2",\n', "row 2: it is not valid JSON"),
        ('{"id": "1", "text": "a"}\n[1]\n', "row 2: it is not a JSON object"),
        ('{"id": "1", "text": "a"}\n{"id": "2"}\n', 'row 2: there is no column "text"'),
        ("1\ta\nno tab\n", "row 2: it is not in the form of the first row"),
        ("id,text\n1,Каждая лодка должна иметь разрешение\n".encode("cp1251"), "table.csv: it is not UTF-8"),
        ("id,text\n1,すべての船は係留許可が必要です\n".encode("shift_jis"), "table.csv: it is not UTF-8"),
    ],
)
def test_a_bad_table_is_refused_with_its_file_row_and_cause(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def write_workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "dd/mm/yyyy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 1, row)
    return path


def test_a_workbooks_table_is_found_on_any_sheet_and_its_cells_are_text(tmp_path):
    rows = [["Our questions"], [], ["QID", "Query"], ["007", "a"], [7, datetime.date(2024, 2, 1)], [1.5, True]]
    path = write_workbook(tmp_path / "q.xlsx", notes=[["Read me"]], questions=rows)
    assert [(row.number, row["question_id"], row["text"]) for row in read_table(path, QUESTIONS)] == [
        (4, "007", "a"),
        (5, "7", "2024-02-01"),
        (6, "1.5", "true"),
    ]


def test_a_merged_cell_counts_in_each_of_its_rows(tmp_path, read):
    with xlsxwriter.Workbook(tmp_path / "q.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["id", "text"])
        sheet.merge_range("A2:A3", "q1")
        sheet.write_column(1, 1, ["a", "b"])
    assert read(None, name="q.xlsx") == [("q1", "a"), ("q1", "b")]


def test_two_sheets_that_could_be_the_table_are_refused(tmp_path):
    path = write_workbook(tmp_path / "q.xlsx", old=[["id", "text"]], new=[["id", "text"]])
    with pytest.raises(InputError, match='"old" and "new" both'):
        read_table(path, QUESTIONS)


def test_a_stray_cell_in_the_far_corner_is_refused_before_the_sheet_is_read(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "q.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["id", "text"])
        sheet.write(29_999, 999, "x")
    with pytest.raises(InputError, match="30,000 rows and 1,000 columns"):
        read_table(tmp_path / "q.xlsx", QUESTIONS)


@pytest.mark.parametrize(("content", "message"), [(b"id,text", "damaged"), (b"\xd0\xcf\x11\xe0" * 9, "password")])
def test_an_unreadable_workbook_is_refused_by_name(read, content, message):
    with pytest.raises(InputError, match=rf"q\.xlsx: it is {message}"):
        read(content, name="q.xlsx")


def test_files_past_a_limit_are_refused_unread(tmp_path, monkeypatch):
    with (tmp_path / "big.json").open("wb") as file:
        file.truncate(files.MAX_FILE_BYTES + 1)
    with pytest.raises(InputError, match=r"big\.json: it has 512 MB, and the limit"):
        files.read_json(tmp_path / "big.json")
    monkeypatch.setattr(files, "MAX_UNPACKED_BYTES", files.MEGABYTE)
    with zipfile.ZipFile(tmp_path / "q.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", bytes(3 * files.MEGABYTE))
    with pytest.raises(InputError, match=r"q\.xlsx: it unpacks to 3 MB"):
        read_table(tmp_path / "q.xlsx", QUESTIONS)


def test_metadata_keys_are_columns_and_the_rest_is_extra(tmp_path):
    path = tmp_path / "q.jsonl"
    path.write_text(json.dumps({"_id": "1", "text": "a", "owner": "me", "metadata": {"kind": "lay", "text": "b"}}))
    (row,) = read_table(path, [*QUESTIONS, ColumnSpec("kind", required=False), ColumnSpec("note", required=False)])
    assert (row["text"], row["kind"], row["note"], row.has("note")) == ("a", "lay", "", False)
    assert row.extra == {"owner": "me", "metadata.text": "b"}


def test_public_collections_have_their_published_counts(data):
    assert len(read_table(data / "obliqa/queries.jsonl", QUESTIONS)) == 2788
    assert len({row["question_id"] for row in read_table(data / "scifact/qrels/test.tsv", JUDGMENTS)}) == 300
    assert sum(row.integer("grade") > 0 for row in read_table(data / "trec-eval/qrels.test", JUDGMENTS)) == 561


@pytest.mark.parametrize("form", ["{}", "[{}]"])
def test_json_that_is_nested_past_all_use_is_refused(read, form):
    content = form.format('{"id": "q1", "text": "Why?", "more": ' + "[" * 1010 + "]" * 1010 + "}")
    with pytest.raises(InputError, match=r"^table\.json: .* nested"):
        read(content, name="table.json")


def test_a_comment_above_json_lines_is_named_as_the_cause(read):
    with pytest.raises(InputError, match='opens with "// exported", which is not JSON'):
        read('// exported\n{"id": "q1", "text": "Why?"}', name="table.jsonl")


@pytest.mark.parametrize(("encoding", "separator"), [("cp1252", ","), ("utf-16", "\t")])
def test_a_table_is_read_as_excel_saves_it_on_windows(read, capsys, encoding, separator):
    question = "Is the £20 “top-up” paid if I’m in hospital?"
    content = f"question_id{separator}text\r\nq01{separator}{question}\r\n".encode(encoding)
    assert read(content, name="saved.txt") == [("q01", question)]
    assert ('is read as Windows-1252, as in "q01,Is the £20' in capsys.readouterr().err) == (encoding == "cp1252")


def test_the_encoding_is_told_from_the_whole_file(read, monkeypatch):
    monkeypatch.setattr(files, "MEGABYTE", 64)
    content = "id,text\n" + "".join(f"{number},Is it paid?\n" for number in range(50)) + "50,Is the £20 paid?\n"
    assert read(content.encode("cp1252"))[-1] == ("50", "Is the £20 paid?")


def test_a_gzipped_table_is_read_unless_it_is_damaged_or_past_the_limit(read, tmp_path):
    packed = gzip.compress(CLEAN.encode())
    assert read(packed, name="table.csv.gz") == EXPECTED
    for content in (packed[:-9], CLEAN.encode()):
        with pytest.raises(InputError, match=r"table\.csv\.gz: it is damaged"):
            read(content, name="table.csv.gz")
    (tmp_path / "large.gz").write_bytes(gzip.compress(b" " * 3 * files.MEGABYTE))
    with (
        pytest.raises(InputError, match="more than the limit of 1 MB"),
        files.open_text(tmp_path / "large.gz", 1 << 20),
    ):
        pass


@pytest.mark.parametrize("indent", [None, 0, 2])
def test_judgments_and_questions_may_be_one_json_object(read, indent):
    grades = json.dumps({"007": {"1.10": 2, "b": 0}, "metadata": {"b": 1}, "q3": {}}, indent=indent)
    assert read(grades, JUDGMENTS, "qrels.json") == [("007", "1.10", "2"), ("007", "b", "0"), ("metadata", "b", "1")]
    assert read(json.dumps({"q1": "Why?", "2": ""}, indent=indent), name="q.json") == [("q1", "Why?"), ("2", "")]


def test_a_json_object_loses_no_repeated_key_and_is_not_mistaken_for_a_row(read):
    assert read('{"q": {"a": 1}, "q": {"a": 0}}', JUDGMENTS, "qrels.json") == [("q", "a", "1"), ("q", "a", "0")]
    assert read('```json\n{"q": {"a": 1}}\n```\n', JUDGMENTS, "qrels.json") == [("q", "a", "1")]
    assert read('{"id": "1", "text": "Why?"}', name="q.json") == [("1", "Why?")]
    with pytest.raises(InputError, match='no column "text"'):
        read('{"id": "1", "wording": "Why?"}', name="q.json")
    with pytest.raises(InputError, match="line 2: it is not valid JSON"):
        read('{\n"q": {"a" 1}\n}', JUDGMENTS, "qrels.json")


@pytest.mark.parametrize(
    ("name", "content", "row"),
    [
        ("qrels.txt", "q1 0 d1 1.5\nq1 0 d2 0.2\n", 1),
        ("qrels.txt", "q1 0 d1 1.000\nq1 0 d2 1.5\n", 2),
        ("qrels.json", '{"q1": {"d1": 1.0, "d2": 1.5}}', 2),
    ],
)
def test_a_fractional_grade_is_refused_by_its_value(tmp_path, name, content, row):
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=f'row {row}: grade "1.5" is not a whole number. Round it'):
        [row.integer("grade") for row in read_table(tmp_path / name, JUDGMENTS)]
