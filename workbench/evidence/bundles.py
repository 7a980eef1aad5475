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
from workbench.evidence.supersession import Hit, group_of, is_number, resolve
from workbench.tables.files import read_json

Json: TypeAlias = dict[str, Any]

SUMMARY = "candidate_evidence_summary"
_SUPERSEDED_KEYS = ("superseded", "support_score_original", "superseded_by", "supersession_rule")
_RETAINED_KEYS = ("supersession_relevance_retained", "supersession_relevance", "supersession_superior_relevance")
_MARKS = frozenset({"supersession_rule", "supersession_relevance_retained"})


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
        yield Table("Hits", [self._row(hit) for hit in hits])
        shown = ("candidate_id", "supporting_count", "best_support_score", "best_source_tier")
        yield Table("Candidates", [{name: row.get(name) for name in shown} for row in self.bundle.get(SUMMARY) or ()])

    def _row(self, hit: Json) -> Json:
        metadata = hit.get("metadata") or {}
        kept = "kept: more relevant" if hit.get("supersession_relevance_retained") else "kept"
        return {
            "snippet_id": hit["snippet_id"],
            "group": group_of(metadata, self.policy),
            "doc_type": metadata.get("doc_type"),
            "original score": _original_score(hit),
            "outcome": "superseded" if hit.get("superseded") else kept,
            "by": hit.get("superseded_by"),
            "rule": hit.get("supersession_rule"),
        }


def supersede(
    bundle: Mapping[str, Any] | Path | str, policy: Policy | Path | str = PLANT_RECORDS.name
) -> SupersededBundle:
    """A new bundle in which superseded hits are marked and count for nothing. The one given is not changed.

    `bundle` is the value or a JSON file; `policy` is a name, a policy, or a file that declares one.
    """
    chosen = find_policy(policy)
    if isinstance(bundle, Mapping):
        return SupersededBundle(_view(_checked(dict(bundle), chosen, "The bundle"), chosen), chosen)
    value = read_json(Path(bundle))
    try:
        orjson.dumps(value)
    except orjson.JSONEncodeError:
        raise InputError(f"{at(bundle)}: it is nested too deeply to be written again. Flatten it.") from None
    return SupersededBundle(_view(_checked(value, chosen, at(bundle)), chosen), chosen)


def _view(bundle: Json, policy: Policy) -> Json:
    # An earlier view is undone first: so a second application changes nothing, and another policy starts afresh.
    results = [hit if _MARKS.isdisjoint(hit) else _restored(hit) for hit in bundle["results"]]
    hits = [Hit(str(hit["snippet_id"]), _original_score(hit), hit.get("metadata") or {}) for hit in results]
    displaced, retained, _ = resolve(hits, policy)
    for index, (by, rule) in displaced.items():
        results[index] = _superseded(results[index], hits[index].score, results[by]["snippet_id"], rule)
    for index, (own, superior) in retained.items():
        marks = zip(_RETAINED_KEYS, (True, round(own, 6), round(superior, 6)), strict=True)
        results[index] = results[index] | dict(marks)
    view = bundle | {
        "results": results,
        "supersession_applied": bool(displaced),
        "supersession_count": len(displaced),
        "supersession_relevance_retained_count": len(retained),
        "supersession_policy_version": policy.versioned_name,
    }
    if bundle.get(SUMMARY) and (displaced or any("supersession_rule" in hit for hit in bundle["results"])):
        view[SUMMARY] = _summarised(bundle[SUMMARY], results, policy)
    return view


def _original_score(hit: Json) -> float:
    original = hit.get("support_score_original")
    return float((hit.get("support_score") if original is None else original) or 0)


def _supports(metadata: Json) -> bool:
    role = metadata.get("support_role")
    return isinstance(role, str) and role.strip().lower() == "supporting"


def _superseded(hit: Json, score: float, by: object, rule: str) -> Json:
    marked = {
        **hit,
        "support_score": 0.0,
        "superseded": True,
        "support_score_original": score,
        "superseded_by": by,
        "supersession_rule": rule,
    }
    if _supports(hit["metadata"]):
        marked["metadata"] = {**hit["metadata"], "support_role": "contextual", "superseded_downgrade": True}
    return marked


def _restored(hit: Json) -> Json:
    if "supersession_relevance_retained" in hit:
        hit = {key: value for key, value in hit.items() if key not in _RETAINED_KEYS}
    if "supersession_rule" not in hit:
        return hit
    plain = {key: value for key, value in hit.items() if key not in _SUPERSEDED_KEYS}
    plain["support_score"] = _original_score(hit)
    if (hit.get("metadata") or {}).get("superseded_downgrade"):
        plain["metadata"] = hit["metadata"] | {"support_role": "supporting"}
        del plain["metadata"]["superseded_downgrade"]
    return plain


def _summarised(rows: list[Json], results: list[Json], policy: Policy) -> list[Json]:
    supporting: dict[str, list[Json]] = defaultdict(list)
    for hit in results:
        if (metadata := hit.get("metadata")) and not hit.get("superseded") and _supports(metadata):
            supporting[group_of(metadata, policy)].append(hit)
    supporting.pop("", None)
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


def _checked(bundle: object, policy: Policy, name: str) -> Json:
    if not isinstance(bundle, dict) or not isinstance(bundle.get("results"), list):
        raise InputError(f'{name}: a bundle is an object whose "results" is a list of hits. Put them there.')
    for number, hit in enumerate(bundle["results"], 1):
        if fault := _fault(hit, policy):
            raise InputError(f"{name}, hit {number}: {fault}. Correct it, or remove the hit.")
    rows = bundle.get(SUMMARY)
    if rows is not None and not isinstance(rows, list):
        raise InputError(f'{name}: "{SUMMARY}" is not a list. Give it a row for each candidate_id.')
    for number, row in enumerate(rows or (), 1):
        if not isinstance(row, dict) or not isinstance(row.get("candidate_id"), str | int):
            raise InputError(f'{name}, row {number} of "{SUMMARY}": it has no "candidate_id". Add one.')
    return bundle


def _fault(hit: object, policy: Policy) -> str:
    if not isinstance(hit, dict):
        return "it is not an object"
    if not isinstance(hit.get("snippet_id"), (str, int)):
        return 'it has no "snippet_id"'
    for key in ("support_score", "support_score_original"):
        if key in hit and hit[key] is not None and not is_number(hit[key]):
            return f'"{key}" is not a number'
    metadata = hit.get("metadata")
    if metadata is None:
        return ""
    if not isinstance(metadata, dict):
        return '"metadata" is not an object'
    for key in policy.group_by:
        if key in metadata and isinstance(metadata[key], (list, dict)):
            return f'"{key}" is not one id'
    return ""
