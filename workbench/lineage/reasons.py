"""Why an occurrence was added, removed or changed, and who said so."""

import getpass
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from workbench.errors import InputError, did_you_mean
from workbench.lineage.entries import Change

#: The controlled list. A stored version may hold any of these for ever, so the list only grows.
REASONS = {
    "correction": "the entry was wrong under the rules of its regime",
    "late-entry": "it belongs to the cohort, and was missing when the manifest was closed",
    "withdrawn": "it no longer belongs to the cohort",
    "duplicate": "it repeated another occurrence",
    "merge": "a resolving version takes it from one side of a fork",
    "disputed": "the sides of a fork gave it different outcomes, and it is as before the fork until that is settled",
    "new-regime": "it follows from a change of the rules",
    "carried": "its words are unchanged in a new text, and the label follows them",
    "text-changed": "its words differ in a new text, so it must be judged again",
    "text-gone": "a new text has no counterpart of its words",
}
#: What a change means where its reason is free text.
BY_KIND = {"added": "late-entry", "removed": "withdrawn", "changed": "correction"}
#: The reasons that explain only one kind of change.
ONLY_FOR = {"late-entry": "added", "withdrawn": "removed", "duplicate": "removed", "text-gone": "removed"}
#: Who gives a reason where nobody is named. The name travels in bundles, so it need not be the login name.
AUTHOR_VARIABLE = "WORKBENCH_AUTHOR"


class Stated(NamedTuple):
    """The `reason` and `by` cells of one row."""

    reason: str
    by: str
    #: The file and the row.
    where: str


@dataclass(frozen=True)
class Grounds:
    """A row's own reason and author come first; the rest fall back on those given for the whole version."""

    #: A reason for each kind of change.
    reasons: Mapping[str, str] = field(default_factory=dict)
    by: str = ""
    note: str = ""
    stated: Mapping[str, Stated] = field(default_factory=dict)

    @classmethod
    def from_code(cls, code: str | None, by: str | None, note: str, stated: Mapping[str, Stated]) -> "Grounds":
        reasons = dict.fromkeys(BY_KIND, check_reason(code, "--reason")) if code else {}
        return cls(reasons, (by or "").strip() or default_author(), note, stated)

    @classmethod
    def from_text(cls, text: str, stated: Mapping[str, Stated], by: str = "") -> "Grounds":
        """Free text is kept as the note. `duplicate: same as q7` gives that reason to every change."""
        opening = _spelling(text.partition(":")[0])
        reasons = dict.fromkeys(BY_KIND, opening) if opening in REASONS else BY_KIND
        return cls(reasons if text.strip() else {}, by or default_author(), text.strip(), stated)

    def explain(self, change: Change, implied: str = "") -> Change:
        """The change with its reason, which stays empty where none was given or implied."""
        row = self.stated.get(change.occurrence_id)
        prose = bool(self.reasons) and not self._has_codes
        own = check_reason(row.reason, row.where) if row and row.reason and not prose else ""
        reason = own or self.reasons.get(change.kind) or implied
        return change._replace(reason=reason, by=(row.by if row else "") or self.by)

    def explain_dropping(self, change: Change) -> Change:
        """As `explain`, for an entry removed while resolving a fork.

        The reason must be in the entry's own row, or be specific to removals: a general `correction` could be meant for
        other changes.
        """
        explained, row = self.explain(change), self.stated.get(change.occurrence_id)
        meant = ONLY_FOR.get(explained.reason) == "removed" or (row and is_reason(row.reason))
        return explained if meant else explained._replace(reason="")

    def require_fitting(self, change: Change, source: str, *, resolving: bool) -> None:
        """Refuses a reason that cannot be true of this change. A true `merge` is implied, and is not asked about."""
        reason, kind = change.reason, change.kind
        if ONLY_FOR.get(reason, kind) == kind and reason != "merge" and (resolving or reason != "disputed"):
            return
        row = self.stated.get(change.occurrence_id)
        fitting = [code for code, only in ONLY_FOR.items() if only == kind and code != "text-gone"] + ["correction"]
        raise InputError(
            f'{row.where if row and is_reason(row.reason) else source}: "{change.occurrence_id}" is {kind}, so its '
            f'reason cannot be "{reason}", which means that {REASONS[reason]}. Give {" or ".join(fitting)}. '
            "A `reason` column gives each row its own; a removed entry keeps its row, with no outcome."
        )

    @cached_property
    def _has_codes(self) -> bool:
        """Whether the `reason` column holds any reason code. If not, it is taken for the labellers' own notes."""
        return any(is_reason(row.reason) for row in self.stated.values())


def is_reason(text: str) -> bool:
    return _spelling(text) in REASONS


def check_reason(reason: str, where: str) -> str:
    code = _spelling(reason)
    if code not in REASONS:
        raise InputError(f'{where}: "{reason}" is not a reason. Use {", ".join(REASONS)}.{did_you_mean(code, REASONS)}')
    return code


def default_author() -> str:
    try:
        return os.environ.get(AUTHOR_VARIABLE, "").strip() or getpass.getuser()
    except (KeyError, OSError):
        return "unknown"


def _spelling(reason: str) -> str:
    return re.sub(r"[\s_]+", "-", reason.strip().lower())
