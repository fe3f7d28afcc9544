"""Lists and objects as Python prints them."""

import ast
import warnings
from typing import Any


class _Plain(ast.NodeTransformer):
    """`nan` becomes nothing, and `np.float64(1.0)` its value. Nothing is run."""

    def visit_Name(self, _: ast.Name) -> ast.AST:
        return ast.Constant(None)

    def visit_Call(self, node: ast.Call) -> Any:
        return self.visit(node.args[0]) if len(node.args) == 1 else ast.Constant(ast.unparse(node))


def literal(text: str) -> list[Any] | dict[Any, Any] | None:
    """None unless the text is a list or an object."""
    try:
        with warnings.catch_warnings(action="ignore"):
            found = ast.literal_eval(_Plain().visit(ast.parse(text, mode="eval")))
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return None
    return found if isinstance(found, list | dict) else None
