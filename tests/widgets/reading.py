"""A widget as a person reads it, and as a notebook saves it."""

import json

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
