"""A widget as a person reads it, and as a notebook saves it."""

import json
from functools import partial

from ipywidgets import Button
from ipywidgets.embed import dependency_state
from lxml import html

#: Markup, maths, Markdown and a formula, all of which must stay text.
AWKWARD = '<img src=x onerror="alert(1)"> costs $5 and $6 **net** =1+1'


def parsed(pane):
    return html.fragment_fromstring(pane if isinstance(pane, str) else pane.value, create_parent=True)


def words(pane):
    return " ".join(parsed(pane).text_content().split())


def texts(pane, class_name):
    return [" ".join(element.text_content().split()) for element in parsed(pane).find_class(f"wb-{class_name}")]


def saved_state(frame):
    return json.dumps(dependency_state(frame.box), ensure_ascii=False)


def from_browser(frame, **message):
    frame.actions._handle_custom_msg(message, [])


def still_seeing(frame):
    """Gives a function that makes the next action one on the view of now, as when the screen lags the kernel."""
    return partial(from_browser, frame, seen=frame.actions.view)


def offered(frame):
    """By label, a function that presses each button in sight, whether it is a widget or part of a pane."""
    found = {}

    def walk(widget):
        if widget.layout.display == "none":
            return
        if isinstance(widget, Button) and not widget.disabled:
            found[widget.description] = widget.click
        elif getattr(widget, "kind", "") == "pane":
            for button in parsed(widget).iter("button"):
                act = {"act": button.get("data-act"), "item": button.get("data-item")}
                found[button.text_content()] = partial(from_browser, frame, seen=frame.actions.view, **act)
        for child in getattr(widget, "children", ()):
            walk(child)

    walk(frame.box)
    return found


def press(frame, label):
    offered(frame)[label]()
