"""Lists and objects in a table's cells, which pandas writes as Python shows them and not as JSON."""

import ast
import warnings
from typing import Any

from failtrail.sources.reading.records import embedded


class _Plain(ast.NodeTransformer):
    """`nan` becomes nothing, and `np.float64(1.0)` its value. Nothing is run."""

    def visit_Name(self, _: ast.Name) -> ast.AST:
        return ast.Constant(None)

    def visit_Call(self, node: ast.Call) -> Any:
        return self.visit(node.args[0]) if len(node.args) == 1 else ast.Constant(ast.unparse(node))


def structured(cell: Any) -> Any:
    """The list or object that a cell holds in either notation; anything else as it is."""
    value = embedded(cell)
    if not isinstance(value, str) or not value.startswith(("{'", "['", '["', "[{", '{"', "[(", "[[")):
        return value
    try:
        with warnings.catch_warnings(action="ignore"):
            found = ast.literal_eval(_Plain().visit(ast.parse(value, mode="eval")))
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return value
    return found if isinstance(found, list | dict) else value
