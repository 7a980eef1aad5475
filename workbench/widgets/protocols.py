"""The protocol form: files, arms, cuts and the decision, beside the TOML that they make and its changes."""

from pathlib import Path
from typing import Any

import ipywidgets
from markupsafe import Markup

from workbench.display import plural
from workbench.errors import InputError, in_notebook_terms
from workbench.protocol.lookup import ProtocolLike
from workbench.ranking.registry import KINDS
from workbench.store.study import Study, StudyLike, open_study
from workbench.study.editing import Line, ProtocolEdit, as_stated, as_typed, protocol_path
from workbench.study.form_settings import Setting, arm_settings, protocol_settings, stated_at
from workbench.study.freezing import Outlook, freeze_with_new_reason, outlook
from workbench.widgets.frame import Frame, offer, options, row
from workbench.widgets.markup import Content, for_saving, tag
from workbench.widgets.protocol_fields import Fields
from workbench.widgets.unsaved import field

_NAME, _KIND = Setting(("name",), "text"), Setting(("kind",), "choice", tuple(KINDS))
#: The first part of the form. The other keys of these tables are under "More".
_FIRST = ("corpus.sources", "questions.path", "questions.exposure", "judgments.path", "judgments.labelled_by")
#: Lines of the file that are shown around each change.
_AROUND = 2


class ProtocolForm(Frame):
    def __init__(self, study: Study, path: Path) -> None:
        super().__init__("Protocol form", study)
        self.edit = ProtocolEdit(study, path)
        self.protocol = ipywidgets.Dropdown(description="Protocol")
        self.new_name = field("Or a new one", hint="its name, and Enter", kind="request")
        self.watch(self.protocol, lambda: self._open(self._paths[self.protocol.value]))
        self.watch(self.new_name, self._open_new)

        inputs = [each for table in ("corpus", "questions", "judgments") for each in protocol_settings(table)]
        first = [each for each in inputs if ".".join(each.key) in _FIRST]
        self._parts = {
            "Files": [*protocol_settings()[:1], *first],
            "Decision": [*protocol_settings()[1:], *protocol_settings("decision"), *protocol_settings("budget")],
            "More inputs": [each for each in inputs if each not in first],
        }
        self.part = ipywidgets.Dropdown(options=["Files", "Arms", "Decision", "More inputs"], description="Part")
        self.watch(self.part, self._draw)
        self.fields = Fields(self, self._change)
        self.arm = ipywidgets.Dropdown(description="Arm")
        self.watch(self.arm, self._draw)
        self.arms = row(self.arm, self.button("Add an arm", self._add), self.button("Remove it", self._remove))

        self.toml, self.state = self.unsaved_pane(), self.unsaved_pane()
        self.reason = field("Reason", hint="why this version differs from the last").add_class("wb-grow")
        self.save, self.discard = self.button("Save", self._save), self.button("Discard edits", self._discard)
        self.freeze = self.button("Freeze…", lambda: self._offer_freeze(refresh=False))
        self.derive = self.button("Derive anew…", lambda: self._offer_freeze(refresh=True))
        hint = ipywidgets.HTML(
            str(tag("p.muted", "An empty field takes its default, which shows in grey or brackets."))
        )
        self.lay_out(
            row(self.protocol, self.new_name, self.part).add_class("wb-compact"),
            ipywidgets.Box(
                [
                    ipywidgets.VBox([self.arms.add_class("wb-compact"), self.fields.box, hint]),
                    ipywidgets.VBox([self.toml]).add_class("wb-sticky"),
                ]
            ).add_class("wb-form"),
            self.state,
            row(self.reason, self.save, self.discard, self.freeze, self.derive, self.button("Refresh", self.renew)),
        )
        self._draw()

    def renew(self) -> None:
        self.edit.reload()
        self._draw()

    def static_panes(self) -> list[Markup]:
        return [Markup(self.withheld(for_saving(pane.value))) for pane in (self.toml, self.state)]

    def _open(self, path: Path) -> None:
        try:
            if path != self.edit.path and self.edit.has_edits:
                raise InputError(f"{self.edit.path.name} has unsaved edits. Save or discard them first.")
            if path != self.edit.path:
                self.edit, self.reason.value = ProtocolEdit(self.study, path), ""
        finally:
            self._draw()

    def _open_new(self) -> None:
        name = self.new_name.value.strip()
        with self.quietly():
            self.new_name.value = ""
        self._open(protocol_path(self.study, name))

    def _change(self, setting: Setting, typed: str) -> None:
        value, arm = setting.value_of(typed), self.arm.value if self.part.value == "Arms" else None
        try:
            if arm and setting.key == _NAME.key:
                self.edit.rename_arm(arm, value or "")
                arm = value
            elif arm and setting.key[-1] == "kind":
                self.edit.set_kind(arm, setting.key, value)
            else:
                self.edit.set(setting.key, self._paths_as(as_stated, setting, value), arm)
        finally:
            self._draw(arm)

    def _paths_as(self, spelt: Any, setting: Setting, value: Any) -> Any:
        if isinstance(value, list) and setting.form == "paths":
            return [self._paths_as(spelt, setting, each) for each in value]
        is_path = isinstance(value, str) and setting.form in ("path", "paths")
        return spelt(self.study, self.edit.path.parent, value) if is_path else value

    def _add(self) -> None:
        self._draw(self.edit.add_arm(self.arm.value))

    def _remove(self) -> None:
        self.require_shown(chosen_arm=self.arm.value)
        self.edit.remove_arm(self.arm.value)
        self._draw()

    def _discard(self) -> None:
        self.edit.discard()
        self._draw()

    def _save(self) -> None:
        self.require_shown(protocol=self.edit.path, protocol_file=self.edit.on_disk())
        self.edit.save()
        self._draw()
        self.say(f"Saved {self.edit.path.name}.")

    def _require_as_shown(self) -> Outlook:
        self.require_shown(protocol=self.edit.path, protocol_file=self.edit.on_disk(), protocol_text=self.edit.text)
        now = outlook(self.study, self.edit.draft())
        self.require_shown(frozen_version=now.head, content_of_an_input=now.inputs, set_of_reviews=now.reviewed)
        return now

    def _offer_freeze(self, *, refresh: bool) -> None:
        now, reason = self._require_as_shown(), self.reason.value.strip()
        if now.changes and not reason:
            raise InputError("Say under Reason why this version differs from the last.")
        if now.reviewed and not reason:
            reason = f"Takes in the boundary reviews of {', '.join(now.reviewed)}."

        def record() -> None:
            self._require_as_shown()
            frozen = freeze_with_new_reason(self.edit.path, reason=reason, refresh=refresh, study=self.study)
            self.reason.value = ""
            self._draw()
            self.show(self.message, tag("div.note.good.result", frozen, role="status"))

        anew = "Units, cards and models' answers are derived anew. If any differs, this" if refresh else "This"
        why = f", with the reason “{reason}”" if reason else ""
        self.ask(f"{anew} records {now.name} version {now.version + 1} for good{why}.", "Freeze", record)

    def _draw(self, arm: str | None = None) -> None:
        edit, problem, now = self.edit, "", None
        try:
            now = outlook(self.study, edit.draft())
        except InputError as error:
            problem = in_notebook_terms(str(error))
        self._paths = sorted({*self.study.protocol_files(), edit.path})
        with self.quietly():
            _choose(
                self.protocol, [(path.stem, at) for at, path in enumerate(self._paths)], self._paths.index(edit.path)
            )
            wanted = [name for name in (arm, self.arm.value, *reversed(edit.arms)) if name in edit.arms]
            _choose(self.arm, [(name, name) for name in edit.arms], next(iter(wanted), None))
        self._fill(now)
        self.show(self.toml, _toml_view(edit))
        self.show(self.state, tag("p.note.bad", problem) if now is None else _state_view(edit, now))
        ready = now is not None and not edit.changed
        offer(self.arms, self.part.value == "Arms")
        offer(self.save, edit.changed)
        offer(self.discard, edit.has_edits)
        offer(self.freeze, ready and now and (now.changes or not now.head))
        offer(self.derive, ready and now and now.head)
        offer(self.reason, ready and now and now.head)
        self.showing(
            protocol=edit.path,
            protocol_file=edit.read,
            protocol_text=edit.text,
            chosen_arm=self.arm.value,
            frozen_version=now and now.head,
            content_of_an_input=now and now.inputs,
            set_of_reviews=now and now.reviewed,
        )

    def _fill(self, now: Outlook | None) -> None:
        values, prefix, name = self.edit.values, "", self.arm.value
        if self.part.value != "Arms":
            settings = self._parts[self.part.value]
        elif name is None:
            settings = []
        else:
            values, prefix = self.edit.arms[name], f"arms.{name}."
            parent = Setting(("builds_on",), "choice", tuple(other for other in self.edit.arms if other != name))
            settings = [_NAME, _KIND, parent, *arm_settings(values)]
        in_force = now.settings if now else {}
        self.fields.fill(
            [
                (
                    each,
                    each.text_of(self._paths_as(as_typed, each, stated := stated_at(values, each.key))),
                    "" if stated is not None else each.text_of(in_force.get(prefix + ".".join(each.key), each.default)),
                )
                for each in settings
            ]
        )


def _choose(control: ipywidgets.Dropdown, pairs: list[tuple[str, Any]], value: object) -> None:
    with control.hold_sync():
        if list(control.options) != (offered := options(pairs)):
            control.options = offered
        control.value = value


def _toml_view(edit: ProtocolEdit) -> Content:
    """The changes stand first, so that they are in sight however long the file is."""
    lines = edit.lines()
    near = {at + by for at, line in enumerate(lines) if line.change for by in range(-_AROUND, _AROUND + 1)}
    changes = tag("h4", "Unsaved changes"), _lines([line for at, line in enumerate(lines) if at in near])
    title = edit.path.name + (", not yet saved" if edit.read is None else "")
    return changes if near else None, tag("h4", title), _lines([line for line in lines if line.number])


def _lines(lines: list[Line]) -> Markup:
    def view(line: Line) -> Markup:
        cells = tag("span.number", str(line.number or "")), tag("span", line.change), tag("span", line.text)
        return tag({"": "div", "+": "div.good", "−": "div.bad"}[line.change], cells)

    return tag("div.toml", map(view, lines), tabindex="0", role="group", aria_label="TOML")


def _state_view(edit: ProtocolEdit, now: Outlook) -> Content:
    if now.head is None:
        standing = "It is not frozen yet."
    elif now.changes:
        standing = f"It differs from the frozen version {now.version}:"
    else:
        standing = f"It is frozen as version {now.version}." + (f" Reason: {now.reason}" if now.reason else "")
    waiting = f"The boundary reviews of {plural(len(now.reviewed), 'unit')} are not in it. “Derive anew” takes them in."
    return (
        tag("p", standing),
        tag("ul", (tag("li", change) for change in now.changes)),
        tag("p", "Save your edits, and then you can freeze them.") if edit.changed else None,
        tag("p.note.warn", waiting) if now.reviewed else None,
    )


def protocol_form(protocol: ProtocolLike = None, *, study: StudyLike = None) -> ProtocolForm:
    """A form that edits a protocol file, and can freeze it.

    Args:
        protocol: A protocol's name or file. A new name starts a protocol. By default the study's first.
        study: The study's folder. By default the one that holds the current folder.

    >>> widgets.protocol_form("sample").protocol.label
    'sample'
    """
    home = open_study(study)
    if protocol is None:
        return ProtocolForm(home, min(home.protocol_files(), default=home.protocols / "mine.toml"))
    found = (path.resolve() for path in (Path(protocol), home.root / protocol) if path.is_file())
    return ProtocolForm(home, next(found, None) or protocol_path(home, protocol))
