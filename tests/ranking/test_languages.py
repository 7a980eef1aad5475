"""The analyzers for languages other than English."""

import pkgutil
import random
import unicodedata
from typing import get_args

import pytest
import snowballstemmer
import Stemmer

from workbench import stemming
from workbench.ranking.analyzers import AnalyzerName, make_analyzer
from workbench.ranking.scripts import script_notices
from workbench.ranking.stopwords import read_stopwords, stop_lists
from workbench.recomputation.independent.words import Tokeniser

LANGUAGES = [name for name in get_args(AnalyzerName) if name not in ("plain", "english")]


def analyzer(name):
    return make_analyzer(name, read_stopwords(None, name))


def test_every_snowball_language_has_an_analyzer():
    modules = {module.name.removesuffix("_stemmer") for module in pkgutil.iter_modules(snowballstemmer.__path__)}
    assert modules ^ {*LANGUAGES, "english"} == {"among", "basestemmer", "porter", "dutch_porter", "cjk"}


@pytest.mark.parametrize(
    ("name", "one", "other"),
    [
        ("german", "die Ruhepausen", "Ruhepause"),
        ("german", "Beschäftigung", "BESCHAEFTIGUNGEN"),
        ("german", "Arbeits\u00adzeit", "Arbeitszeit"),
        ("french", "l’employeur", "qu'employeurs"),
        ("french", "l'État", "ETAT"),
        ("french", "œuvre", "oeuvres"),
        ("spanish", "la protección", "proteccion"),
        ("italian", "dell'articolo", "articoli"),
        ("catalan", "col·lectiu", "collectiu"),
        ("turkish", "İŞÇİLERİN", "işçi"),
        ("turkish", "IŞIK", "ışık"),
        ("turkish", "Türkiye'nin", "Türkiye"),
        ("greek", "ΝΟΜΟΣ", "του νόμου"),
        ("russian", "учёта", "учет"),
        ("romanian", "şcoală", "școală"),
        ("irish", "an tUachtarán", "uachtarán"),
        ("arabic", "وَالأُجُور", "اجور"),
        ("arabic", "١٥", "15"),
        ("persian", "كتاب\u200cها", "کتاب"),
        ("hindi", "लड़कियों", "लडकी"),
        ("cjk", "劳动\n合同", "劳动合同"),
        ("cjk", "ＧＤＰＲ rules ｶﾞｽ", "gdpr rule ガス"),
    ],
)
def test_forms_of_one_word_give_one_term(name, one, other):
    terms = analyzer(name).unit_terms
    assert terms(one) == terms(unicodedata.normalize("NFD", one)) == terms(other) != []


@pytest.mark.parametrize(
    ("name", "one", "other"),
    [
        ("hindi", "काम", "कम"),
        ("tamil", "பால்", "பல்"),
        ("turkish", "sınır", "sinir"),
        ("spanish", "año", "ano"),
        ("swedish", "får", "far"),
        ("cjk", "ガス", "カス"),
    ],
)
def test_marks_that_tell_words_apart_are_kept(name, one, other):
    assert analyzer(name).unit_terms(one) != analyzer(name).unit_terms(other)


@pytest.mark.parametrize(
    ("name", "words"),
    {
        "german": "nicht kein ohne außer nur muss vor nach bis über unter",
        "french": "ne pas non sans sauf seulement doit avant après jusqu",
        "spanish": "no ni sin salvo excepto solo debe antes después hasta",
        "portuguese": "não nem sem salvo deve até",
        "italian": "non senza salvo solo deve",
        "dutch": "niet geen zonder tenzij moet",
        "czech": "ne ani bez pouze musí",
        "russian": "не нет без кроме только должен до",
        "greek": "δεν μη χωρίς εκτός μόνο ποτέ",
        "arabic": "لا لم لن ليس غير إلا دون يجب",
        "hindi": "न नहीं बिना केवल",
        "turkish": "değil yok hariç sadece",
        "cjk": "不 无 未 非 除 须 ない 안 못",
    }.items(),
)
def test_words_that_carry_a_rule_are_searched(name, words):
    assert [word for word in words.split() if not analyzer(name).question_terms(word)] == []


def test_cjk_has_characters_pairs_words_and_figures():
    cjk = analyzer("cjk")
    assert cjk.unit_terms("每日8小时的GDPR rules") == [
        "每",
        "每日",
        "日",
        "8",
        "小",
        "小时",
        "时",
        "时的",
        "gdpr",
        "rule",
    ]
    assert cjk.question_terms("税") == [("税", "税")]
    assert cjk.question_terms("是什么？") == []


def test_cjk_words_are_unknown_only_where_no_known_pair_touches_them():
    cjk = analyzer("cjk")
    known = set(cjk.unit_terms("工资应当按月支付。税"))
    assert cjk.known_words("工资支付的比特币是什么", known) == {"工资支付": True, "比特币": False}
    assert cjk.known_words("税", known) == {"税": True}


@pytest.mark.parametrize(
    ("name", "question", "text", "marked"),
    [
        ("hindi", "मज़दूरी", "उसकी मजदूरी दें", ["मजदूरी"]),
        ("french", "employeurs", "à l’employeur.", ["employeur"]),
        ("turkish", "ışık", "IŞIK ve isik", ["IŞIK"]),
        ("cjk", "工资 GDPR", "工人的工资按GDPR支付", ["工资", "GDPR"]),
        ("cjk", "税", "缴纳税款", ["税"]),
    ],
)
def test_matches_are_marked_as_they_are_written(name, question, text, marked):
    assert [text[start:end] for start, end in analyzer(name).matches(question, text)] == marked


@pytest.mark.parametrize("name", LANGUAGES)
def test_the_second_implementation_finds_the_same_terms(name):
    stopwords, rng = read_stopwords(None, name), random.Random(name)
    odd = [*"IİıiÎlL·tnAÉœŞ4٣.'-_ \n\u00ad\u200c\u0301\u0307Σςάёйوَأيكװאַँज़ाாがｶﾞ𠀀한²", "ال", " \r\n", "1.2"]
    first, second = make_analyzer(name, stopwords), Tokeniser(name, stopwords)
    for _ in range(150):
        text = "".join(rng.choice(rng.choice([odd, odd, stopwords])) for _ in range(12))
        assert first.unit_terms(text) == second.unit(text), ascii(text)
        known = set(first.unit_terms(text[::2] + text[:9]))
        assert first.known_words(text, known) == second.known(text, known), ascii(text)
        assert first.shown_terms(text) == second.shown(text), ascii(text)


def test_only_the_lists_in_use_are_frozen_and_a_file_replaces_them(tmp_path):
    assert stop_lists(None, ["english", "plain"]) == read_stopwords(None)
    assert list(stop_lists(None, ["german"])) == ["english", "german", "plain"]
    (tmp_path / "stop.txt").write_text("Gesetz", "utf-8")
    assert stop_lists(tmp_path / "stop.txt", ["german"])["german"] == ["Gesetz"]


@pytest.mark.parametrize(
    ("text", "name", "advice"),
    [
        ("船舶停泊应当取得许可证", "english", 'analyzer = "cjk"'),
        ("मजदूरी का भुगतान", "plain", '"hindi" or "nepali"'),
        ("ค่าจ้างขั้นต่ำ", "cjk", "No analyzer can"),
        ("Трудовой договор", "english", '"russian"'),
        ("Трудовой договор", "plain", None),
        ("船舶停泊", "cjk", None),
        ("A long English rule, which names the port of 上海 only once and in passing.", "english", None),
    ],
)
def test_a_script_that_an_analyzer_cannot_search_is_named(text, name, advice):
    notices = list(script_notices(text.encode(), [("bm25", name)]))
    assert [advice in notice for notice in notices] == ([True] if advice else [])


@pytest.mark.parametrize("name", ["english", *LANGUAGES])
def test_stems_do_not_depend_on_the_installed_pystemmer(name, monkeypatch):
    text = " ".join([*read_stopwords(None, name), "added international universities organization"])
    expected = make_analyzer(name, []).unit_terms(text)
    monkeypatch.setattr(stemming, "version", lambda _: "2.2.0.3")
    monkeypatch.delattr(Stemmer, "Stemmer")
    assert make_analyzer(name, []).unit_terms(text) == expected
