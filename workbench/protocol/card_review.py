"""Opening the review of a frozen protocol's semantic cards."""

from pathlib import Path

from workbench.cards.review import SAMPLE_SIZE, CardReview, ErrorRates
from workbench.progress import say
from workbench.protocol.lookup import ProtocolLike, find_frozen
from workbench.store.protocols import FrozenProtocol
from workbench.store.study import StudyLike


def open_card_review(
    protocol: ProtocolLike = None, *, size: int = SAMPLE_SIZE, seed: int = 0, study: StudyLike = None
) -> CardReview:
    r"""Opens a sample of a protocol's semantic cards for review, with the verdicts given so far.

    Args:
        protocol: A frozen protocol's file, name or digest. `None` is the study's only one.
        size: How many cards to draw.
        seed: Chooses the sample. The same size and seed give the same cards.
        study: The study's folder. By default the one that holds the current folder.

    >>> with open("protocols/sample.toml", "a") as file:
    ...     print("[[arms]]", 'name = "semantic"', 'kind = "semantic-cards"', sep="\n", file=file)
    >>> _ = workbench.freeze(reason="Add an arm with semantic cards")
    >>> len(workbench.open_card_review("sample", size=2).sample)
    2
    """
    home, digest = find_frozen(protocol, study)
    return CardReview(home.store, home.store.record(FrozenProtocol, digest), size, seed)


def card_error_rates(
    protocol: ProtocolLike = None,
    *,
    size: int = SAMPLE_SIZE,
    seed: int = 0,
    output: Path | None = None,
    study: StudyLike = None,
) -> ErrorRates:
    """With `output`, also writes the reviewed set as a new table for `[cards]`."""
    review = open_card_review(protocol, size=size, seed=seed, study=study)
    if output is not None:
        say(f"Wrote {review.write(output)}. Name it as the path of [cards], and freeze that with a reason.")
    return review.error_rates()
