"""A DataFrame whose text stays text in a notebook. It has a module of its own, since pandas is slow to import."""

import pandas as pd


class TextFrame(pd.DataFrame):
    """Jupyter would typeset `$5 and $6` in a plain one as maths. Frames that are derived from this are of its kind."""

    @property
    def _constructor(self) -> type["TextFrame"]:
        return TextFrame

    def _repr_html_(self) -> str | None:
        with pd.option_context("display.html.use_mathjax", False):
            return pd.DataFrame(self)._repr_html_()  # type: ignore[operator, no-any-return]
