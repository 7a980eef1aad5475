"""The frame that every widget stands in: its style, its messages, its static view and the limits of its state."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from importlib.resources import files
from typing import Any

import ipywidgets
from IPython.display import display
from markupsafe import Markup, escape

from workbench.debates.wording import author_key
from workbench.display import NO_MATHS
from workbench.errors import WorkbenchError, in_notebook_terms
from workbench.report.privacy import MAX_BRIEF_BYTES, PATH, private_values
from workbench.store.study import Study
from workbench.widgets.actions import Actions, StaleError
from workbench.widgets.cells import replace_earlier
from workbench.widgets.markup import Content, act, for_saving, html, shown, tag
from workbench.widgets.unsaved import Keys, Unsaved

#: JupyterLab can save a widget's state in the notebook. No widget has more than four panes that quote sources.
MAX_PANE_BYTES = MAX_BRIEF_BYTES // 5
#: A pane that is never saved has room for a long discussion.
MAX_UNSAVED_BYTES = 10 * MAX_PANE_BYTES
#: The options of a list are part of that state too.
MAX_OPTIONS = 300
OPTION_LENGTH = 140


class Frame:
    """A titled widget. A subclass makes its panes and controls with these methods, then calls `lay_out`.

    Users' text goes only into panes and options: ipywidgets typesets a `Label` or a `description` as maths.
    What a person types goes into an `unsaved.field`, and a comment, note or model's output into an `unsaved_pane`.

    A widget that writes calls `showing` when it has drawn, `require_shown` before it writes, and overrides `renew`.
    """

    def __init__(self, title: str, study: Study) -> None:
        self.title = title
        self.study = study
        self._static: list[ipywidgets.HTML] = []
        self._quiet = False
        # In a pane such a text is escaped, and highlighting may have split it.
        self._private = [
            (re.compile("(?:</?mark>)*".join(map(re.escape, form))), kind)
            for text, kind in private_values(study.root)
            for form in {text, str(escape(text))}
        ]
        self.message = self.unsaved_pane()
        #: What each `markup.act` does, by name. It is given the item that the button stood by.
        self.acts: dict[str, Callable[[str], object]] = {"yes": self._agree, "cancel": lambda _: None}
        self.actions = Actions(lambda name, item: self.guarded(lambda: self.acts[name](item))())
        #: The open question's action and the view that it was asked on; and how many have been asked.
        self._question: tuple[Callable[[], object], int] | None = None
        self._asked = 0
        self.box = ipywidgets.VBox()
        replace_earlier(self.box)
        self._live, self._twin = f"wb-live-{self.box.model_id}", f"wb-twin-{self.box.model_id}"
        for name in ("wb", self._live, *NO_MATHS.split()):
            self.box.add_class(name)

    def lay_out(self, *children: ipywidgets.Widget) -> None:
        """Puts the children under the title. Messages show at the foot unless `self.message` is among them."""
        foot = [] if self.message in children else [self.message]
        hidden = f":root:has(.{self._live}:not(.jupyter-widgets-disconnected)) .{self._twin} {{ display: none; }}"
        self.box.children = [ipywidgets.HTML(self._head(hidden)), *children, *foot, self.actions]

    def pane(self, *, static: bool = True) -> ipywidgets.HTML:
        """A place for `show`. The static view holds the static panes, in the order in which they were made."""
        made = ipywidgets.HTML().add_class("wb-pane")
        if static:
            self._static.append(made)
        return made

    def unsaved_pane(self) -> Unsaved:
        """A place for `show` that is neither in the static view nor in the saved state."""
        made = Unsaved()
        made.add_class("wb-pane")
        return made

    def show(self, pane: ipywidgets.HTML | Unsaved, *content: Content) -> None:
        page, saved = str(html(content)), not isinstance(pane, Unsaved)
        page = self.withheld(for_saving(page) if saved else page, saved=saved)
        if (size := len(page.encode())) > (MAX_PANE_BYTES if saved else MAX_UNSAVED_BYTES):
            page = tag("p.note.warn", f"This is too large for a widget to show ({size:,} bytes).")
        pane.value = str(page)

    def withheld(self, text: str, *, saved: bool = True) -> str:
        """Plain text or HTML, without the value of a secret variable, nor, if it is saved, this machine's folders."""
        for pattern, kind in self._private:
            if saved or kind != PATH:
                text = pattern.sub(f"[{kind}, withheld]", text)
        return text

    def say(self, text: str, tone: str = "good") -> None:
        """A message that stays until the next action."""
        self.show(self.message, tag(f"p.note.{tone}", text, role="alert" if tone == "bad" else "status"))

    def spell_as_stored(self, name: Unsaved, stored: Iterable[str]) -> None:
        """A name that differs from a stored one only in case or spacing is that person, and the field shows so."""
        same = sorted({each for each in stored if author_key(each) == author_key(name.value)})
        if same and name.value not in same:
            with self.quietly():
                name.value = same[0]

    def answer_in(self, pane: Unsaved) -> None:
        """Moves the messages to this pane, so that in a tall widget they show beside the control that was used."""
        self.message = pane

    def showing(self, **facts: object) -> None:
        """Names what is now on screen, such as `unit=..., assessor=..., set_of_labels=...`. Messages use the names."""
        self.actions.showing(facts)

    def require_shown(self, **now: object) -> None:
        """Refuses the action unless these facts, just read from the store, are those that the person acted on."""
        self.actions.require(now)

    def renew(self) -> None:
        """Reads the store and draws again, leaving what was typed. It is called after a stale action."""

    def ask(self, record: str, yes: str, action: Callable[[], object]) -> None:
        """For what cannot be undone: says what will be recorded, and acts only on `yes`. Any other action cancels.

        Time passes before the answer, so `action` calls `require_shown` itself.
        """
        self._asked += 1
        self._question = action, self.actions.acted_on()
        answers = tag("div", act(yes, "yes", str(self._asked)), act("Cancel", "cancel"))
        self.show(self.message, tag("div.note.warn.asks", record, answers, role="alertdialog", tabindex="-1"))

    def _agree(self, number: str) -> None:
        if self._question is None or number != str(self._asked):
            raise StaleError("Nothing was saved: that question is no longer open.")
        (action, self.actions.seen), self._question = self._question, None
        action()

    def guarded(self, action: Callable[[], object]) -> Callable[..., None]:
        """The action as a callback. Jupyter would send its errors to a log that nobody sees; this shows them."""

        def callback(*_: object) -> None:
            question, self.message.value = self._question, ""
            try:
                try:
                    action()
                except StaleError:
                    self.renew()
                    raise
            except WorkbenchError as error:
                self.say(in_notebook_terms(str(error)), "bad")
            except Exception as error:
                self.say(f"{type(error).__name__}: {error}", "bad")
            finally:
                self.actions.seen = None
                if self._question is question:
                    self._question = None

        return callback

    def button(self, label: str, action: Callable[[], object], **traits: Any) -> ipywidgets.Button:
        made = ipywidgets.Button(description=label, **traits)
        made.on_click(self.guarded(action))
        return made

    def keys(self, actions: Mapping[str, Callable[[], object]]) -> Keys:
        return Keys({key: self.guarded(action) for key, action in actions.items()})

    def stepper(self, label: str, action: Callable[[], object], tooltip: str) -> ipywidgets.Button:
        """A button on which every click counts, however fast. Other buttons treat a double click as one click."""
        return self.button(label, action, tooltip=tooltip).add_class("wb-step")

    def watch(self, control: ipywidgets.Widget, action: Callable[[], object]) -> None:
        """Calls the action when the control's value changes, except within `quietly`."""
        callback = self.guarded(action)
        control.observe(lambda _: None if self._quiet else callback(), "value")

    @contextmanager
    def quietly(self) -> Iterator[None]:
        """For setting controls from code, so that one action does not set off another."""
        before, self._quiet = self._quiet, True
        try:
            yield
        finally:
            self._quiet = before

    def static_panes(self) -> list[Markup]:
        """The parts of the static view, for a subclass to arrange otherwise."""
        return [tag("div.pane", Markup(pane.value)) for pane in self._static]

    def static_html(self) -> str:
        """What the widget shows now, for readers without a kernel."""
        foot = tag("p.muted", "A static view, as this first appeared. Run this cell in JupyterLab to use the controls.")
        classes = f"wb wb-static {self._twin} {NO_MATHS}"
        return f'<div class="{classes}">{self._head()}{html(self.static_panes())}{foot}</div>'

    def _head(self, style: str = "") -> str:
        return f"<style>{_style()}{style}</style>{tag('div.title', self.title)}"

    def _ipython_display_(self) -> None:
        """Two outputs, since JupyterLab shows an error for a widget whose kernel has gone, and never its HTML.

        The live widget hides its static twin for as long as it is on the page and has its kernel.
        """
        live = {**self.box._repr_mimebundle_(), "text/plain": repr(self)}
        display(live, {"text/html": self.static_html(), "text/plain": ""}, raw=True)  # type: ignore[no-untyped-call]

    def __repr__(self) -> str:
        return f"{self.title}: run this cell in JupyterLab to use it."


def row(*children: ipywidgets.Widget) -> ipywidgets.HBox:
    """Controls in a line, which wraps."""
    return ipywidgets.HBox(children).add_class("wb-row")


def offer(control: ipywidgets.Widget, possible: object) -> None:
    """Shows the control only while it can be used."""
    control.layout.display = None if possible else "none"


def options(pairs: Iterable[tuple[str, object]]) -> list[tuple[str, object]]:
    """Labels and values for a list, each label on one short line. The caller keeps to `MAX_OPTIONS`."""
    lines = ((" ".join(shown(label).split()), value) for label, value in pairs)
    return [(line if len(line) <= OPTION_LENGTH else line[:OPTION_LENGTH] + "…", value) for line, value in lines]


@cache
def _style() -> str:
    return " ".join(files("workbench.widgets").joinpath("frame.css").read_text("utf-8").split())
