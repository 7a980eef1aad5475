"""The judging widget's search of the corpus, for the answers that a pool missed."""

from collections.abc import Callable, Iterator

import ipywidgets
from markupsafe import Markup

from workbench.cards.bounds import clip
from workbench.errors import InputError
from workbench.judging.assessing import Judging
from workbench.judging.assessors import Assessor
from workbench.judging.labels import Pair
from workbench.judging.searching import CorpusSearch
from workbench.judging.unanswered import Unanswered, unanswered
from workbench.widgets.frame import Frame, row
from workbench.widgets.markup import act, badge, highlighted, tag
from workbench.widgets.picker import Picker
from workbench.widgets.unsaved import field

HITS = 10
#: The characters of a hit that are shown, and how many of them come before its first match.
_EXCERPT, _LEAD = 110, 30


class Finder:
    """A question, the words searched for, and the hits. `on_choice` is called when `pair` changes."""

    def __init__(self, frame: Frame, on_choice: Callable[[], object], on_no_answer: Callable[[], object]) -> None:
        self._frame, self._on_choice = frame, on_choice
        self.question = Picker(frame, "question", lambda _: self._turn())
        self.words = field("Search", hint="words, an exact phrase or a unit's id; then Enter", kind="request")
        self.quote = field("Quotation", hint="optional: paste just the words that answer").add_class("wb-grow")
        self.hits = frame.unsaved_pane()
        self.box = ipywidgets.VBox(
            [
                row(*self.question.controls, frame.button("Next with nothing relevant", self._next_open)),
                row(self.words.add_class("wb-grow"), frame.button("There is no answer", on_no_answer)),
                row(self.quote.add_class("wb-to-keys")),
            ]
        )
        frame.watch(self.words, self._find)
        frame.acts["hit"] = self._choose

    def open(self, judging: Judging) -> None:
        self._judging, self.search = judging, CorpusSearch(judging)
        self._ids, self._found = list(judging.questions), list[str]()
        self.lacking = Unanswered([], [], [])
        self.pair: Pair | None = None
        self.question.fill([], None)

    @property
    def question_id(self) -> str:
        return self._ids[self.question.index or 0]

    def start(self, assessor: Assessor, question_id: str = "") -> None:
        """Goes to this question; by default the first that lacks an answer, from the one in view."""
        self._list_questions(assessor)
        self.question.set(self._ids.index(question_id) if question_id else self._open_from(self.question.index or 0))
        self._clear()

    def marks(self, text: str) -> list[tuple[int, int]]:
        return self.search.marks(self.words.value, text)

    def draw(self, assessor: Assessor) -> None:
        self._list_questions(assessor)
        self._frame.show(self.hits, tag("div.hits", self._hits(assessor)) if self._found else None)

    def _list_questions(self, assessor: Assessor) -> None:
        self.lacking = unanswered(self._judging, assessor)
        states = dict.fromkeys(self.lacking.open, "nothing relevant yet · ")
        states |= dict.fromkeys(self.lacking.no_answer, "no answer · ")
        labels = [f"{key} · {states.get(key, '')}{text}" for key, text in self._judging.questions.items()]
        self.question.fill(labels, self.question.index or 0)

    def _hits(self, assessor: Assessor) -> Iterator[Markup]:
        for unit_id in self._found:
            pair = self.question_id, unit_id
            unit, own = self._judging.show(pair), self._judging.label_by(assessor, pair)
            text = " ".join(unit.text.split())
            first = next(iter(self.marks(text)), (0, 0))[0]
            start = text.rfind(" ", 0, max(0, first - _LEAD)) + 1
            excerpt = "…" * bool(start) + clip(text[start:], _EXCERPT)
            yield tag(
                "div.hit.chosen" if pair == self.pair else "div.hit",
                act(unit_id, "hit", unit_id, aria_pressed=str(pair == self.pair).lower()),
                own and badge(f"you gave {'not sure' if own.grade is None else own.grade}"),
                tag("div.muted", highlighted(excerpt, self.marks(excerpt))),
            )

    def _open_from(self, start: int) -> int:
        """The first question without an answer, starting again at the end; or else the one in view."""
        indices = [self._ids.index(key) for key in self.lacking.open]
        return min(indices, key=lambda index: (index < start, index), default=self.question.index or 0)

    def _next_open(self) -> None:
        if not self.lacking.open:
            raise InputError("Every question has a relevant unit, or a record of no answer.")
        self.question.pick(self._open_from((self.question.index or 0) + 1))

    def _clear(self) -> None:
        self._found, self.pair = [], None
        with self._frame.quietly():
            self.words.value = ""

    def _turn(self) -> None:
        self._clear()
        self._on_choice()

    def _find(self) -> None:
        self._found = self.search.find(self.words.value, HITS, self.question_id)
        self.pair = (self.question_id, self._found[0]) if self._found else None
        self._on_choice()

    def _choose(self, unit_id: str) -> None:
        self._frame.require_shown(question=self.question_id)
        self.pair = self.question_id, unit_id
        self._on_choice()
