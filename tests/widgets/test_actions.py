"""An action applies to what was shown."""

from pathlib import Path

import pytest

from tests.widgets.reading import offered, press, still_seeing, words
from workbench.store.study import Study
from workbench.widgets.frame import Frame
from workbench.widgets.unsaved import field


class Queue(Frame):
    """Takes the first of a list that someone else can change."""

    def __init__(self):
        super().__init__("Queue", Study(Path("/study")))
        self.waiting, self.taken = ["a", "b", "c"], []
        self.view, self.note = self.pane(), field("Note")
        ask = self.button("Ask", lambda: self.ask(f"This takes {self.waiting[0]}.", "Take it", self.take))
        self.lay_out(self.view, self.note, self.button("Take", self.take), ask)
        self.renew()

    def renew(self):
        self.show(self.view, self.waiting[0])
        self.showing(first_item=self.waiting[0])

    def take(self):
        self.require_shown(first_item=self.waiting[0])
        self.taken.append(self.waiting.pop(0))
        self.renew()


@pytest.fixture
def queue():
    return Queue()


def test_an_action_on_a_changed_store_is_refused_keeps_the_text_and_renews_the_view(queue):
    queue.note.value = "mine"
    queue.waiting.pop(0)
    press(queue, "Take")
    assert (queue.taken, words(queue.view), queue.note.value) == ([], "b", "mine")
    assert "Nothing was saved: the first item changed" in words(queue.message)
    press(queue, "Take")
    assert queue.taken == ["b"]


def test_an_action_sent_before_the_screen_caught_up_is_refused(queue):
    lagging = still_seeing(queue)
    for _ in range(2):
        lagging()
        press(queue, "Take")
    assert queue.taken == ["a"]
    press(queue, "Take")
    assert queue.taken == ["a", "b"]


def test_a_question_records_only_on_yes_and_only_once(queue):
    press(queue, "Ask")
    assert (queue.taken, words(queue.message)) == ([], "This takes a.Take itCancel")
    yes = offered(queue)["Take it"]
    yes()
    yes()
    assert queue.taken == ["a"]


@pytest.mark.parametrize(
    "between",
    [lambda queue: press(queue, "Cancel"), lambda queue: press(queue, "Ask"), lambda queue: queue.waiting.pop(0)],
)
def test_a_yes_to_a_question_that_no_longer_stands_is_refused(queue, between):
    press(queue, "Ask")
    yes = offered(queue)["Take it"]
    between(queue)
    yes()
    assert (queue.taken, "Nothing was saved" in words(queue.message)) == ([], True)
