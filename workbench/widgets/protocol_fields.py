"""The controls of the protocol form: one for each setting, made from its schema."""

from collections.abc import Callable, Sequence
from functools import partial

import ipywidgets

from workbench.study.form_settings import Setting
from workbench.widgets.frame import Frame, options
from workbench.widgets.markup import shown
from workbench.widgets.unsaved import field

#: Where a key's own name says too little.
_LABELS: dict[tuple[str, ...], str] = {
    ("questions", "path"): "questions",
    ("judgments", "path"): "judgments",
    ("judgments", "labelled_by"): "labelled by",
    ("questions", "exposure"): "exposure",
    ("cut", "kind"): "cut",
}
_EXAMPLES = {
    "rewrite": 'such as { path = "../data/rewrites.csv" }',
    "where": 'such as { scope = "PIP" }',
    "call": "such as ../systems/search.py:search",
    "of": "by the names of arms",
}
_HINTS = {
    "path": "a file, from the study's folder",
    "paths": "files or folders, one to a line, such as data/manuals",
}


class Fields:
    """A column of controls. `on_change` takes the setting and what was typed or chosen."""

    def __init__(self, frame: Frame, on_change: Callable[[Setting, str], object]) -> None:
        self._frame, self._on_change = frame, on_change
        self.box = ipywidgets.VBox()
        #: By dotted key, those in sight.
        self.controls: dict[str, ipywidgets.Widget] = {}
        # A control is used again, since a new one would take the focus away.
        self._made: dict[tuple[tuple[str, ...], str], ipywidgets.Widget] = {}

    def fill(self, settings: Sequence[tuple[Setting, str, str]]) -> None:
        """Each setting with its stated value, and the one that holds where none is stated."""
        self.controls = {}
        with self._frame.quietly():
            for setting, text, default in settings:
                control = self.controls[".".join(setting.key)] = self._control(setting)
                if setting.form == "choice":
                    choices = dict.fromkeys(filter(None, (*setting.choices, text)))
                    offered = options([(f"({default})" if default else "–", ""), *((each, each) for each in choices)])
                    with control.hold_sync():
                        if list(control.options) != offered:
                            control.options = offered
                        control.value = text
                else:
                    hint = f"any of {', '.join(setting.choices)}" if setting.choices else _HINTS.get(setting.form, "")
                    hint = default if default not in ("", "{}", "[]") else _EXAMPLES.get(setting.key[-1], hint)
                    control.value, control.placeholder = text, self._frame.withheld(shown(hint))
        self.box.children = list(self.controls.values())

    def _control(self, setting: Setting) -> ipywidgets.Widget:
        if (made := self._made.get((setting.key, setting.form))) is None:
            own = setting.key[1:] if setting.key[0] in ("corpus", "budget", "decision") else setting.key
            label = _LABELS.get(setting.key, " ".join(own).replace("_", " "))
            if setting.form == "choice":
                made = ipywidgets.Dropdown(description=label)
            else:
                made = field(label, kind="lines" if setting.form == "paths" else "line")
            self._made[setting.key, setting.form] = made.add_class("wb-setting")
            self._frame.watch(made, partial(self._changed, setting, made))
        return made

    def _changed(self, setting: Setting, control: ipywidgets.Widget) -> None:
        self._on_change(setting, control.value or "")
