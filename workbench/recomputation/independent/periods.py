"""The material of a corpus with editions as it stood on a question's date, as docs/spec/editions.md gives it."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.recomputation.independent.material import Material
from workbench.store.questions import Question


class OnDate(Material):
    """`editions` is the frozen object. A unit that is not in force has no text and no cards, and is a signpost."""

    def __init__(self, whole: Material, editions: Any, day: str) -> None:
        corpus = whole.frozen.corpus.model_copy(update=editions["periods"][day])
        super().__init__(whole.store, whole.frozen.model_copy(update={"corpus": corpus}))
        self.snapshot, self.every_edition, self.editions, self.awaited = whole.snapshot, whole, editions, []
        others = set()
        for name, own in sorted(editions["documents"].items()):
            days = [edition["effective"] for edition in own]
            latest = max((each for each in days if each <= day), default=None)
            others |= {edition["document_id"] for edition in own if edition["effective"] != latest}
            if latest is None:
                self.awaited.append(f"{name}, from {min(days)}")
        self.in_force = np.array([document.document_id not in others for document in self.snapshot.documents])

    @cached_property
    def signposts(self) -> NDArray[np.bool_]:
        return self.every_edition.signposts | ~self.in_force[self.documents]

    @cached_property
    def passages(self) -> NDArray[np.bool_]:
        return self.every_edition.passages & self.in_force[self.documents]

    def _field(self, name: Any) -> Sequence[str]:
        values = zip(self.every_edition.field(name), self.documents, strict=True)
        return [value if self.in_force[document] else "" for value, document in values]


def materials(whole: Material) -> Callable[[Question], Material]:
    """From a question to what it is answered from. Questions with the same editions get the same object."""
    if whole.frozen.corpus.editions is None:
        return lambda _: whole
    editions = whole.store.get_json(whole.frozen.corpus.editions, "editions")
    days = {edition["effective"] for own in editions["documents"].values() for edition in own}
    on_date = cache(lambda day: OnDate(whole, editions, day))

    def material_of(question: Question) -> Material:
        asked = editions["questions"].get(question.question_id) or editions["as_of"] or max(days)
        return on_date(max((day for day in days if day <= asked), default=""))

    return material_of
