"""A long result, with its detail one click away."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

from markupsafe import Markup

from workbench.display import Block, Heading, Result, Table
from workbench.widgets.markup import html, tag


@dataclass(frozen=True, repr=False)
class _Part(Result):
    content: Sequence[Block]

    def to_json(self) -> None:
        return None

    def blocks(self) -> Sequence[Block]:
        return self.content


def folded(result: Result, at: str, summary: str) -> Markup:
    """The result up to the heading or table called `at`, and the rest under `summary`."""
    blocks = list(result.blocks())
    head = list(takewhile(lambda block: block != Heading(at) and not _is_table(block, at), blocks))
    rest = blocks[len(head) :]
    return html([_Part(head), tag("details", tag("summary", summary), _Part(rest)) if rest else None])


def _is_table(block: Block, title: str) -> bool:
    return isinstance(block, Table) and block.title == title
