"""The stages that have no second implementation, done again with the product's own code."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import orjson

from workbench.corpus.build import build_corpus
from workbench.errors import InputError
from workbench.protocol.draft import SOURCES
from workbench.protocol.opened import OpenProtocol
from workbench.store.arms import Ranking
from workbench.store.questions import Question
from workbench.store.reviews import FirstDifference
from workbench.store.snapshot import Snapshot
from workbench.store.store import PendingStore

_SHOWN_CHARACTERS = 160


def replay_packages(
    opened: OpenProtocol,
    questions: Sequence[Question],
    rankings: Mapping[tuple[str, str], Ranking],
    lines: Mapping[tuple[str, str], Mapping[str, Any]],
) -> tuple[FirstDifference | None, FirstDifference | None]:
    """The first difference in the packages, and the first in supersession, from the recorded rankings."""
    retriever = opened.retriever
    in_packages = in_supersession = None
    for arm in opened.frozen.arms:
        recorded = [rankings[arm.name, question.question_id] for question in questions]
        for record in retriever.records(arm.name, questions, recorded):
            was, due = lines[record.arm, record.question_id], orjson.loads(orjson.dumps(record.to_json()))
            if was != due:
                keys = [key for key in ("unit_ids", *due, *was) if key != "superseded"]
                in_packages = in_packages or _difference(was, due, keys)
                in_supersession = in_supersession or _difference(was, due, ["superseded"])
    return in_packages, in_supersession


def cuts_the_same(opened: OpenProtocol) -> bool:
    """Whether today's readers and segmenter make the frozen snapshot of the stored source files."""
    settings: dict[str, Any] = opened.frozen.settings
    prefix = "corpus.numbering"
    by_document = {
        key.removeprefix(f"{prefix}."): value for key, value in settings.items() if key.startswith(f"{prefix}.")
    }
    with TemporaryDirectory() as scratch:
        files = []
        seen: Counter[str] = Counter()
        for source in (file for file in opened.frozen.inputs if file.key == SOURCES):
            # A name's folders may be part of its document's id. A name from a bundle must not lead out of the scratch.
            parts = [part for part in re.split(r"[/\\]", source.name) if part not in ("", ".", "..")]
            files.append(Path(scratch, str(seen[source.name]), *parts))
            seen[source.name] += 1
            files[-1].parent.mkdir(parents=True, exist_ok=True)
            files[-1].write_bytes(opened.store.get(source.digest, source.name))
        try:
            words = Snapshot(opened.store, opened.frozen.corpus.snapshot).words
            snapshot = build_corpus(PendingStore(), files, settings.get(prefix, by_document), words).snapshot
        except InputError:
            return False
    return snapshot.digest == opened.frozen.corpus.snapshot


def _difference(was: Mapping[str, Any], due: Mapping[str, Any], keys: Sequence[str]) -> FirstDifference | None:
    key = next((key for key in keys if was.get(key) != due.get(key)), None)
    if key is None:
        return None
    pairs = zip([*was["unit_ids"], None], [*due["unit_ids"], None], strict=False)
    recorded, replayed = (str(line.get(key))[:_SHOWN_CHARACTERS] for line in (was, due))
    return FirstDifference(
        arm=due["arm"],
        question_id=due["question_id"],
        unit_id=next((second or first for first, second in pairs if first != second), None),
        explanation=f"For {key} the run has {recorded}, and replaying gives {replayed}.",
    )
