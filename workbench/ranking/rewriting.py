"""Arms that may search for other words than the question's: from a table of rewrites, or from a function."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import Annotated, Any, ClassVar, Self, TypeVar

from pydantic import AfterValidator, JsonValue, model_validator

from workbench.display import plural
from workbench.errors import InputError, at
from workbench.pipeline.answers import Answer, Request, timed
from workbench.pipeline.user_code import file_of
from workbench.plugins import CallName
from workbench.ranking.kind import Arm, Freezing
from workbench.store.arms import FrozenArm
from workbench.store.questions import Question
from workbench.store.records import Extended, Model
from workbench.store.store import Store
from workbench.tables import columns
from workbench.tables.columns import MAX_QUESTION_LENGTH, ColumnSpec
from workbench.tables.reader import stream_table

_COLUMNS = (
    ColumnSpec("question_id", columns.OWN_QUESTION_ID.other_names),
    ColumnSpec("text", ("rewrite", "rewritten", *columns.QUESTION_TEXT.other_names)),
)


class Rewrite(Model):
    #: Frozen as the file's name alone.
    path: Annotated[str, AfterValidator(lambda path: PureWindowsPath(path).name)] = ""
    call: CallName | None = None
    options: dict[str, JsonValue] = {}  # noqa: RUF012

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if bool(self.path) == bool(self.call):
            raise ValueError('give one of path and call, as in rewrite = { path = "../data/rewrites.csv" }')
        return self


class RewritingSettings(Extended):
    added: ClassVar[tuple[str, ...]] = ("rewrite",)

    rewrite: Rewrite | None = None


S = TypeVar("S", bound=RewritingSettings)


class Rewriting(Arm[S]):
    fixed_settings: ClassVar[tuple[str, ...]] = ("rewrite",)

    @classmethod
    def describe(cls, settings: S) -> list[str]:
        source = settings.rewrite and (settings.rewrite.path or settings.rewrite.call)
        return [*super().describe(settings), *([f"on questions rewritten by {source}"] if source else [])]

    def asked(self, question: Question) -> str:
        """The words that are searched for. A question that a table has no row for keeps its own."""
        if self.settings.rewrite is None:
            return question.text
        if self.settings.rewrite.call:
            return str(self.answer("rewrite_answers", Request(question, [question.text]), self._rewriter))
        return self._rewrites.get(question.question_id, question.text)

    def requests(self, questions: Sequence[Question]) -> dict[str, list[Request]]:
        is_called = self.settings.rewrite and self.settings.rewrite.call
        return {"rewrite_answers": [Request(each, [each.text]) for each in questions]} if is_called else {}

    @classmethod
    def input_files(cls, stated: Mapping[str, Any], base: Path) -> dict[str, list[Path]]:
        rewrite = stated.get("rewrite")
        if not rewrite:
            return {}
        return {"rewrite": [file_of(rewrite["call"], base) if rewrite.get("call") else Path(base, rewrite["path"])]}

    def derive(self, freezing: Freezing) -> None:
        rewrite = self.settings.rewrite
        if rewrite and rewrite.call:
            source = [*self.keep_function("rewrite", rewrite.call, freezing), rewrite.options]
            requests = [Request(question, [question.text]) for question in freezing.asked]
            self.keep_answers("rewrite_answers", freezing, requests, self._rewriter, source)
        elif rewrite:
            [path] = freezing.files["rewrite"]
            texts, ids = _read_rewrites(path), [question.question_id for question in freezing.questions]
            kept = {question_id: texts[question_id] for question_id in ids if question_id in texts}
            if not kept:
                raise InputError(f"{at(path)}: no row names a question of this protocol. Check the column question_id.")
            faults = {
                "missing": [question_id for question_id in ids if question_id not in kept],
                "unknown": [question_id for question_id in texts if question_id not in kept],
                "reworded": [question_id for question_id in freezing.reworded_since(path) if question_id in kept],
            }
            self.keep_json("rewrites", {"texts": kept, **faults})

    @classmethod
    def notices(cls, frozen: FrozenArm, store: Store) -> list[str]:
        if "rewrites" not in frozen.derived:
            return []
        found = store.get_json(frozen.derived["rewrites"], "rewrites")
        wordings = {
            "missing": "has no rewrite for {}, and searches for their own words",
            "unknown": "leaves out rewrites of {} that the protocol lacks",
            "reworded": "keeps the old rewrite of {} whose words have changed since. Write the table again",
        }
        return [
            f'The arm "{frozen.name}" {wording.format(plural(len(ids), "question"))} (first: {ids[0]}).'
            for fault, wording in wordings.items()
            if (ids := found[fault])
        ]

    @cached_property
    def _rewrites(self) -> Mapping[str, str]:
        return dict(self.kept_json("rewrites")["texts"])

    def _rewriter(self) -> Callable[[Request], Answer]:
        rewrite = self.settings.rewrite
        assert rewrite is not None
        function = self.function("rewrite", rewrite.options)

        def answer(request: Request) -> Answer:
            text, seconds = timed(function, request, *request.texts)
            if not isinstance(text, str) or len(text) > MAX_QUESTION_LENGTH:
                raise InputError(
                    f"{rewrite.call} gave {text!r:.60} for {request.occasion}. "
                    f"Return a text of up to {MAX_QUESTION_LENGTH:,} characters."
                )
            if request.question.text.strip() and not text.strip():
                raise InputError(
                    f"{rewrite.call} gave an empty text for {request.occasion}. To keep its words, return them."
                )
            return Answer(text.encode(errors="replace").decode(), seconds)

        return answer


def _read_rewrites(path: Path) -> dict[str, str]:
    """A row with no text counts as no row."""
    texts: dict[str, str] = {}
    for row in stream_table(path, _COLUMNS):
        question_id, text = row.text("question_id"), row["text"]
        if len(text) > MAX_QUESTION_LENGTH:
            raise row.error(f"the text has {len(text):,} characters. Shorten it to {MAX_QUESTION_LENGTH:,}.")
        if text and texts.setdefault(question_id, text) != text:
            raise row.error(f'question "{question_id}" has another rewrite in an earlier row. Keep one.')
    return texts
