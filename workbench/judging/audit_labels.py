"""The two sides of an audit: the model's grades of the whole pool, and the people's of the sample."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from workbench.display import plural
from workbench.judging.assessing import Judging
from workbench.judging.labels import Outcome, Pair, outcome
from workbench.store.audits import Audit, AuditedPair


class AuditProgress(NamedTuple):
    """What an audit still lacks. It holds none of the model's grades, so that the people stay blind to them."""

    #: The audited pairs that have no grade from a person, and those on which people differ.
    ungraded: list[Pair]
    differing: list[Pair]
    #: The models that have labelled the whole pool; and if none has, the pairs that the furthest one lacks.
    models: list[str]
    model_lacks: list[Pair]

    def what_is_left(self) -> Iterator[str]:
        """A sentence for each thing that keeps the audit from an estimate."""
        advice = {
            "No model has labelled the whole pool: {} left, such as {}. Use `workbench model judge`, or import its "
            "sheet with --model. Label a pair that it cannot answer as not-sure.": self.model_lacks,
            "People have yet to grade {}, such as {}. “Not sure” is no grade. Use the judging notebook, "
            "`workbench pool next` or `pool export`.": self.ungraded,
            "People differ on {}, such as {}. Use `workbench pool settle`.": self.differing,
        }
        return (text.format(plural(len(left), "pair"), " ".join(left[0])) for text, left in advice.items() if left)


def audit_progress(judging: Judging) -> AuditProgress:
    states = {pair: found.state for pair, found in _people(judging).items()}
    pooled = list(judging.pooled)
    models = [assessor for assessor in judging.assessors if assessor.kind == "model"]
    lacking = {model.name: [pair for pair in pooled if not judging.own(model, pair)] for model in models}
    return AuditProgress(
        ungraded=[pair for pair, state in states.items() if state in ("unjudged", "not sure")],
        differing=[pair for pair, state in states.items() if state == "differing"],
        models=[name for name, left in lacking.items() if not left],
        model_lacks=min(lacking.values(), key=len, default=pooled),
    )


def audited_pairs(judging: Judging, audit: Audit, progress: AuditProgress) -> list[AuditedPair]:
    """Each pair with the model's grade and the people's.

    Pairs added during the audit get no model grade, so that the model's figure is made alike for every question.
    """
    people, audited = _people(judging), set(audit.question_ids)
    models = [assessor for assessor in judging.assessors if assessor.name in progress.models]
    found = []
    for pair in judging.pooled:
        labels = [judging.label_by(model, pair) for model in models]
        said = sorted((label.grade, label.role) for label in labels if label and label.grade is not None)
        grade, role = said[(len(said) - 1) // 2] if said else (None, "")
        theirs = people.pop(pair, Outcome("unjudged"))
        found.append(AuditedPair(*pair, grade, role, theirs.grade, theirs.role, "pool"))
    for one in audit.earlier:
        pair = one.question_id, one.unit_id
        stands = one.labelled_by == "people" and one.question_id in audited
        theirs = people.pop(pair, Outcome("agreed", one.grade, one.role) if stands else Outcome("unjudged"))
        source: Literal["earlier", "pool"] = "earlier" if one.labelled_by == "people" else "pool"
        found.append(AuditedPair(*pair, one.grade, one.role, theirs.grade, theirs.role, source))
    found += [AuditedPair(*pair, None, "", theirs.grade, theirs.role, "added") for pair, theirs in people.items()]
    return sorted(found, key=lambda line: line[:2])


def _people(judging: Judging) -> dict[Pair, Outcome]:
    """What the people's labels come to on each audited pair."""
    return {
        pair: outcome({digest: one for digest, one in judging.labels(pair).items() if one.assessor_kind == "person"})
        for pair in judging.pairs_for(None)
    }
