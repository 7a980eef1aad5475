"""Names for the pieces of a document that stay the same when other text is added or a heading is corrected."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Sequence

from workbench.corpus.segmentation.blocks import Block
from workbench.corpus.segmentation.outline import Place
from workbench.corpus.segmentation.pieces import Piece

#: Hexadecimal digits of the digest that names a unit without a number. Names stay distinct in a collision.
DIGITS = 10


def name_pieces(blocks: Sequence[Block], pieces: Sequence[Piece], places: Sequence[Place]) -> list[str]:
    """A distinct name for each piece: `77031`, `5(1)`, `appendix-1:3`, `chapter-2:3`, `33~<digest>` or `~<digest>`."""
    scopes = list(_scopes(pieces, places))
    names = [""] * len(pieces)
    taken: Counter[str] = Counter()
    # Where a paragraph shares its number with a heading or a reserved line, the paragraph has the plain name.
    for index in sorted(range(len(pieces)), key=lambda index: pieces[index].role != "rule"):
        piece, scope = pieces[index], scopes[index]
        scope = piece.number.address.scope if piece.number and piece.number.address else scope
        name = piece.number.label.replace(" ", "-") if piece.number else ""
        name = f"{scope}:{name}" if scope and name else name
        if not name or scope is None or taken[name]:
            name += "~" + _digest(blocks[piece.start : piece.stop])
        taken[name] += 1
        names[index] = name if taken[name] == 1 else f"{name}~{taken[name]}"
    return names


def _scopes(pieces: Sequence[Piece], places: Sequence[Place]) -> Iterator[str | None]:
    """What each number counts within, or `None` where the count has restarted and no division says what that is.

    All numbers after a restart are set apart, also those that are unique today: a paragraph that is added before
    the restart must not take the name of one after it.
    """
    first: dict[str, Place] = {}
    restarted: set[str] = set()
    for piece, place in zip(pieces, places, strict=True):
        if piece.number and piece.role == "rule" and not piece.number.address:
            if piece.number.key == (1,) and place.appendix in first:
                restarted.add(place.appendix)
            first.setdefault(place.appendix, place)
        if place.appendix not in restarted or piece.role == "heading":
            yield place.appendix
        else:
            yield place.divisions if place.divisions != first[place.appendix].divisions else None


def _digest(blocks: Sequence[Block]) -> str:
    """Wrapping, indents and page breaks move when other text is added, so white space is left out."""
    words = "".join("".join(block.text.split()) for block in blocks)
    return hashlib.sha256(words.encode()).hexdigest()[:DIGITS]
