"""`external`: someone else's TREC run, frozen so that it is judged and compared like any arm."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from workbench.display import plural
from workbench.errors import InputError, at
from workbench.pipeline.hits import Hits, Ranked
from workbench.ranking.kind import Arm, Freezing, Part
from workbench.store.arms import FrozenArm
from workbench.store.questions import Question
from workbench.store.records import Model
from workbench.store.store import Store
from workbench.tables.files import MAX_TABLE_BYTES, open_text

#: Ids that a notice shows; the stored object has them all.
_SHOWN = 5


class ExternalSettings(Model):
    pass


class External(Arm[ExternalSettings]):
    kind = "external"
    title = "another system's ranking, read from a file"
    settings_type = ExternalSettings
    path_keys = ("path",)
    #: In which scores are compared. Version 1 follows trec_eval 9.
    precision: type[np.floating[Any]] = np.float32

    def rank(self, questions: Sequence[Question], depth: int) -> Hits:
        return Hits.of(self.collection.cut, (Ranked.of(*self._row(question)).top(depth) for question in questions))

    def parts(self, question: Question, position: int) -> list[Part]:
        hits = zip(*self._row(question), strict=True)
        return [Part("the run's score", "external run", score) for unit, score in hits if unit == position]

    @classmethod
    def input_files(cls, stated: Mapping[str, Any], base: Path) -> dict[str, list[Path]]:
        return {"path": [Path(base, stated["path"])]}

    def seconds_at_freezing(self, questions: Sequence[Question]) -> None:
        """The file does not say how long its system took."""

    def derive(self, freezing: Freezing) -> None:
        [path] = freezing.files["path"]
        store, positions = self.collection.store, self.collection.snapshot.positions
        asked = {question.question_id for question in freezing.questions}
        run: dict[str, dict[str, Any]] = {}
        left_out: dict[str, list[str]] = {"questions": [], "units": []}
        for written_id, scores in read_run(path).items():
            question_id = written_id if written_id in asked else unquote(written_id)
            if question_id not in asked:
                left_out["questions"].append(written_id)
                continue
            hits = [
                (positions.get(unit, positions.get(unquote(unit))), unit) for unit in trec_order(scores, self.precision)
            ]
            left_out["units"] += [unit for position, unit in hits if position is None]
            kept = {position: scores[unit] for position, unit in hits if position is not None}
            run[question_id] = {"positions": list(kept), "scores": list(kept.values())}
        if not any(row["positions"] for row in run.values()):
            raise InputError(
                f"{at(path)}: no line names both a question of this protocol and a unit of its corpus. "
                "`workbench units` lists the ids of the units."
            )
        if reworded := [question_id for question_id in freezing.reworded_since(path) if question_id in run]:
            left_out["reworded"] = reworded
        for question in freezing.questions if freezing.periods is not None else ():
            collection, own = freezing.arm_for(self, question).collection, run.get(question.question_id, {})
            for position in own.get("positions", ()):
                if not collection.in_force[collection.documents[position]]:
                    left_out.setdefault("not_in_force", []).append(collection.snapshot.unit_ids[position])
        self.keep(run=store.put_json(run, "external run"), left_out=store.put_json(left_out, "left out of a run"))

    @classmethod
    def notices(cls, frozen: FrozenArm, store: Store) -> list[str]:
        left_out = store.get_json(frozen.derived["left_out"], "left out of a run")
        wordings = {
            "questions": ("question", "leaves out {} that the protocol lacks"),
            "units": ("line", "leaves out {} whose unit the corpus lacks, so later hits move up"),
            "not_in_force": ("line", "leaves out {} in an edition that is not in force, so later hits move up"),
            "reworded": ("question", "keeps its old hits for {} reworded since its file was first frozen"),
        }
        return [
            f'The arm "{frozen.name}" {wording.format(plural(len(ids), noun))} (first: {", ".join(ids[:_SHOWN])}).'
            for what, (noun, wording) in wordings.items()
            if (ids := left_out.get(what))
        ]

    @cached_property
    def _run(self) -> Any:
        return self.collection.store.get_json(self.frozen.derived["run"], "external run")

    def _row(self, question: Question) -> tuple[list[int], list[float]]:
        row = self._run.get(question.question_id)
        if row is None:
            return [], []
        kept = self.collection.in_force[self.collection.documents[row["positions"]]].tolist()
        return list(compress(row["positions"], kept)), list(compress(row["scores"], kept))


class ExternalInDoubles(External):
    """As trec_eval 10."""

    version = 2
    precision = np.float64


def read_run(path: Path) -> dict[str, dict[str, float]]:
    """The score of each unit for each question, from lines of `question Q0 unit rank score tag`."""
    run: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for row, question_id, unit_id, score in _lines(path):
        if unit_id in run[question_id]:
            raise InputError(f'{at(path, row)}: "{unit_id}" is ranked twice for question "{question_id}". Keep one.')
        run[question_id][unit_id] = score
    return run


def trec_order(scores: Mapping[str, float], precision: type[np.floating[Any]]) -> list[str]:
    """As trec_eval sorts: by score, then by id, both descending. Stated ranks do not count."""
    with np.errstate(over="ignore"):
        rounded = np.array(list(scores.values()), precision).tolist()
    return [unit_id for _, unit_id in sorted(zip(rounded, scores, strict=True), reverse=True)]


def _lines(path: Path) -> Iterator[tuple[int, str, str, float]]:
    with open_text(path, MAX_TABLE_BYTES) as file:
        for row, line in enumerate(file, 1):
            if not line.strip() or line.startswith("#"):
                continue
            try:
                question_id, _, rest = line.split(maxsplit=2)
                unit_id, _, written_score, _ = rest.rsplit(maxsplit=3)
                score = float(written_score)
            except ValueError:
                score = math.nan
            if not math.isfinite(score):
                raise InputError(
                    f"{at(path, row)}: it is not a line of a TREC run. "
                    "Write question, Q0, unit, rank, score (a finite number) and tag, with spaces between."
                )
            yield row, question_id, unit_id, score
