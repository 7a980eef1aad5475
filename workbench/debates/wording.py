"""Checking what people type into a comment or a turn."""

import unicodedata
from collections.abc import Collection, Sequence
from typing import TypeVar

from workbench.errors import InputError, did_you_mean
from workbench.store.digests import hex_of
from workbench.store.seals import uuid_of

T = TypeVar("T", bound=str)

#: Characters: some ten pages. Longer material belongs in a document that the comment cites.
MAX_TEXT = 20_000
MAX_AUTHOR = 200
#: Characters of an id that may stand for the whole. Tables show this many.
SHORT_ID = 8


def checked_text(text: str, what: str = "text", limit: int = MAX_TEXT) -> str:
    if not text.strip():
        raise InputError(f"The {what} is empty. Give one.")
    if len(text) > limit:
        raise InputError(f"The {what} has {len(text):,} characters, and the limit is {limit:,}. Shorten it.")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError(f"The {what} is not UTF-8 text. Set the terminal to UTF-8.") from None
    return text


def checked_author(author: str) -> str:
    return " ".join(checked_text(author, "author's name", MAX_AUTHOR).split())


def author_key(author: str) -> str:
    """Equal for two spellings of a name that differ only in case, spacing or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", author).casefold().split())


def one_of(word: str, known: Sequence[T], what: str) -> T:
    """The known word, in whatever case it was typed."""
    for option in known:
        if option.lower() == word.strip().lower():
            return option
    advice = did_you_mean(word, known) or f" Choose from: {', '.join(known)}."
    raise InputError(f'"{word}" is not a {what}.{advice}')


def named_digests(name: str, digests: Collection[str]) -> list[str]:
    """The digests that `name` stands for: it is one of them, the UUID of one, or the start of either."""
    start = hex_of(name.strip().lower())
    if len(start) < SHORT_ID:
        return []
    return [digest for digest in digests if hex_of(digest).startswith(start) or uuid_of(digest).startswith(start)]
