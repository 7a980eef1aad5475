"""The names of measures, and the measures of a ranking that ir-measures computes."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Any

from workbench.errors import InputError, did_you_mean
from workbench.evaluation.delivery import COMPARABLE, TALLIES
from workbench.evaluation.notation import parse_measure
from workbench.evaluation.span_measures import MAX_BUDGET, span_measure

#: A question's grades, by unit id.
Grades = Mapping[str, int]
#: One arm's unit ids for each question, best first.
Rankings = Sequence[Sequence[str]]

#: No ranking is this deep, and trec_eval's C code aborts the process on a cutoff that it cannot hold.
MAX_CUTOFF = 1_000_000
#: trec_eval allocates an array as long as the largest gain.
MAX_GAIN = 1_000_000

#: What each measure is tried on at freezing: mixed, all relevant, none judged, and no results.
_TRIAL_GRADES: list[Grades] = [{"a": 2, "b": 0, "c": 1}] * 4
_TRIAL_RANKINGS = [["b", "x", "a"], ["a", "c"], ["x"], []]


def check_measures(names: Sequence[str], where: str) -> None:
    """Tries each measure, and raises `InputError`, opening with `where`, for the first that cannot be used."""
    seen: dict[object, str] = {}
    for name in names:
        if is_ranking_measure(name):
            _try_out(name, where)
        if _meaning(name) in seen:
            raise InputError(f'{where}: "{name}" is the same measure as "{seen[_meaning(name)]}". List it once.')
        seen[_meaning(name)] = name


def is_ranking_measure(name: str) -> bool:
    """False for a span measure and for a delivery measure."""
    return name not in COMPARABLE and span_measure(name) is None


@cache
def heeds_order(name: str) -> bool:
    """Whether it matters where a unit stands among those that the measure looks at, as for nDCG and not for P."""
    if not is_ranking_measure(name):
        return False
    [[first], [second]] = score(name, [{"a": _parse(name).params.get("rel", 1)}], [[["a", "x"]], [["x", "a"]]])
    return first != second


def deepest_cutoff(names: Iterable[str]) -> int:
    """How many units rankings must hold for these measures; 0 where none has a cutoff."""
    return max((_parse(name).params.get("cutoff", 0) for name in filter(is_ranking_measure, names)), default=0)


def spelling_among(name: str, names: Iterable[str]) -> str:
    """The one of `names` that means the same as `name`, as `MAP` does `AP`; else `name` itself."""
    return next((other for other in names if _meaning(other) == _meaning(name)), name)


def judged_beside(name: str, candidates: int) -> str:
    """The measure that says how much of what `name` looks at has been judged."""
    cutoff = deepest_cutoff([name]) if is_ranking_measure(name) else candidates
    return f"Judged@{cutoff}" if cutoff else "Judged"


def score(name: str, grades: Sequence[Grades], arms: Iterable[Rankings]) -> list[list[float]]:
    """One measure for each arm and question. An arm has a ranking for each of `grades`; an empty one scores 0."""
    return score_each([name], grades, arms)[name]


def score_each(
    names: Iterable[str], grades: Sequence[Grades], arms: Iterable[Rankings]
) -> dict[str, list[list[float]]]:
    """As `score`, by name."""
    # A measure sees only the grade at each rank and the question's grades. Thousands of rankings have a few hundred
    # such patterns between them, so the evaluator is given one ranking for each.
    keys: dict[object, str] = {}
    qrels: dict[str, dict[str, int]] = {}
    run: dict[str, dict[str, float]] = {}
    ideals = [tuple(sorted(judged.values())) for judged in grades]

    def key_of(units: Sequence[str], judged: Grades, ideal: tuple[int, ...]) -> str:
        key = keys.setdefault((tuple(map(judged.get, units)), ideal), str(len(keys)))
        if units and key not in run:
            # Scores follow from ranks, since providers break ties each in their own way.
            qrels[key], run[key] = dict(judged), {unit: float(len(units) - at) for at, unit in enumerate(units)}
        return key

    keyed = [[key_of(*each) for each in zip(rankings, grades, ideals, strict=True)] for rankings in arms]
    scored = {}
    for name in names:
        # With nothing relevant a measure is 0, and trec_eval's bpref would read past the end of its array of grades.
        level = _parse(name).params.get("rel", 0)
        reaching = {key: judged for key, judged in qrels.items() if max(judged.values(), default=0) >= level}
        # An evaluator for each: in a shared one, ir-measures lets the gains of one nDCG leak into another.
        metrics = _provider().iter_calc([_parse(name)], reaching, run) if reaching else ()
        values = {metric.query_id: float(metric.value) for metric in metrics}
        scored[name] = [[values.get(key, 0.0) for key in arm] for arm in keyed]
    return scored


@cache
def _provider() -> Any:
    """Only the providers that every installation has, so that a protocol frozen here runs anywhere."""
    import ir_measures as ir

    return ir.providers.FallbackProvider([ir.runtime, ir.pytrec_eval, ir.judged, ir.msmarco, ir.compat])


@cache
def _parse(name: str) -> Any:
    return parse_measure(name)


def _meaning(name: str) -> object:
    """Equal for two spellings of one measure."""
    return _parse(name) if is_ranking_measure(name) else span_measure(name) or name


def _try_out(name: str, where: str) -> None:
    if name.strip().lower().startswith("span"):
        raise InputError(
            f'{where}: "{name}" is not a span measure. Write SpanR or SpanP, then @ and the bytes to read, from 1 to '
            f'{MAX_BUDGET:,}, as in "SpanR@4096".'
        )
    if name in TALLIES:
        raise InputError(f'{where}: "{name}" is reported, but only {" and ".join(COMPARABLE)} can be compared.')
    try:
        _check_parameters(_parse(name))
        values = score(name, _TRIAL_GRADES, [_TRIAL_RANKINGS])[0]
        if not all(map(math.isfinite, values)):
            raise ValueError("it does not always give a number")
    except NameError:
        advice = did_you_mean(name, COMPARABLE) or _nearest(name)
        raise InputError(f'{where}: "{name}" is not a measure that ir-measures knows.{advice}') from None
    except Exception as error:  # Providers fail with whatever their arithmetic or assertions raise.
        cause = str(error).splitlines()[0].rstrip(". ") if str(error) else type(error).__name__
        raise InputError(
            f'{where}: the measure "{name}" cannot be computed: {cause}. '
            'Measures are written as in ir-measures, such as "nDCG@10", "R@16", "AP" or "P(rel=2)@5".'
        ) from None


def _check_parameters(measure: Any) -> None:
    """Refuses in Python what would otherwise end the process in C, or fail with a cryptic message."""
    parameters = measure.params
    if "cutoff" not in parameters and getattr(measure.SUPPORTED_PARAMS.get("cutoff"), "required", False):
        raise ValueError(f"it needs a cutoff, as in {measure.NAME}@10")
    measure.validate_params()
    for key in ("cutoff", "rel"):
        if key in parameters and (type(parameters[key]) is not int or not 1 <= parameters[key] <= MAX_CUTOFF):
            raise ValueError(f"{key} must be a whole number from 1 to {MAX_CUTOFF:,}")
    if any(type(gain) is not int or not 0 <= gain <= MAX_GAIN for gain in parameters.get("gains", {}).values()):
        raise ValueError(f"gains must be whole numbers from 0 to {MAX_GAIN:,}")
    if parameters.get("recall", 0) not in (hundredths / 100 for hundredths in range(101)):
        raise ValueError("recall must be from 0 to 1, with at most two decimals")
    if not _provider().supports(measure):
        raise ValueError("it needs a provider that the workbench does not install")


def _nearest(name: str) -> str:
    """A suggestion for a name in the wrong case, in trec_eval's spelling, or with a slip in it."""
    import ir_measures

    try:
        return f' Did you mean "{ir_measures.parse_trec_measure(name)[0]}"?'
    except (ValueError, IndexError):
        stem, at, cutoff = name.partition("@")
        known = {known.lower(): known for known in reversed(ir_measures.measures.registry)}
        if stem.lower() in known:
            return f' Did you mean "{known[stem.lower()]}{at}{cutoff}"?'
        return did_you_mean(name, (known + at + cutoff for known in known.values()))
