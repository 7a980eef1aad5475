"""Telling a sentence from a title, since a rule that is taken for a heading can be returned by no search."""

import re

#: Words. With a full stop, so many make a sentence. Numbered titles often have a full stop, and so need more.
SENTENCE_WORDS, NUMBERED_SENTENCE_WORDS = 5, 10

#: "§ 4", "Article 5" or "Step 2": what follows is a title, however long.
_NAMED = re.compile(r"§|[^\W\d_]+\.? (?:\d+\w?(?:\.\d+)*(?: [a-z]{3,9})?[.:]|\d+\w? [-–—A-Z]|[IVX]+[.:])")
_NUMBER = re.compile(r"(?:[A-Z]?\d[\w.-]*|[A-Z]\.)\s+")
_ITEM = re.compile(r"\(?\w{1,4}\)\s+")
_OBLIGATION = re.compile(r"\b(?:shall|must|may not|muss|müssen|darf|dürfen|doit|doivent|deberán?)\b", re.IGNORECASE)
_VERB = re.compile(
    r"\b(?:is|are|will|may|can|cannot|should|has|have|ist|sind|wird|werden|kann|est|sont|peut|es|son|podrán?)\b"
)
_QUESTION = re.compile(r"(?:wh(?:at|o|en|ere|y|ich)|how|if|things|information)\b", re.IGNORECASE)


def is_sentence(text: str) -> bool:
    """True of "Dogs must be on a lead.", and false of "13. Definitions." and "What you must do"."""
    text = " ".join(text.split())
    if text.endswith(("。", "；")):
        return True
    if _NAMED.match(text) or text.endswith(("?", "etc.")):
        return False
    number = _NUMBER.match(text)
    opening = number or _ITEM.match(text)
    text = text[opening.end() if opening else 0 :].rstrip("\"'”’)")
    words = text.split()
    if len(words) < 3:
        return False
    if text.endswith((";", ",", "; and", "; or")):
        return True
    title_case = not text.isupper() and all(word[0].isupper() for word in words if len(word) > 4 and word.isalpha())
    obliges = _OBLIGATION.search(text) is not None
    if not text.endswith((".", "!", ":", "—")):
        states = obliges or (len(words) > 2 * NUMBERED_SENTENCE_WORDS and _VERB.search(text) is not None)
        return states and len(words) > SENTENCE_WORDS and not title_case and not _QUESTION.match(text)
    long = text[-1] == "." and len(words) >= (NUMBERED_SENTENCE_WORDS if number else SENTENCE_WORDS)
    return obliges or _VERB.search(text) is not None or (long and not title_case)
