"""What the explorer shows of an answer."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from markupsafe import Markup

from workbench.cards.bounds import clip
from workbench.display import cell_text, plural
from workbench.evidence.gaps import describe
from workbench.evidence.package import REASONS, WRITERS
from workbench.report.privacy import described
from workbench.store.questions import Question
from workbench.store.study import Study
from workbench.study.frozen_arms import FieldScore, FrozenArms
from workbench.study.pages import Stretch
from workbench.study.sides import Answer, Placing, Side
from workbench.widgets.markup import MAX_SHOWN, Content, badge, card_title, highlighted, shown, tag, unit_view

#: Rows of one arm's list, and lines under it. `Answer.to_frame` has them all.
SHOWN_PLACINGS = 60
_SHOWN_TERMS = 8
_SHOWN_PAGES = 3
_STATUSES = {"sufficient": "good", "insufficient": "warn", "conflicting": "bad"}
_FATES = {"linked": "", "superseded": "warn", "left out": "warn", "missed": "bad"}


def question_view(question: Question, provenance: str, editions: str = "") -> Content:
    about = " · ".join(filter(None, (question.question_id or "typed, so not judged", question.kind, editions)))
    key = "▲▼ places above or below the other arm; ● only this arm has it. Click a unit for its reasons."
    return tag("p.question", clip(question.text, 2_000), " ", tag("span.muted", about)), tag(
        "p.muted", f"{key} {provenance}"
    )


def side_head(side: Side) -> Markup:
    measures = "".join(f" · {name} {cell_text(value)}" for name, value in side.measures.items() if value is not None)
    return tag("div", tag("b", side.arm), tag("span.muted", measures))


def side_rows(side: Side, other: Side, chosen: str | None) -> Content:
    if not side.placings:
        return tag("p.muted", "Nothing matches this question.")
    rows = [_row(placing, side, other, placing.unit_id == chosen) for placing in side.placings[:SHOWN_PLACINGS]]
    return [rows, _more(side.placings)]


def side_foot(side: Side, question: Question, study: Study) -> Iterator[Markup]:
    record = side.package.record
    size = f" {plural(len(record.unit_ids), 'unit')} in {record.bytes:,} bytes"
    yield tag("p.muted", "Package ", badge(record.shown_status, _STATUSES.get(record.shown_status, "")), size)
    kinds = ", ".join(dict.fromkeys(gap.kind for gap in record.gaps))
    yield _folded("gap", [f"{gap.kind}: {described(gap, question.text, study.root)}" for gap in record.gaps], kinds)
    yield _folded(
        "superseded hit", [f"{hit.unit_id}, by {hit.superseded_by} ({hit.rule})" for hit in record.superseded]
    )
    omissions = [
        f"{each.unit_id}: {REASONS[each.reason]}" + (f"; {each.needed_by} needs it" if each.needed_by else "")
        for each in record.omissions
    ]
    yield _folded("omission", omissions)


def unit_reasons(exploration: FrozenArms, answer: Answer, unit_id: str) -> Iterator[Markup]:
    """Words are marked as the right-hand arm reads the question, and in a card only where they score."""
    if unit_id not in exploration.opened.snapshot.positions:
        yield tag("p", "This hit could not be found in the sources. It keeps its rank, and earns nothing.")
        return
    unit, arm, question = exploration.unit(unit_id), answer.sides[-1].arm, answer.question
    scores = [exploration.score_by_field(side.arm, question, unit_id) for side in answer.sides]
    scoring = {each.field for each in scores[-1]}

    def marked(field: str, text: str) -> Markup:
        return highlighted(text, exploration.marks(arm, question, text) if field in scoring else ())

    cards = []
    for card in exploration.cards(unit_id):
        fields = (
            (tag("dt", name.replace("_", " ")), tag("dd", marked(name, text))) for name, text in card.fields.items()
        )
        cards.append(tag("div.card", card_title(f"{card.layer.capitalize()} card", card.written_by), tag("dl", fields)))
    whole = unit_view(
        unit, marks=exploration.marks(arm, question, unit.text[:MAX_SHOWN]), url=exploration.address(unit)
    )
    yield tag("div.beside", whole, tag("div", cards))
    whys = (_why(side, unit_id, own) for side, own in zip(answer.sides, scores, strict=True))
    yield tag("div.columns", (tag("div", why) for why in whys))
    key = "A hit is shaded, after its rank; ¦ begins any other chunk; labelled text is underlined."
    yield tag("p.muted", key)
    pages = ((side.arm, exploration.page(question, side, unit_id)) for side in answer.sides)
    yield tag("div.columns", (tag("div", _pages(*each)) for each in pages))


def _pages(arm: str, pages: Mapping[int, Sequence[Stretch]]) -> Iterator[Markup]:
    for number, stretches in islice(pages.items(), _SHOWN_PAGES):
        yield tag("h4", f"Page {number}, as {arm} cuts it")
        whole = "".join(stretch.text for stretch in stretches)
        # Marks would split a private path into pieces that no longer look like one.
        yield tag("div.page", map(_stretch, stretches) if shown(whole) == whole else whole)


def _stretch(stretch: Stretch) -> Content:
    text = tag("u", stretch.text) if stretch.is_labelled else stretch.text
    opening = [badge(str(rank)) for rank in stretch.opens] or (tag("span.muted", "¦") if stretch.opens_chunk else None)
    return opening, tag("span.hit", text) if stretch.hits else text


def _row(placing: Placing, side: Side, other: Side, chosen: bool) -> Markup:
    there = other.placing(placing.unit_id)
    notes = []
    if placing.grade is not None:
        tone = "good" if placing.grade > 0 else "bad" if placing.role == "trap" else ""
        notes.append(badge(f"grade {placing.grade} {placing.role}".rstrip(), tone))
    if placing.fate in _FATES:
        notes.append(badge(placing.fate, _FATES[placing.fate]))
    if placing.unit_id in side.package.record.parts:
        notes.append(badge("in part", "warn"))
    return tag(
        "div.placing.chosen" if chosen else "div.placing",
        tag("span.number", cell_text(placing.rank)),
        tag("span.muted", _movement(placing.rank, there.rank if there else None)),
        tag("span.name", tag("code", placing.unit_id), " ", clip(placing.heading, 100)),
        tag("span", notes),
    )


def _movement(rank: int | None, other: int | None) -> str:
    """How many places a unit ranks above (▲) or below (▼) its rank in the other arm; ● if that arm lacks it."""
    if rank is None or rank == other:
        return ""
    return "●" if other is None else f"▲{other - rank}" if rank < other else f"▼{rank - other}"


def _why(side: Side, unit_id: str, scores: Sequence[FieldScore]) -> Iterator[Markup]:
    placing, total = side.placing(unit_id), sum(each.score for each in scores)
    rank = f"rank {placing.rank}" if placing and placing.rank else "not among the hits"
    yield tag("h4", f"In {side.arm}: {rank}", f", score {total:.3f}" if scores else ", no score")
    if placing and placing.fate in ("delivered", "linked"):
        yield tag("p", tag("b", f"Rationale{WRITERS[placing.why_by]}: "), placing.why)
    elif placing:
        yield tag("p", placing.why)
    if placing and placing.path:
        steps = ((tag("code", step.source), f" → {step.kind} ({step.origin}) → ") for step in placing.path)
        yield tag("p", tag("b", "Path: "), steps, tag("code", unit_id))
    record = side.package.record
    yield from (
        tag("p", f"Supersedes {hit.unit_id} ({hit.rule}).") for hit in record.superseded if hit.superseded_by == unit_id
    )
    yield from (tag("p", tag("b", "Gap: "), describe(gap)) for gap in record.gaps if gap.subject == unit_id)
    yield tag("table.scores", (_score_row(each, sum(abs(each.score) for each in scores)) for each in scores))


def _score_row(share: FieldScore, whole: float) -> Markup:
    more = len(share.terms) - _SHOWN_TERMS
    terms = ", ".join(share.terms[:_SHOWN_TERMS]) + (f" and {more} more" if more > 0 else "")
    bar = tag("div.bar.bad" if share.score < 0 else "div.bar", style=f"width:{abs(share.score) / (whole or 1):.0%}")
    return tag(
        "tr", tag("th", share.field), tag("td.number", cell_text(share.score)), tag("td", bar), tag("td.muted", terms)
    )


def _folded(noun: str, lines: Sequence[str], summary: str = "") -> Markup:
    if not lines:
        return Markup()
    return tag(
        "details",
        tag("summary", plural(len(lines), noun), " ", tag("span.muted", summary)),
        tag("ul", (tag("li", line) for line in lines[:SHOWN_PLACINGS])),
        _more(lines),
    )


def _more(items: Sequence[object]) -> Content:
    return tag("p.muted", f"The first {SHOWN_PLACINGS} of {len(items):,}.") if len(items) > SHOWN_PLACINGS else None
