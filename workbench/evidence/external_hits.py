"""The supersession view of a bundle of hits from any retriever."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import orjson

from workbench.display import Block, Result, Table, plural
from workbench.errors import InputError, at
from workbench.evidence.policies.plant_records import PLANT_RECORDS
from workbench.evidence.policies.registry import find_policy
from workbench.evidence.policies.schema import Policy
from workbench.evidence.supersession import Hit, date_of, group_of, is_number, relevance_of, resolve
from workbench.progress import say
from workbench.tables.files import read_json

Json: TypeAlias = dict[str, Any]

SUMMARY = "candidate_evidence_summary"
_SUPERSEDED_KEYS = ("superseded", "support_score_original", "superseded_by", "supersession_rule")
_RETAINED_KEYS = ("supersession_relevance_retained", "supersession_relevance", "supersession_superior_relevance")


@dataclass(frozen=True, repr=False)
class SupersededBundle(Result):
    bundle: Json
    policy: Policy

    def to_json(self) -> Json:
        return self.bundle

    def blocks(self) -> Iterable[Block]:
        hits = self.bundle["results"]
        yield (
            f"Policy {self.policy.versioned_name}: {self.bundle['supersession_count']:,} of "
            f"{plural(len(hits), 'hit')} superseded, and "
            f"{self.bundle['supersession_relevance_retained_count']:,} kept for being more relevant."
        )
        by_id = {hit["snippet_id"]: _read(hit, self.policy) for hit in hits}
        rows = [self._row(hit, by_id.get(hit.get("superseded_by"))) for hit in hits]
        if rows and not any(row["group"] for row in rows):
            yield f"No hit has {' or '.join(self.policy.group_by)} in its metadata, so none was compared with another."
        if self.policy.margin is not None:
            yield f"A lower tier is kept where its relevance exceeds the best tier's by more than {self.policy.margin}."
        yield Table("Hits", rows, whole=True)
        shown = ("candidate_id", "supporting_count", "best_support_score", "best_source_tier")
        candidates = [{name: row.get(name) for name in shown} for row in self.bundle.get(SUMMARY) or ()]
        yield Table("Candidates", candidates, whole=True)

    def _row(self, hit: Json, superior: Hit | None) -> Json:
        read = _read(hit, self.policy)
        kept = "kept: more relevant" if hit.get("supersession_relevance_retained") else "kept"
        return {
            "snippet_id": hit["snippet_id"],
            "group": read.group,
            "doc_type": read.metadata.get("doc_type"),
            "original score": read.score,
            "relevance": relevance_of(read, self.policy),
            "date": date_of(read, self.policy, superior),
            "outcome": "superseded" if hit.get("superseded") else kept,
            "by": hit.get("superseded_by"),
            "rule": hit.get("supersession_rule"),
        }


def supersede(
    bundle: Mapping[str, Any] | Path | str, policy: Policy | Path | str = PLANT_RECORDS.name
) -> SupersededBundle:
    """Marks the superseded hits among another system's results, and sets their support to 0. It returns a copy.

    Args:
        bundle: The results, or a JSON file of them.
        policy: Which class of document supersedes which: a policy, its name, or a file that declares one.

    >>> hits = [
    ...     {"snippet_id": "a", "support_score": 0.6, "metadata": {"candidate_id": "seal", "doc_type": "RCA"}},
    ...     {"snippet_id": "b", "support_score": 0.7, "metadata": {"candidate_id": "seal", "doc_type": "OE"}},
    ... ]
    >>> [hit["support_score"] for hit in workbench.supersede({"results": hits}).bundle["results"]]
    [0.6, 0.0]
    """
    chosen = find_policy(policy)
    if isinstance(bundle, Mapping):
        return SupersededBundle(_view(dict(bundle), chosen, "The bundle"), chosen)
    value = read_json(Path(bundle))
    try:
        orjson.dumps(value)
    except orjson.JSONEncodeError:
        raise InputError(f"{at(bundle)}: it is nested too deeply to be written again. Flatten it.") from None
    return SupersededBundle(_view(value, chosen, at(bundle)), chosen)


def _view(bundle: Json, policy: Policy, name: str) -> Json:
    _check_shape(bundle, name)
    hits, results, undone = [], [], False
    for number, hit in enumerate(bundle["results"], 1):
        try:
            hits.append(_read(hit, policy))
        except ValueError as error:
            raise InputError(f"{name}, hit {number}: {error}. Correct it, or remove the hit.") from None
        # An earlier view is undone: so a second application changes nothing, and another policy starts afresh.
        if "supersession_rule" in hit or "supersession_relevance_retained" in hit:
            undone |= "supersession_rule" in hit
            hit = _restored(hit, hits[-1].score)
        results.append(hit)
    displaced, retained, _, unreadable = resolve(hits, policy)
    if unreadable:
        say(
            f"{name}: {plural(len(unreadable), 'hit')} counted as undated, first hit {min(unreadable) + 1}, "
            "because a date is ambiguous or cannot be read. Write it as 2025-04-30 or 2025-04-30T09:00."
        )
    for index, (by, rule) in displaced.items():
        results[index] = _superseded(results[index], hits[index].score, results[by]["snippet_id"], rule)
    for index, (own, superior) in retained.items():
        results[index] = results[index] | {
            "supersession_relevance_retained": True,
            "supersession_relevance": round(own, 6),
            "supersession_superior_relevance": round(superior, 6),
        }
    view = bundle | {
        "results": results,
        "supersession_applied": bool(displaced),
        "supersession_count": len(displaced),
        "supersession_relevance_retained_count": len(retained),
        "supersession_policy_version": policy.versioned_name,
    }
    if bundle.get(SUMMARY) and (displaced or undone):
        view[SUMMARY] = _summarised(bundle[SUMMARY], results, hits)
    return view


def _read(hit: object, policy: Policy) -> Hit:
    """Raises `ValueError` with the cause."""
    if not isinstance(hit, dict):
        raise ValueError("it is not an object")
    if not isinstance(snippet_id := hit.get("snippet_id"), (str, int)):
        raise ValueError('it has no "snippet_id"')
    if (score := hit.get("support_score")) is not None and not is_number(score):
        raise ValueError('"support_score" is not a number')
    if (original := hit.get("support_score_original")) is not None and not is_number(score := original):
        raise ValueError('"support_score_original" is not a number')
    if (metadata := hit.get("metadata")) is None:
        metadata = {}
    elif not isinstance(metadata, dict):
        raise ValueError('"metadata" is not an object')
    return Hit(str(snippet_id), float(score or 0), group_of(metadata, policy), metadata)


def _supports(metadata: Json) -> bool:
    role = metadata.get("support_role")
    return isinstance(role, str) and role.strip().lower() == "supporting"


def _superseded(hit: Json, score: float, by: object, rule: str) -> Json:
    marked = hit.copy()
    marked["support_score"], marked["support_score_original"] = 0.0, score
    marked["superseded"], marked["superseded_by"], marked["supersession_rule"] = True, by, rule
    if _supports(hit["metadata"]):
        marked["metadata"] = hit["metadata"] | {"support_role": "contextual", "superseded_downgrade": True}
    return marked


def _restored(hit: Json, score: float) -> Json:
    if "supersession_relevance_retained" in hit:
        hit = {key: value for key, value in hit.items() if key not in _RETAINED_KEYS}
    if "supersession_rule" not in hit:
        return hit
    plain = {key: value for key, value in hit.items() if key not in _SUPERSEDED_KEYS}
    plain["support_score"] = score
    if (hit.get("metadata") or {}).get("superseded_downgrade"):
        plain["metadata"] = hit["metadata"] | {"support_role": "supporting"}
        del plain["metadata"]["superseded_downgrade"]
    return plain


def _summarised(rows: list[Json], results: list[Json], hits: list[Hit]) -> list[Json]:
    supporting: dict[str, list[Json]] = defaultdict(list)
    for result, hit in zip(results, hits, strict=True):
        if hit.group and not result.get("superseded") and _supports(result["metadata"]):
            supporting[hit.group].append(result)
    return [_summary_row(row, supporting.get(str(row["candidate_id"]), [])) for row in rows]


def _summary_row(row: Json, hits: list[Json]) -> Json:
    top: Json = max(reversed(hits), key=lambda hit: hit.get("support_score") or 0, default={"metadata": {}})
    summary = row | {
        "best_support_score": top.get("support_score") or 0.0,
        "supporting_count": len(hits),
        "supporting_snippet_ids": [hit["snippet_id"] for hit in hits],
    }
    if top["metadata"].get("source_tier") not in (None, ""):
        summary["best_source_tier"] = top["metadata"]["source_tier"]
    return summary


def _check_shape(bundle: object, name: str) -> None:
    if not isinstance(bundle, dict) or not isinstance(bundle.get("results"), list):
        raise InputError(f'{name}: a bundle is an object whose "results" is a list of hits. Put them there.')
    rows = bundle.get(SUMMARY)
    if rows is not None and not isinstance(rows, list):
        raise InputError(f'{name}: "{SUMMARY}" is not a list. Give it a row for each candidate_id.')
    for number, row in enumerate(rows or (), 1):
        if not isinstance(row, dict) or not isinstance(row.get("candidate_id"), str | int):
            raise InputError(f'{name}, row {number} of "{SUMMARY}": it has no "candidate_id". Add one.')
