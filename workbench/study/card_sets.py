"""Keeping a reviewed set of cards in a study, without ever replacing another."""

from pathlib import Path
from tempfile import TemporaryDirectory

from workbench.cards.review import CardReview
from workbench.store.digests import digest_bytes, short
from workbench.store.files import write_atomically
from workbench.store.study import Study


def keep_reviewed_cards(study: Study, review: CardReview) -> Path:
    """Writes the set into `data/` under its digest, and returns its path within the study."""
    with TemporaryDirectory() as folder:
        table = review.write(Path(folder) / "cards.csv").read_bytes()
    path = Path("data") / f"cards-reviewed-{short(digest_bytes(table))}.csv"
    write_atomically(study.root / path, table)
    return path
