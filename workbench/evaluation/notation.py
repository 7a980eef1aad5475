"""Reads a measure's name, such as `P(rel=2)@5`, into its ir-measures object.

`ir_measures.parse_measure` uses `ast.Num`, which Python 3.14 has removed.
"""

from __future__ import annotations

import ast
from typing import Any


def parse_measure(name: str) -> Any:
    """Raises `NameError` for a measure that ir-measures lacks, and `ValueError` for what is not in its notation."""
    from ir_measures.measures import registry

    try:
        node = ast.parse(name.rstrip("; \n"), mode="eval").body
    except SyntaxError:
        raise ValueError("it is not of the form Name(parameter=value)@cutoff") from None
    at, keywords = None, []
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.MatMult):
        at, node = _value(node.right), node.left
    if isinstance(node, ast.Call):
        if node.args or not all(keyword.arg for keyword in node.keywords):
            raise ValueError("each parameter needs its name, as in P(rel=2)@5")
        keywords, node = node.keywords, node.func
    if not isinstance(node, ast.Name):
        raise ValueError("it is not of the form Name(parameter=value)@cutoff")
    if node.id not in registry:
        raise NameError(node.id)
    measure = registry[node.id](**{str(keyword.arg): _value(keyword.value) for keyword in keywords})
    return measure if at is None else measure @ at


def _value(node: ast.expr | None) -> Any:
    if isinstance(node, ast.Constant):
        return node.value
    if isinstance(node, ast.Dict):
        return {_value(key): _value(value) for key, value in zip(node.keys, node.values, strict=True)}
    raise ValueError("a value must be a number without a sign, a quoted text, True, False or a mapping of these")
