"""From text to terms."""

import re
import unicodedata
from collections.abc import Container, Iterable, Iterator, Sequence, Set
from itertools import groupby

from workbench.ranking import languages
from workbench.ranking.languages import AnalyzerName as AnalyzerName
from workbench.stemming import stemmer

#: The version of the analyzers. A released version keeps its behaviour. Version 2 stems alike on every machine,
#: finds a word that is broken at a line's end, and keeps a raised number apart from its neighbour.
STAGES = {"analyzer": 2}

_NUMBER = r"[0-9]+(?:\.[0-9]+)+"
_WORD = re.compile(r"[^\W_]{2,}")
_NUMBER_OR_WORD = re.compile(rf"{_NUMBER}|[^\W_]{{2,}}")
_AS_WRITTEN = re.compile(rf"{_NUMBER}|[^\W_](?:[^\W_]|[\u0300-\u036f])*")
_OTHER_DIGIT = re.compile(r"[^\D0-9]")
_CJK = languages.HAN_AND_KANA + languages.HANGUL
_CJK_RUN = re.compile(f"[{_CJK}]+")
_BROKEN = re.compile(r"(?<![^\W\d_])([^\W\d_]{2,30})-\r?\n[ \t]*([^\W\d_]{2,30})(?![^\W\d_])")
#: The edge of a raised number that NFKD would join to its neighbour: 10³, or ²Boote for a second sentence. Not m².
_RAISED_EDGE = re.compile(r"(?<=[0-9])(?=[⁰¹²³⁴-⁹])|(?<=[⁰¹²³⁴-⁹])(?=[^\W⁰¹²³⁴-⁹])")

#: A term, and the word that gave it, in lower case.
Term = tuple[str, str]


def fold(text: str) -> str:
    """NFKD, without marks."""
    if text.isascii():
        return text
    return "".join([char for char in unicodedata.normalize("NFKD", text) if unicodedata.category(char)[0] != "M"])


def mend(text: str) -> str:
    """Keeps a word hyphenated at a line's end both as two parts and joined, and sets superscript numbers apart."""
    text = _BROKEN.sub(r"\1 \2 \1\2", text) if "-\n" in text or "-\r" in text else text
    return text if text.isascii() else _RAISED_EDGE.sub(" ", text)


class Analyzer:
    """`plain` keeps a unit's words as they are; `english` drops stop words, stems, and keeps 4.2.1 whole.

    `make_analyzer` gives these and the others.
    """

    #: Finds the words of a text that has not been normalised.
    _as_written = _AS_WRITTEN

    def __init__(self, name: AnalyzerName, stopwords: Iterable[str], version: int = STAGES["analyzer"]) -> None:
        self.name, self._version = name, version
        self._stem = str if name == "plain" else stemmer("english" if name == "cjk" else name, version)
        self._stopwords = frozenset(self.words(" ".join(stopwords)))
        self._questions: dict[str, list[Term]] = {}

    def words(self, text: str) -> list[str]:
        return self._words(mend(text) if self._version > 1 else text)

    def _words(self, text: str) -> list[str]:
        return [word.lower() for word in (_WORD if self.name == "plain" else _NUMBER_OR_WORD).findall(fold(text))]

    def unit_terms(self, text: str) -> list[str]:
        return self.words(text) if self.name == "plain" else [term for term, _ in self._terms(text)]

    def question_terms(self, text: str) -> Sequence[Term]:
        """Each word that is not a stop word, in order and with repeats, as its term and the word itself."""
        # Every arm ranks a question and then says what matched, so it is asked for many times.
        if text not in self._questions:
            self._questions[text] = self._terms(text)
        return self._questions[text]

    def shown_terms(self, question: str) -> Sequence[Term]:
        """Those of a question's terms that a reader is shown as its words."""
        return self.question_terms(question)

    def known_words(self, question: str, known: Container[str]) -> dict[str, bool]:
        """Each distinct word of a question, in order, and whether its term is one of `known`."""
        return {word: term in known for term, word in self.question_terms(question)}

    def matches(self, question: str, text: str) -> list[tuple[int, int]]:
        """The character ranges of a text that have a term of the question."""
        return self._matching_words({term for term, _ in self.question_terms(question)}, text)

    def _matching_words(self, terms: Set[str], text: str) -> list[tuple[int, int]]:
        written = set(self._as_written.findall(text))
        matching = {word for word in written if not terms.isdisjoint(self.unit_terms(word))}
        ranges = [word.span() for word in self._as_written.finditer(text) if word[0] in matching]
        for broken in _BROKEN.finditer(text) if self._version > 1 else ():
            if not terms.isdisjoint(self.unit_terms(broken[1] + broken[2])):
                ranges += [broken.span(1), broken.span(2)]
        return sorted(set(ranges))

    def _terms(self, text: str) -> list[Term]:
        return [(self._stem(word), word) for word in self.words(text) if word not in self._stopwords]


class _Language(Analyzer):
    """Keeps the marks that belong to the language's words, drops stop words, and stems."""

    def __init__(self, name: AnalyzerName, stopwords: Iterable[str], version: int = STAGES["analyzer"]) -> None:
        letter = rf"[^\W_{_CJK}]" if name == "cjk" else r"[^\W_]"
        word = rf"{_NUMBER}|{letter}(?:{letter}|[{languages.inside_words()}])*"
        self._as_written = re.compile(word)
        self._word = re.compile(f"{_CJK_RUN.pattern}|{word}") if name == "cjk" else self._as_written
        super().__init__(name, stopwords, version)

    def _words(self, text: str) -> list[str]:
        text = _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), languages.respell(text, self.name))
        words = (word.lower().rstrip(languages.NON_JOINER) for word in self._word.findall(text))
        # A letter by itself numbers an item, or is an elided word: l'employeur.
        return [word for word in words if len(word) > 1 or not "a" <= word <= "z"]

    def _terms(self, text: str) -> list[Term]:
        terms = super()._terms(text)
        if self.name in languages.ACCENTS_OPTIONAL:
            return [(languages.without_accents(stem), word) for stem, word in terms]
        # Some stemmers leave nothing of a word that looks like an ending.
        return [(stem or word, word) for stem, word in terms]


class _Characters(_Language):
    """Chinese, Japanese and Korean, by each character and each pair of neighbours. Other words are read as English."""

    def shown_terms(self, question: str) -> Sequence[Term]:
        terms = self.question_terms(question)
        in_pairs = {char for term, _ in terms if len(term) == 2 and _CJK_RUN.match(term) for char in term}
        return [each for each in terms if each[0] not in in_pairs]

    def known_words(self, question: str, known: Container[str]) -> dict[str, bool]:
        """A character is unknown only if it is in no known pair: pairs that span two words are seldom indexed."""
        found: dict[str, bool] = {}
        for word in self.words(question):
            if not _CJK_RUN.match(word):
                found |= {own: term in known for term, own in self._terms_of(word)}
                continue
            pairs = [word[at : at + 2] in known for at in range(len(word) - 1)]
            states = [
                True if any(pairs[max(at - 1, 0) : at + 1]) else None if char in self._stopwords else False
                for at, char in enumerate(word)
            ]
            for state, places in groupby(range(len(word)), states.__getitem__):
                stretch = "".join(word[at] for at in places)
                if state is not None and stretch not in self._stopwords:
                    found[stretch] = state or stretch in known
        return found

    def matches(self, question: str, text: str) -> list[tuple[int, int]]:
        """Single characters are marked only where the question has them alone, or nothing else matches."""
        for terms in (self.shown_terms(question), self.question_terms(question)):
            wanted = {term for term, _ in terms}
            ranges = [
                (at, at + len(piece))
                for run in _CJK_RUN.finditer(text)
                for at, piece in _pieces(run[0], run.start())
                if unicodedata.normalize("NFKC", piece) in wanted
            ]
            if ranges := ranges + self._matching_words(wanted, text):
                break
        return ranges

    def _terms(self, text: str) -> list[Term]:
        return [term for word in self.words(text) for term in self._terms_of(word)]

    def _terms_of(self, word: str) -> list[Term]:
        stopwords = self._stopwords
        if not _CJK_RUN.match(word):
            return [] if word in stopwords else [(self._stem(word), word)]
        pieces = (piece for _, piece in _pieces(word) if piece not in stopwords)
        return [(piece, piece) for piece in pieces if not stopwords.issuperset(piece)]


def make_analyzer(name: AnalyzerName, stopwords: Iterable[str], version: int = STAGES["analyzer"]) -> Analyzer:
    kind = Analyzer if name in languages.WITHOUT_MARKS else _Characters if name == "cjk" else _Language
    return kind(name, stopwords, version)


def _pieces(run: str, start: int = 0) -> Iterator[tuple[int, str]]:
    """Each character of a run, followed by its pair with the next, and where they begin."""
    for at, char in enumerate(run):
        yield start + at, char
        if at + 1 < len(run):
            yield start + at, run[at : at + 2]


def analyzer_in_words(name: AnalyzerName) -> list[str]:
    """A phrase of an arm's description; none for words as they are written."""
    special = {"plain": [], "cjk": ["on pairs of Chinese, Japanese or Korean characters"]}
    return special.get(name, [f"on {name.capitalize()} word stems"])
