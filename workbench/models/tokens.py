"""Whether a server read all of a prompt. Ollama cuts one to its context, and only its count of tokens shows that."""

import re

#: Bytes of English for each token of the usual tokenizers.
BYTES_PER_TOKEN = 4
#: Tokens. No server has less by default, so a shorter prompt is not cut, whatever the server counts.
SMALLEST_CONTEXT = 1024
#: Tokens. A lower count for a long prompt is not truncation: it is a placeholder, or omits cached tokens.
_TOO_FEW_FOR_A_CUT = 128
#: Allows for a tokenizer that has a few tokens of several words.
_MARGIN = 0.95
#: A piece that takes at least one token: a word with at most one punctuation mark before it, up to three digits, or
#: a run of punctuation. Non-ASCII bytes count as letters, and a script without spaces as one piece per 20 bytes.
_PIECE = re.compile(rb"[!-/:-@\[-`{-~]?[A-Za-z\x80-\xff]{1,20}|[0-9]{1,3}|[!-/:-@\[-`{-~]+")


def fewest_tokens(text: bytes) -> int:
    """A lower bound that needs no tokenizer.

    >>> fewest_tokens(b"Savings above 16000 end the award.")
    7
    """
    return int(_MARGIN * len(_PIECE.findall(text)))


def whole_count(sent: bytes, counted: int | None) -> int | None:
    """The server's count of a prompt's tokens, or `None` where that cannot be a count of what the model read."""
    return None if not counted or (counted < _TOO_FEW_FOR_A_CUT and fewest_tokens(sent) > SMALLEST_CONTEXT) else counted


def was_cut(sent: bytes, counted: int | None) -> bool:
    """Whether the server counted too few tokens for what was sent. False where it gave no count."""
    if (counted := whole_count(sent, counted)) is None or (fewest := fewest_tokens(sent)) <= SMALLEST_CONTEXT:
        return False
    # A slight cut leaves more than the bound, but leaves exactly a context's size, which is a power of two.
    fills_context = counted.bit_count() == 1 and len(sent) > BYTES_PER_TOKEN * counted
    return counted < fewest or fills_context
