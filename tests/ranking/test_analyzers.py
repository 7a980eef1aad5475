import pytest

from workbench.errors import InputError
from workbench.ranking.analyzers import Analyzer
from workbench.ranking.stopwords import read_stopwords

PLAIN, ENGLISH = (Analyzer(name, read_stopwords(None)) for name in ("plain", "english"))


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("Café CAFE\u0301 ﬁnal Ｆｕｌｌ", ["cafe", "cafe", "final", "full"]),
        ("a I 7 of 77 x_y snake_case", ["of", "77", "snake", "case"]),
        ("Пенсия ΟΔΟΣ 年金 İzmir", ["пенсия", "οδος", "年金", "izmir"]),
        ("rule 14.2.10 claimant’s", ["rule", "14", "10", "claimant"]),
        ('+must -not title:"a b"~2 OR (x*)', ["must", "not", "title", "or"]),
    ],
)
def test_plain_keeps_runs_of_two_letters_or_digits_without_marks_or_case(text, terms):
    assert PLAIN.unit_terms(text) == terms


def test_plain_drops_stop_words_from_questions_only():
    assert PLAIN.unit_terms("the award") == ["the", "award"]
    assert PLAIN.question_terms("The award") == [("award", "award")]


def test_english_stems_drops_stop_words_and_keeps_paragraph_numbers_whole():
    assert ENGLISH.unit_terms("The payments under 4.2.1. are running") == ["payment", "under", "4.2.1", "run"]


def test_the_default_stop_list_keeps_words_that_carry_a_rule():
    words = ["not", "no", "without", "except", "unless", "only", "amount", "interest"]
    assert [word for _, word in ENGLISH.question_terms(" ".join(words))] == words


def test_a_stop_list_is_read_as_people_save_it(tmp_path):
    path = tmp_path / "stop.txt"
    path.write_bytes("\ufeffThe\r\n# a comment\r\n\r\nÜber, of  # more\r\n".encode())
    assert Analyzer("plain", read_stopwords(path)).question_terms("the uber of comment") == [("comment", "comment")]


def test_a_missing_stop_list_is_named(tmp_path):
    with pytest.raises(InputError, match=r"stop\.txt"):
        read_stopwords(tmp_path / "stop.txt")
