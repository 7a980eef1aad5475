"""Questions that were seen outside a frozen protocol. A protocol's own are known from its manifest."""

from collections.abc import Iterable

from workbench.lineage.identity import normalise
from workbench.store.digests import Digest, digest_value
from workbench.store.protocols import FrozenProtocol
from workbench.store.records import Record
from workbench.store.store import Store


class Sighting(Record):
    """It holds no time, so asking the same question again under the same settings adds no file."""

    folder = "sightings"

    #: `ask`, `explorer`, `pool` or `sweep`.
    how: str
    #: `None` where many settings were tried.
    settings: Digest | None
    #: An object: the sorted list of the questions' normalised texts.
    questions: Digest

    def texts(self, store: Store) -> list[str]:
        texts: list[str] = store.get_json(self.questions, "seen questions")
        return texts


def record_exposure(store: Store, texts: Iterable[str], settings: str | None, how: str) -> None:
    """Call it before showing any result for these questions. `settings` comes from `settings_digest`."""
    questions = store.put_json(sorted(set(map(normalise, texts))), "seen questions")
    store.append(Sighting(how=how, settings=settings, questions=questions))


def settings_digest(frozen: FrozenProtocol) -> str:
    """Of all that could be tuned to a question: arms, cards, vocabulary and stop words.

    An arm's derived objects are left out, since they hold the questions' own vectors.
    """
    arms = [arm.model_dump(mode="json", exclude={"derived"}) for arm in sorted(frozen.arms, key=lambda arm: arm.name)]
    corpus = frozen.corpus
    return digest_value([arms, corpus.structural_cards, corpus.semantic_cards, corpus.vocabulary, corpus.stopwords])
