"""What an assessor is shown of a pair."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from workbench.display import page_range
from workbench.errors import InputError, did_you_mean
from workbench.judging.labels import Pair
from workbench.store.snapshot import Snapshot


class BlindUnit(NamedTuple):
    """All that an assessor sees of a pair: nothing of arm, rank, score, card or other assessors."""

    question_id: str
    question: str
    unit_id: str
    document: str
    heading_path: Sequence[str]
    #: Empty for a ready-cut passage, which has none.
    pages: Sequence[int]
    unit_role: str
    text: str

    @property
    def place(self) -> str:
        return f"{self.document}, {page_range(self.pages[0], self.pages[-1])}" if self.pages else self.document


def blind_unit(snapshot: Snapshot, pair: Pair, question: str, titles: Mapping[str, str]) -> BlindUnit:
    """`titles` are the catalogue's, by document id."""
    position = snapshot.positions.get(pair[1])
    if position is None:
        advice = did_you_mean(pair[1], snapshot.unit_ids) or " `workbench pool search` finds units."
        raise InputError(f'The corpus has no unit "{pair[1]}".{advice}')
    unit = snapshot.unit(position)
    document = snapshot.documents[snapshot.unit_documents[position]]
    return BlindUnit(
        question_id=pair[0],
        question=question,
        unit_id=unit.unit_id,
        document=titles.get(unit.document_id) or document.title or unit.document_id,
        heading_path=[heading for heading in dict.fromkeys([*unit.section_path, unit.heading]) if heading],
        pages=[] if document.ready_cut else sorted({span.page for span in unit.spans}),
        unit_role=unit.role,
        text=unit.text,
    )
