"""What the judging widget shows of a unit, and of the study's pools."""

from collections.abc import Iterable, Iterator, Sequence

from markupsafe import Markup

from workbench.corpus.differences import differing
from workbench.judging.assessing import Judging
from workbench.judging.blind import BlindUnit
from workbench.judging.changed import Earlier
from workbench.judging.resuming import PoolSummary
from workbench.widgets.markup import act, highlighted, spaced, tag, text_style


def question_title(judging: Judging, question_id: str) -> Markup:
    return tag("div.title", f"{question_id}: {judging.marked_question(question_id)}")


def blind_view(unit: BlindUnit, marks: Iterable[tuple[int, int]] = ()) -> Markup:
    """`marks` are character ranges to highlight."""
    text = spaced(highlighted(unit.text.rstrip(), marks), rewrap=bool(unit.pages) and unit.unit_role != "table")
    return tag(
        "div.unit",
        tag("div.path", " › ".join(unit.heading_path)),
        tag(text_style(unit.unit_role), text),
        tag("div.muted", tag("code", unit.unit_id), f" · {unit.place}"),
    )


def changed_view(unit: BlindUnit, earlier: Earlier) -> Markup:
    """Both texts side by side, with the words that differ marked."""
    old = unit._replace(unit_id=earlier.unit_id, text=earlier.text, heading_path=[], pages=[])
    removed, added = differing(old.text.rstrip(), unit.text.rstrip())
    sides = (
        tag("div", tag("b", f"Earlier, with grade {earlier.grade}"), blind_view(old, removed)),
        tag("div", tag("b", "Now"), blind_view(unit, added)),
    )
    return tag("div.columns", sides)


def pools_view(shown: str, pools: Sequence[PoolSummary], *, can_draw: bool) -> Iterator[Markup]:
    """A way to each pool but the one `shown`. The one that was last left unfinished stands out."""
    this = next(pool for pool in pools if pool.digest == shown)
    others = [pool for pool in pools if pool is not this]
    if can_draw:
        words = f"This pool was left unfinished, so it opens first: {this.name}. "
        yield tag("div.note.warn", words, act("Draw the new pool", "draw"))
    elif not this.unfinished and (begun := next((pool for pool in others if pool.unfinished), None)):
        words = f"Another pool is unfinished: {begun.name}, with {begun.progress}. "
        yield tag("div.note.warn", words, act("Continue that pool", "pool", begun.digest))
    if others:
        listed = (tag("div", act("Open", "pool", pool.digest), f"{pool.name}: {pool.progress}") for pool in others)
        yield tag("details", tag("summary.muted", f"Other pools ({len(others):,})"), listed)
