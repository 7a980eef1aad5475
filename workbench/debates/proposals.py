"""Working files as artifacts: a draft protocol, or a table that proposes a correction.

Only a digest of the file is kept: a draft may hold private paths, and a table private columns.
"""

from collections.abc import Mapping
from pathlib import Path

from workbench.display import plural
from workbench.store.debates import Proposal
from workbench.store.digests import digest_file, digest_value
from workbench.store.protocols import FrozenProtocol
from workbench.tables.columns import OWN_QUESTION_ID, QUESTION_ID, ColumnSpec
from workbench.tables.reader import stream_table

#: What makes a table one of questions, of judgments or of occurrences.
_ENTRY = ColumnSpec("question_id", ("occurrence_id", *OWN_QUESTION_ID.other_names, *QUESTION_ID.other_names))


def protocol_or_proposal(path: Path, protocols: Mapping[str, FrozenProtocol]) -> str | Proposal:
    """The digest of the newest frozen version that the file still equals. Failing that, the file is a draft."""
    from workbench.protocol.draft import Draft
    from workbench.protocol.drift import changes

    draft = Draft(path)
    for digest, frozen in reversed(list(protocols.items())):
        if frozen.name == draft.name and not changes(draft, frozen):
            return digest
    content = digest_value([draft.stated, [[file.key, file.digest] for file in draft.inputs]])
    return Proposal(kind="draft protocol", name=draft.name, claim=draft.spec.hypothesis, content=content)


def proposal_of_table(path: Path) -> Proposal:
    rows = plural(sum(1 for _ in stream_table(path, [_ENTRY])), "row")
    claim = f"The table {path.name}, with {rows}, should replace the entries on record."
    return Proposal(kind="proposed correction", name=path.name, claim=claim, content=digest_file(path))
