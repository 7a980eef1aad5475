"""A person accepts, edits or rejects the questions that a model wrote."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from workbench.display import Block, Result, Table, plural
from workbench.errors import InputError, at, did_you_mean
from workbench.lineage.reasons import default_author
from workbench.questions.checks import wording_of
from workbench.questions.files import ANSWERS, QuestionFiles
from workbench.store.questions import REVIEWS, WORDING_CAVEAT
from workbench.tables.columns import MAX_QUESTION_LENGTH


@dataclass(frozen=True, repr=False)
class QuestionSet(Result):
    """Model-written questions, each with its quotation and the state of its review."""

    files: QuestionFiles
    #: Whether every question is shown, as a review needs.
    whole: bool = False

    @property
    def rows(self) -> list[dict[str, Any]]:
        """People's own questions, if they have added any to the file, are not among them."""
        found = []
        for key, row in self.files.questions.items():
            if row["model_text"]:
                text, quote = row["text"] or row["model_text"], self.files.quotation(key)
                shared = round(wording_of(row["language"]).shared(text, quote), 2)
                found.append(
                    {"question_id": key, "text": text, "quote": quote, "document": row["document"]}
                    | {"shared_wording": shared, "review": self.files.review(key), "reviewed_by": row["reviewed_by"]}
                )
        return found

    def to_json(self) -> dict[str, Any]:
        rows = self.rows
        shares = [row["shared_wording"] for row in rows if row["review"] != "rejected"]
        return {
            "output": str(self.files.questions_path),
            "judgments": str(self.files.judgments_path),
            "written_by": "model",
            "reviews": dict.fromkeys(REVIEWS, 0) | Counter(row["review"] for row in rows),
            "shared_wording": round(fmean(shares), 2) if shares else None,
            "questions": rows,
        }

    def blocks(self) -> Iterator[Block]:
        facts = self.to_json()
        reviews = ", ".join(f"{count:,} {review}" for review, count in facts["reviews"].items() if count)
        yield f"{plural(len(facts['questions']), 'model-written question')}: {reviews}."
        if facts["shared_wording"] is not None:
            yield f"On average {facts['shared_wording']:.0%} of a question's terms are in its answer. {WORDING_CAVEAT}"
        yield Table("Questions", facts["questions"], whole=self.whole)


def review_questions(
    questions: Path | str,
    judgments: Path | str,
    *,
    accept: str | Sequence[str] = (),
    edit: Mapping[str, str] | None = None,
    reject: str | Sequence[str] = (),
    by: str | None = None,
) -> QuestionSet:
    """Shows the questions that `generate_questions` wrote. Given question ids, it first saves a review of those.

    Args:
        questions: The table of questions.
        judgments: The table of their judgments.
        accept: The ids of questions to keep. This also brings back a rejected one.
        edit: New words, by question id.
        reject: The ids of questions to leave out of the study. Their rows stay in the file.
        by: Who reviews. By default `WORKBENCH_AUTHOR`, or your login name.

    >>> made = workbench.generate_questions("data/sample/sources", endpoint, "q.csv", "j.csv", count=3)
    >>> first = made.held.rows[0]["question_id"]
    >>> workbench.review_questions("q.csv", "j.csv", edit={first: "Can I claim?"}, by="Ada").rows[0]["text"]
    'Can I claim?'
    """
    for path in map(Path, (questions, judgments)):
        if not path.is_file():
            raise InputError(f"{at(path)}: there is no such file. `workbench questions generate` writes it.")
    files = QuestionFiles.read(Path(questions), Path(judgments))
    accepted, rejected = ([ids] if isinstance(ids, str) else list(dict.fromkeys(ids)) for ids in (accept, reject))
    edited = {key: " ".join(text.split()) for key, text in (edit or {}).items()}
    for key, times in Counter([*accepted, *edited, *rejected]).items():
        if not files.questions.get(key, {}).get("model_text"):
            advice = did_you_mean(key, files.questions)
            raise InputError(f'{at(files.questions_path)}: it has no model-written question "{key}".{advice}')
        if not files.quotation(key):
            raise InputError(f'{at(files.judgments_path)}: it has no quotation for "{key}". Is this the right file?')
        if times > 1:
            raise InputError(f'"{key}" is named twice. Accept it, edit it or reject it.')
        if key in edited and not 0 < len(edited[key]) <= MAX_QUESTION_LENGTH:
            raise InputError(f'The new text of "{key}" must have from 1 to {MAX_QUESTION_LENGTH:,} characters.')
    kept = {key: files.questions[key]["text"] or files.questions[key]["model_text"] for key in accepted}
    if texts := kept | edited | dict.fromkeys(rejected, ""):
        for key, text in texts.items():
            _set(files, key, text, " ".join((by or "").split()) or default_author())
        files.write()
    return QuestionSet(files, whole=True)


def _set(files: QuestionFiles, question_id: str, text: str, reviewer: str) -> None:
    """Saves a reviewed question's text. An empty text withdraws the question and the model's label of it."""
    row = files.questions[question_id]
    grounds = {"reason": "", "by": ""} if text else {"reason": "withdrawn", "by": reviewer}
    shared = f"{wording_of(row['language']).shared(text, files.quotation(question_id)):.2f}" if text else ""
    row |= {"text": text, "shared_wording": shared, "reviewed_by": reviewer} | grounds
    for label in files.labels_of(question_id):
        if label["labelled_by"] == "model":
            label |= {"grade": (label["grade"] or ANSWERS) if text else ""} | grounds
