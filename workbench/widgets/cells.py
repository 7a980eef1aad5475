"""What the kernel knows of the cell that it is running."""

from collections.abc import Iterator
from typing import Any

import ipywidgets
from IPython.core.getipython import get_ipython

#: By cell, each widget that it made, with the id of the execution that made it.
_MADE: dict[str, list[tuple[str, ipywidgets.Widget]]] = {}


def unattended() -> bool:
    """A front end with nobody at it, such as papermill, tells the kernel that it may not ask for input."""
    return _request().get("content", {}).get("allow_stdin") is False


def replace_earlier(widget: ipywidgets.Widget) -> None:
    """Closes what earlier executions of this cell made, which would otherwise pile up in the saved state."""
    request = _request()
    if cell := request.get("metadata", {}).get("cellId"):
        execution = request["header"]["msg_id"]
        made = _MADE.get(cell, [])
        for part in (part for by, earlier in made if by != execution for part in _parts(earlier)):
            part.close()
        _MADE[cell] = [*(each for each in made if each[0] == execution), (execution, widget)]


def _request() -> dict[str, Any]:
    return getattr(get_ipython(), "parent_header", {})


def _parts(widget: ipywidgets.Widget) -> Iterator[ipywidgets.Widget]:
    yield widget
    yield from (getattr(widget, name) for name in ("layout", "style") if widget.has_trait(name))
    for child in getattr(widget, "children", ()):
        yield from _parts(child)
