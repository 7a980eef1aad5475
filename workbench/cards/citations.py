"""Telling a footnote's citation from the text that it supports.

"1 JSA Regs, reg 3" says where a rule comes from. It does not make Jobseeker's Allowance the rule's subject.
"""

import re

_NUMBERED_LINE = re.compile(r"\n[ \t]*\d{1,2} +\S[^\n]*")
_AUTHORITY = re.compile(r"\b(?:Act|Order|Regulations|[Rr]egs?|Sch|[Pp]aras?|[Aa]rts?|v)\b| s \d|\bR\([A-Z]+\) ")
#: A numbered line with one of these is a sentence, even if it names an Act.
_PROSE = re.compile(r" (?:an?|is|are|was|be|has|have|may|must|shall|means|applies|whom?|where|if|under)(?: |$)")


def without_citations(text: str) -> str:
    """The text less each line, after its first, that is a footnote number followed only by authorities."""
    return _NUMBERED_LINE.sub(lambda line: "" if _is_citation(line[0]) else line[0], text)


def _is_citation(line: str) -> bool:
    return bool(_AUTHORITY.search(line)) and not _PROSE.search(line)
