"""Keeping a card's field within its bound."""


def clip(text: str, limit: int) -> str:
    """One line of at most `limit` characters. A longer text is cut after a word, and ends in an ellipsis."""
    line = " ".join(text.split())
    if len(line) <= limit:
        return line
    return (line[:limit].rpartition(" ")[0] or line[: limit - 1]) + "…"
