"""Reviewing model-written questions, one at a time beside the quotation that labels each."""

from pathlib import Path
from typing import Any

from workbench.errors import InputError
from workbench.questions.review import review_questions
from workbench.store.study import Study, StudyLike, open_study
from workbench.study.browsing import within
from workbench.widgets.frame import Frame, row
from workbench.widgets.markup import badge, progress, tag
from workbench.widgets.picker import Picker
from workbench.widgets.unsaved import field

_TONES = {"unreviewed": "", "accepted": "good", "edited": "good", "rejected": "bad"}


def question_review(
    questions: Path | str, judgments: Path | str, *, reviewer: str | None = None, study: StudyLike = None
) -> "QuestionReview":
    """Accept, edit or reject each question that `generate_questions` wrote. Each decision is saved at once.

    Args:
        questions: The table of questions.
        judgments: The table of their judgments.
        reviewer: Your name. It can also be typed in the widget.
        study: The study's folder. By default the one that holds the current folder.

    >>> _ = workbench.generate_questions("data/sample/sources", endpoint, "q.csv", "j.csv", count=3)
    >>> widgets.question_review("q.csv", "j.csv", reviewer="Ada").name.value
    'Ada'
    """
    home = open_study(study)
    return QuestionReview(home, within(home, questions), within(home, judgments), reviewer)


class QuestionReview(Frame):
    def __init__(self, study: Study, questions: Path, judgments: Path, reviewer: str | None) -> None:
        super().__init__("Review of model-written questions", study)
        self._files = questions, judgments
        self.progress, self.question = self.pane(), self.unsaved_pane()
        self.name = field("Reviewer", reviewer)
        self.words = field("New words", hint="for Save edit").add_class("wb-grow")
        self.picker = Picker(self, "question", self._draw)
        buttons = {"Accept": self.accept, "Save edit": self.edit, "Reject": self.reject}
        self.lay_out(
            row(self.name),
            self.progress,
            row(*self.picker.controls),
            self.question,
            row(self.words),
            row(*(self.button(label, action) for label, action in buttons.items())),
        )
        self._read()
        self._draw(self._next_unreviewed(0))

    def accept(self) -> None:
        if self.words.value.strip():
            raise InputError("You have typed new words. Save the edit, or clear them to accept the question as it is.")
        self._save(accept=self._id)

    def edit(self) -> None:
        if not self.words.value.strip():
            raise InputError("Type the question's new words first.")
        self._save(edit={self._id: self.words.value})

    def reject(self) -> None:
        self._save(reject=self._id)

    def renew(self) -> None:
        self._read()
        self._draw(next((at for at, one in enumerate(self._rows) if one["question_id"] == self._id), 0))

    def _save(self, **review: Any) -> None:
        if not self.name.value.strip():
            raise InputError("Give your name as the reviewer, and press Enter.")
        with self.study.store.lock():
            now = {one["question_id"]: one for one in review_questions(*self._files).rows}
            self.require_shown(question=now.get(self._id))
            review_questions(*self._files, by=self.name.value, **review)
        self.words.value = ""
        self._read()
        self._draw(self._next_unreviewed(self.picker.index or 0))

    def _read(self) -> None:
        self._rows = review_questions(*self._files).rows
        if not self._rows:
            raise InputError(f"{self._files[0].name} holds no model-written question.")

    def _next_unreviewed(self, start: int) -> int:
        """From this one on and then from the top; or this one, where none is left."""
        order = [(start + step) % len(self._rows) for step in range(len(self._rows))]
        return next((at for at in order if self._rows[at]["review"] == "unreviewed"), order[0])

    def _draw(self, index: int) -> None:
        shown, total = self._rows[index], len(self._rows)
        self._id = shown["question_id"]
        self.words.turn_to(self._id)
        self.picker.fill(
            [f"{at} · {one['question_id']} · {one['review']}" for at, one in enumerate(self._rows, 1)], index
        )
        done = sum(one["review"] != "unreviewed" for one in self._rows)
        self.show(self.progress, progress(done, total, f"{done:,} of {total:,} reviewed."))
        review = " by ".join(filter(None, [shown["review"], shown["reviewed_by"]]))
        self.show(
            self.question,
            tag("p.question", shown["text"]),
            tag("p", badge("written by a model", "warn"), " ", badge(review, _TONES[shown["review"]])),
            tag("div.unit", tag("div.path", shown["document"]), tag("div.text", shown["quote"])),
            tag(
                "p.muted",
                f"The model chose this quotation. It has {shown['shared_wording']:.0%} of the question's terms.",
            ),
        )
        self.showing(question=shown)
