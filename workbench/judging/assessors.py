"""Who judges, and what they may say of a pair."""

from dataclasses import dataclass
from typing import NamedTuple, get_args

from workbench.errors import InputError, did_you_mean
from workbench.judging.labels import name_key
from workbench.store.pools import AssessorKind, Label

#: Each role, and whether it calls a unit relevant.
ROLES = {"answers": True, "helps": True, "requires": True, "trap": False}
#: A note explains a grade; a longer text belongs in a comment.
MAX_NOTE = 2000


@dataclass(frozen=True)
class Assessor:
    """Who gives a label: a "person" or a "model", by name.

    >>> workbench.Assessor("Ada")
    Assessor(name='Ada', kind='person')
    """

    name: str
    kind: AssessorKind = "person"

    def __post_init__(self) -> None:
        object.__setattr__(self, "name", " ".join(self.name.split()))
        if not self.name:
            raise InputError("A label needs the name of its assessor.")
        if self.kind not in get_args(AssessorKind):
            raise InputError(f'An assessor is a "person" or a "model", not "{self.kind}".')

    def gave(self, label: Label) -> bool:
        return name_key(label.assessor) == name_key(self.name)


class Opinion(NamedTuple):
    """What a label says. A grade of `None` is "not sure"."""

    grade: int | None
    role: str = ""
    note: str = ""

    def check(self, top_grade: int) -> None:
        grade, role, note = self
        if grade is not None and grade not in range(top_grade + 1):
            raise InputError(f"The grade {grade} is not on this pool's scale, from 0 to {top_grade}.")
        if role and role not in ROLES:
            raise InputError(f'"{role}" is not a role. The roles are {", ".join(ROLES)}.{did_you_mean(role, ROLES)}')
        if role and grade is not None and ROLES[role] != (grade > 0):
            raise InputError(f'The role "{role}" needs a grade {"above" if ROLES[role] else "of"} 0, not {grade}.')
        if len(note) > MAX_NOTE:
            raise InputError(f"The note has {len(note):,} characters. Shorten it to {MAX_NOTE:,}.")
