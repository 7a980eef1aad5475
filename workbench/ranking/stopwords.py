"""The words that a question is searched without."""

from pathlib import Path

from workbench.tables.files import read_text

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


def read_stopwords(path: Path | None) -> list[str]:
    """The distinct words of a file, or the default list, sorted. In a file, `#` starts a comment."""
    if path is None:
        return sorted((FUNCTION_WORDS + ASKING_WORDS).split())
    return sorted({word for line in read_text(path).splitlines() for word in line.partition("#")[0].split()})
