"""Which of a model's questions are of use, and how much of its answer's wording a question has."""

import re
from difflib import SequenceMatcher
from functools import cache
from typing import get_args

from workbench.errors import InputError, did_you_mean
from workbench.questions.prompt import INSTRUCTIONS, LONGEST_QUESTION
from workbench.ranking.analyzers import AnalyzerName, make_analyzer
from workbench.ranking.stopwords import read_stopwords

#: A question copies a passage if the two share this many words in a row; or fewer, from `_SHORT_COPY`, that make up
#: `_MOST_OF_IT`. An official name alone is shorter.
COPIED_WORDS = 8
_SHORT_COPY, _MOST_OF_IT = 4, 0.75
#: A question repeats another if the two have this share of their terms in common (Jaccard).
REPEATED_TERMS = 0.8
#: English words for a text that the asker could not have in view.
_TEXTS = "passage|paragraph|section|subsection|clause|article|chapter|sentence|text|excerpt|document|table|memo"
_POINTER = re.compile(
    rf"\b(?:(?:this|these|the (?:above|following|given|previous)) (?:{_TEXTS}|rule|regulation|provision|example)s?"
    r"|the (?:passage|paragraph|text|excerpt)(?! messag)|(?:sentence|paragraph|chapter) [a-z]?\d+"
    rf"|the (?:{_TEXTS}) (?:say|state|mention|describe)s?|according to the (?:{_TEXTS})"
    r"|(?:mentioned|described|listed|stated) (?:above|below|here))\b",
    re.IGNORECASE,
)
_QUESTION_MARK = re.compile("[?？؟\u037e]|;$")


class Wording:
    """Texts as a lexical arm sees them, in one language."""

    def __init__(self, language: str) -> None:
        known = get_args(AnalyzerName)
        if language not in known:
            advice = did_you_mean(language, known) or f" The languages are: {', '.join(known)}."
            raise InputError(f'There is no analyzer for the language "{language}".{advice}')
        self._analyzer = make_analyzer(known[known.index(language)], read_stopwords(None, language))

    def terms(self, question: str) -> set[str]:
        return {term for term, _ in self._analyzer.question_terms(question)}

    def shared(self, question: str, answer: str) -> float:
        """The share of the question's terms that the answer has too.

        >>> Wording("english").shared("Do payments stop in prison?", "Payment stops in custody.") == 2 / 3
        True
        """
        terms = self.terms(question)
        return len(terms.intersection(self._analyzer.unit_terms(answer))) / len(terms) if terms else 0.0

    def copied(self, question: str, passage: str) -> str:
        """The words that the question copies from the passage, if they are too many."""
        own, theirs = self._analyzer.words(question), self._analyzer.words(passage)
        start, _, size = SequenceMatcher(None, own, theirs, autojunk=False).find_longest_match()
        too_many = size >= min(COPIED_WORDS, max(_SHORT_COPY, _MOST_OF_IT * len(own)))
        return " ".join(own[start : start + size]) if too_many else ""


#: An analyzer reads its stop words from a file, so one serves all the questions of a language.
wording_of = cache(Wording)


class Screen:
    """Checks questions in turn, each against those that were kept before it."""

    def __init__(self, wording: Wording) -> None:
        self._wording = wording
        self._kept: dict[str, set[str]] = {}

    def keep(self, question_id: str, question: str) -> None:
        self._kept[question_id] = self._wording.terms(question)

    def fault(self, question: str, passage: str) -> tuple[str, str] | None:
        """The reason for rejecting a question, and what exactly gave it."""
        terms = self._wording.terms(question)
        if len(question) > LONGEST_QUESTION:
            return "too long", f"more than {LONGEST_QUESTION} characters"
        if not (terms and question.isprintable() and _QUESTION_MARK.search(question)):
            return "not a question", "it needs a question mark and a word to search for"
        if pointer := _POINTER.search(question):
            return "points at the passage", pointer[0]
        if copied := self._wording.copied(question, passage):
            return "copies the passage", copied
        if f'"{question}"' in INSTRUCTIONS:
            return "repeats another", "the prompt's example"
        for question_id, other in self._kept.items():
            if len(terms & other) >= REPEATED_TERMS * len(terms | other):
                return "repeats another", question_id
        return None
