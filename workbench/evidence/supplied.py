"""Rationales that a person or a model supplies: reading them, and the validator that each must pass."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from workbench.cards.grounding import Source, find_quotation
from workbench.evidence.conventions import GENERAL
from workbench.evidence.hydration import hydrate_unit
from workbench.evidence.rationales import MAX_LENGTH
from workbench.evidence.unit_cache import UnitCache
from workbench.ranking.analyzers import Analyzer
from workbench.ranking.stopwords import read_stopwords
from workbench.store.packages import Line
from workbench.store.records import Stored
from workbench.store.store import Store
from workbench.tables.columns import QUESTION_ID, UNIT_ID, ColumnSpec
from workbench.tables.reader import read_table

#: By question id, then by unit id.
Supplied: TypeAlias = Mapping[str, Mapping[str, Line]]

#: The share of a line's own words that its unit must have. Below half, most of the line comes from elsewhere.
FOOTING = 0.5
_URL = re.compile(
    r"""(?:\b[a-z][a-z+.-]*://|\bwww\.|\b(?:[\w-]+\.)+(?:(?:com|org|net|gov|edu|int|eu|uk|io)\b|[a-z]{2,}/))[^\s"”)]*""",
    re.I,
)
_QUOTATION = re.compile(r'"([^"]+)"|“([^”]+)”|«([^»]+)»|(?<!\w)[\'‘](.+?)[\'’](?!\w)')
_MARKUP = re.compile(r"</?[a-z!][^>]*>|\]\(|```|^\s*[{\[]", re.I)
#: 77031, C1988 and 4.2.1 are paragraphs, and memo:3 is a unit; 28 and 2025 are more likely quantities.
_ID = re.compile(r"[A-Z]+\d{3,}|\d{5,}|\d+(?:\.\d+){2,}|[A-Za-z][\w.-]*:[~\w][^/]*")
_COLUMNS = [
    QUESTION_ID,
    UNIT_ID,
    ColumnSpec("rationale", ("reason", "why", "explanation", "text")),
    ColumnSpec("written_by", required=False),
]
_WRITERS = ("model", "people", "unstated")


class Validated(NamedTuple):
    """By unit id: the lines that pass, and why each other does not."""

    accepted: dict[str, Line]
    rejected: dict[str, str]


class Checks(NamedTuple):
    """What a protocol's stages and conventions settle about the validator."""

    #: The figures of a line that a source lacks.
    lacking: Callable[[Source, str], list[str]]
    rationale_words: str


_NEWEST = Checks(Source.lacks_quantities, GENERAL.rationale_words)


class SuppliedRationales(Stored):
    lines: dict[str, dict[str, Line]]


def write_rationales(store: Store, path: Path | None) -> str:
    """Freezes a table of rationales, if there is one. Packing validates each against its package."""
    lines: dict[str, dict[str, Line]] = {}
    for row in read_table(path, _COLUMNS) if path else ():
        own, unit_id = lines.setdefault(row.text("question_id"), {}), row.text("unit_id")
        line = Line(row["rationale"], row["written_by"].lower() or "unstated")
        if line.written_by not in _WRITERS:
            raise row.error(f'written_by is "{row["written_by"]}". Write "model" or "people".')
        if own.setdefault(unit_id, line) != line:
            raise row.error(f'question "{row["question_id"]}" has another rationale for "{unit_id}". Keep one.')
    return store.put(SuppliedRationales(lines=lines).to_bytes(), "supplied rationales", holds_source_text=bool(lines))


def load_rationales(store: Store, digest: str) -> Supplied:
    return SuppliedRationales.from_bytes(store.get(digest, "supplied rationales"), "The supplied rationales").lines


def validated(lines: Mapping[str, Line], positions: Iterable[int], cache: UnitCache) -> Validated:
    """What becomes of a question's supplied lines in a package of these units."""
    snapshot = cache.snapshot
    units = {cache[position].unit_id: hydrate_unit(snapshot, position) for position in positions}
    checks = Checks(cache.stages.rationale.lacking, cache.conventions.rationale_words)
    accepted, rejected = {}, {}
    for unit_id, line in lines.items():
        title = cache.document(units[unit_id]["document_id"]).get("title", "") if unit_id in units else ""
        if fault := rationale_fault(line.text, unit_id, units, title=title, ids=snapshot.positions, checks=checks):
            rejected[unit_id] = fault
        else:
            accepted[unit_id] = line
    return Validated(accepted, rejected)


def rationale_fault(
    line: str,
    unit_id: str,
    units: Mapping[str, Mapping[str, Any]],
    *,
    title: str = "",
    ids: Collection[str] = (),
    checks: Checks = _NEWEST,
) -> str | None:
    """Why a line may not stand as a unit's rationale, or `None` if it may. The reason never repeats the line.

    `units` are the package's, by id; `title` is that of the unit's document; `ids` are all those of the corpus.
    """
    if unit_id not in units:
        return "the package does not cite its unit"
    if not line.strip() or _MARKUP.search(line) or not _is_one_line(line):
        return "it is not one line of plain text"
    if len(line) > MAX_LENGTH:
        return f"it is longer than {MAX_LENGTH} characters"
    cited = set(units) | {unit["label"] for unit in units.values()}
    words = []
    for word in line.split():
        name = word.strip(".,;:()[]\"'“”‘’")
        if not (_ID.fullmatch(name) or (name in ids and len(name) > 4 and not name.isalpha())):
            words.append(word)
        elif name not in cited:
            return "it names an id that the package does not cite"
    unit = units[unit_id]
    return _invention(" ".join(words), f"{unit['heading']}\n{unit['text']}", title, checks)


def _is_one_line(line: str) -> bool:
    return not any(unicodedata.category(char) in ("Cc", "Cf", "Cs", "Zl", "Zp") for char in line)


def _invention(line: str, text: str, title: str, checks: Checks) -> str | None:
    if any(url.rstrip(".,;:") not in text for url in _URL.findall(line)):
        return "it has a URL that the unit does not contain"
    if any(not find_quotation("".join(quoted).strip(".,;: "), text) for quoted in _QUOTATION.findall(line)):
        return "it has a quotation that the unit does not contain"
    if checks.lacking(Source([text]), line):
        return "it has a date or number that the unit does not contain"
    if Source([text, title]).lacks_names(line):
        return "it has a name that the unit does not contain"
    analyzer = Analyzer("english", read_stopwords(None))
    own = set(analyzer.unit_terms(line)) - set(analyzer.unit_terms(checks.rationale_words))
    if not own or len(own.intersection(analyzer.unit_terms(f"{title}\n{text}"))) < FOOTING * len(own):
        return "its wording has no footing in the unit"
    return None
