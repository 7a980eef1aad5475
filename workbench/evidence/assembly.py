"""From a record back to its package, with the text fetched from the store."""

from collections.abc import Iterator, Sequence

from workbench.errors import CheckError
from workbench.evidence.hydration import hydrate_unit, narrowed, position_of
from workbench.evidence.layout import Json, package_digest, path_of, unit_json
from workbench.evidence.package import Package
from workbench.evidence.rationales import hit_rationale
from workbench.evidence.unit_cache import UnitCache
from workbench.store.packages import Line, PackageRecord


def assemble(record: PackageRecord, cache: UnitCache, question: str) -> Package:
    positions = [position_of(cache.snapshot, unit_id) for unit_id in record.unit_ids]
    entries = [cache.entry(position, record.parts.get(cache[position].unit_id)) for position in positions]
    if package_digest(record, [entry.digest for entry in entries]) != record.digest:
        raise CheckError(
            f'The package of question "{record.question_id}" in arm "{record.arm}" does not match its digest: '
            "its record was changed, or it was made from another snapshot."
        )
    units = list(_units(record, cache, positions))
    documents = {unit["document_id"]: cache.document(unit["document_id"]) for unit in units}
    shown = [
        unit_json(entry.place, unit["rationale"], unit["rationale_by"], unit["path"], unit["text"])
        for entry, unit in zip(entries, units, strict=True)
    ]
    delivered = cache.deliver(record, positions, shown)
    return Package(question, record, delivered, units, documents)


def _units(record: PackageRecord, cache: UnitCache, positions: Sequence[int]) -> Iterator[Json]:
    # A record may have no ranks and matched. Its units then have no built rationale.
    ranks = dict(zip(record.unit_ids, record.ranks, strict=False))
    matched = dict(zip(record.unit_ids, record.matched, strict=False))
    unmatched = cache.stages.rationale.unmatched
    hits = {unit_id for unit_id, rank in ranks.items() if rank}
    for unit_id, position in zip(record.unit_ids, positions, strict=True):
        entry, step, masks = cache[position], record.steps.get(unit_id), matched.get(unit_id)
        built = hit_rationale(record.terms, masks, entry.role, entry.heading, unmatched) if masks else ""
        line = record.supplied.get(unit_id) or Line(built or (cache.link_rationale(step) if step else ""), "")
        unit = hydrate_unit(cache.snapshot, position)
        yield (narrowed(unit, record.parts[unit_id]) if unit_id in record.parts else unit) | {
            "rank": ranks.get(unit_id) or None,
            "rationale": line.text,
            "rationale_by": line.written_by,
            "path": path_of(step, record.steps, hits),
        }
