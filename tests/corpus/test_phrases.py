import random

from workbench.corpus.phrases import find_phrases


def found(phrases, texts, counts=lambda phrase, text: True):
    pairs = find_phrases([phrase.encode() for phrase in phrases], [text.encode() for text in texts], counts)
    return {(phrases[phrase], text) for phrase, text in pairs}


def test_a_phrase_is_found_by_whole_words_within_one_text():
    texts = ["A Young\n  person1.", "young", "person", "", "youngperson", "a young personage"]
    assert found(["young person"], texts) == {("young person", 0)}
    assert found(["young person"], []) == found(["young person"], ["é"]) == set()


def test_a_longer_phrase_hides_those_within_it_unless_it_does_not_count():
    phrases, texts = ["asset", "client asset"], ["client asset, client asset", "a client asset or an asset"]
    assert found(phrases, texts) == {("client asset", 0), ("client asset", 1), ("asset", 1)}
    assert found(phrases, texts, lambda phrase, text: phrase == 0) == {("asset", 0), ("asset", 1)}


def test_it_agrees_with_a_plain_search_on_words_that_nearly_match():
    rng = random.Random(0)
    words = ["a", "an", "disqualif", "disquali", "disqualified", "disqualifies", "disqualification"]
    for length in (1, 2, 3):
        phrases = sorted({" ".join(rng.choices(words, k=length)) for _ in range(5 * length)})
        texts = [" ".join(rng.choices(words, k=rng.randrange(12))) for _ in range(60)]
        expected = {(p, index) for p in phrases for index, text in enumerate(texts) if f" {p} " in f" {text} "}
        assert found(phrases, texts) == expected != set()
