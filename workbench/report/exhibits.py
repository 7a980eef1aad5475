"""The evidence that a brief puts before its reader: a few packages, and the gaps in all of them.

It says where each unit is and why it is there, and quotes none, so that the brief of a restricted corpus can be sent.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice, zip_longest
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from workbench.display import page_range
from workbench.evaluation.delivery import what_is_known
from workbench.evidence.gaps import DETAILS
from workbench.evidence.package import WRITERS
from workbench.report.findings import Findings
from workbench.report.privacy import described, public_link
from workbench.store.analysis import Analysis
from workbench.store.packages import Gap, PackageRecord
from workbench.store.questions import Judgment, Question

#: Gaps that are shown with one question. A package lists the gravest first.
SHOWN_GAPS = 2


class Citation(NamedTuple):
    unit_id: str
    document: str
    heading: str
    #: Its pages; for a ready-cut passage, which has none, its id.
    place: str
    link: str | None
    rationale: str
    judged: str


class Exhibit(NamedTuple):
    question: Question
    #: Why it was chosen, where there is a reason.
    chosen_as: str
    record: PackageRecord
    citations: list[Citation]
    gaps: list[str]


class GapCount(NamedTuple):
    kind: str
    questions: int
    #: The first question with such a gap, and that gap in words.
    first: str
    described: str


def featured_arm(analysis: Analysis) -> str:
    """The arm with the highest mean on the deciding measure; of equals, the last."""
    return max(reversed(analysis.arms), key=lambda arm: arm.means[analysis.deciding_measure] or 0).name


def exhibits(findings: Findings, records: Sequence[PackageRecord], count: int, units: int) -> Iterator[Exhibit]:
    """Some packages of one arm, each with its first `units` units."""
    by_question = {record.question_id: record for record in records}
    questions = {question.question_id: question for question in findings.opened.questions}
    chosen = dict(islice(_choose(findings, records[0].arm, by_question), count)) if records else {}
    judgments: defaultdict[str, dict[str, Judgment]] = defaultdict(dict)
    for judgment in findings.opened.judgments:
        if judgment.question_id in chosen:
            judgments[judgment.question_id][judgment.unit_id] = judgment
    paged = {document.document_id for document in findings.opened.snapshot.documents if not document.ready_cut}
    for key, chosen_as in chosen.items():
        record = by_question[key]
        package = findings.opened.retriever.packer.hydrate(record, findings.asked[key])
        citations = [
            _cite(unit, package.documents[unit["document_id"]], judgments[key].get(unit["unit_id"]), paged)
            for unit in package.units[:units]
        ]
        gaps = [_in_words(findings, key, gap) for gap in record.gaps if gap.kind != "no-profile"]
        yield Exhibit(questions[key], chosen_as, record, citations, gaps[:SHOWN_GAPS])


def gap_counts(findings: Findings, records: Sequence[PackageRecord]) -> list[GapCount]:
    """For each kind of gap, how many of these packages have one."""
    by_kind: dict[str, dict[str, Gap]] = {kind: {} for kind in DETAILS}
    for record in records:
        for gap in record.gaps:
            by_kind[gap.kind].setdefault(record.question_id, gap)
    return [
        GapCount(kind, len(found), first, _in_words(findings, first, gap))
        for kind, found in by_kind.items()
        for first, gap in islice(found.items(), 1)
    ]


def status_counts(records: Sequence[PackageRecord]) -> str:
    counts = Counter(record.shown_status for record in records)
    return ", ".join(f"{count:,} {status}" for status, count in counts.most_common())


def _in_words(findings: Findings, question_id: str, gap: Gap) -> str:
    return described(gap, findings.asked[question_id].text, findings.run.study.root)


def _choose(findings: Findings, arm: str, packed: Mapping[str, PackageRecord]) -> Iterator[tuple[str, str]]:
    """A gain, a loss and a control in turn, so that the choice does not flatter the arm; then the rest in order."""
    comparison = findings.analysis.comparison(arm)
    gained = ((key, f"gained against {comparison.parent}") for key in comparison.gained) if comparison else ()
    lost = ((key, f"lost against {comparison.parent}") for key in comparison.lost) if comparison else ()
    controls = (
        (question.question_id, f"{control} control")
        for question in findings.opened.questions
        if question.kind and (control := what_is_known(question.kind, (), ()).control)
    )
    in_turn = filter(None, chain.from_iterable(zip_longest(gained, lost, controls)))
    seen = set()
    for key, chosen_as in chain(in_turn, ((key, "") for key in findings.texts)):
        if key in packed and key not in seen:
            seen.add(key)
            yield key, chosen_as


def _cite(unit: Mapping[str, Any], document: Mapping[str, str], judgment: Judgment | None, paged: set[str]) -> Citation:
    has_pages = unit["document_id"] in paged
    first, last = unit["spans"][0]["page"], unit["spans"][-1]["page"]
    link = public_link(document.get("url", ""))
    if link and has_pages and "#" not in link and urlsplit(link).path.lower().endswith(".pdf"):
        link += f"#page={first}"
    place = page_range(first, last) if has_pages else f"passage {unit['unit_id']}"
    return Citation(
        unit_id=unit["unit_id"],
        document=document.get("title") or f"Document {unit['document_id']}",
        heading=" ".join(filter(None, [unit.get("label"), unit.get("heading")])) or unit["unit_id"],
        place=f"in part, {place}" if unit.get("partial") else place,
        link=link,
        rationale=unit["rationale"] + WRITERS[unit["rationale_by"]],
        judged=f"grade {judgment.grade} {judgment.role}".rstrip() if judgment else "",
    )
