"""Which questions and pairs the study's audits put before people."""

from collections.abc import Collection
from typing import NamedTuple, Self

from workbench.judging.labels import Labels, Pair
from workbench.store.audits import Audit, audit_of
from workbench.store.pools import Label
from workbench.store.store import Store


class AuditScope(NamedTuple):
    #: The study's audits when this was read.
    digests: list[str]
    #: The ids of the questions in the pool's own audit, and in that of any related pool.
    own: set[str]
    related: set[str]
    #: The pairs of the pool's audited questions that a model had labelled before the pool.
    earlier: list[Pair]

    @classmethod
    def read(cls, store: Store, pool: str, related: Collection[str]) -> Self:
        digests, (_, audit) = store.digests(Audit), audit_of(store, pool) or (None, None)
        own = set(audit.question_ids if audit else ())
        anywhere = {key for one in store.records(Audit).values() if one.pool in related for key in one.question_ids}
        by_model = [one for one in (audit.earlier if audit else ()) if one.labelled_by == "model"]
        return cls(
            digests, own, anywhere, [(one.question_id, one.unit_id) for one in by_model if one.question_id in own]
        )

    def opinions(self, pair: Pair, labels: Labels) -> dict[str, Label]:
        """The labels that decide a pair's grade. Once a person has graded an audited pair, models' labels do not."""
        by_people = {digest: label for digest, label in labels.items() if label.assessor_kind == "person"}
        graded = pair[0] in self.related and any(label.grade is not None for label in by_people.values())
        return by_people if graded else dict(labels)
