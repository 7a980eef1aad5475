"""The words that a question is searched without."""

import tomllib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from workbench.ranking.languages import WITHOUT_MARKS
from workbench.tables.files import read_text

#: As they are frozen: one list for every analyzer, or one for each by name.
StopLists = Sequence[str] | Mapping[str, Sequence[str]]

#: Words that carry a rule are in neither list: not, no, without, except, unless, only, must, before, after, over,
#: under, more, less, amount, interest.
FUNCTION_WORDS = """
    about also am an and any are as at be because been being both but by can could did do does doing each for from had
    has have having he her here hers herself him himself his how if in into is it its itself just may me might mine my
    myself of on or our ours ourselves please re shall she should so some such than that the their theirs them
    themselves then there these they this those to too us ve very was we were what when where whether which while who
    whom whose why will with would you your yours yourself
"""
#: How people frame a question. Manuals seldom use these, so they would count as rare and telling.
ASKING_WORDS = """
    ask clarification clarify concerning describe elaborate explain get gets getting got happen happens know regarding
    specifically tell want wondering
"""


def stop_lists(path: Path | None, analyzers: Iterable[str]) -> StopLists:
    """What a protocol with these analyzers freezes. A file replaces every list."""
    names = {*WITHOUT_MARKS, *analyzers}
    if len(names) == len(WITHOUT_MARKS):
        return read_stopwords(path)
    return {name: read_stopwords(path, name) for name in sorted(names)}


def read_stopwords(path: Path | None, analyzer: str = "english") -> list[str]:
    """The distinct words of a file, or an analyzer's default list, sorted. In a file, `#` starts a comment."""
    if path is None:
        english = FUNCTION_WORDS + ASKING_WORDS
        if analyzer in WITHOUT_MARKS:
            return sorted(english.split())
        own = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))[analyzer]
        return sorted({*own.split(), *(english.split() if analyzer == "cjk" else ())})
    return sorted({word for line in read_text(path).splitlines() for word in line.partition("#")[0].split()})
