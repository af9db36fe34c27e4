"""%%diagtrace, for IPython and Jupyter."""

from __future__ import annotations

import ast
import importlib
from typing import Any

from ._block import trace
from ._cells import leading_blank_lines, register_magic_cell


def _lines_above(shell: Any, cell: str) -> int:
    """Counts what the user sees above the cell's first statement, the magic's own line included."""
    typed = shell.history_manager.input_hist_raw[-1].rstrip()
    body = cell.strip()
    if body and typed.endswith(body):
        return max(typed[: -len(body)].count("\n"), 1)
    return 1 + leading_blank_lines(cell)


def _compile(shell: Any, cell: str) -> tuple[Any, Any]:
    """Gives the code of the cell's statements, and that of its last expression or None."""
    text = "# %%diagtrace\n" + "#\n" * (_lines_above(shell, cell) - 1) + shell.transform_cell(cell)
    name = register_magic_cell(shell, text)
    tree = shell.transform_ast(shell.compile.ast_parse(text, filename=name))
    last = None
    if tree.body and isinstance(tree.body[-1], ast.Expr) and not cell.rstrip().endswith(";"):
        last = shell.compile(ast.Expression(tree.body.pop().value), name, "eval")
    return shell.compile(tree, name, "exec"), last


def load_ipython_extension(shell: Any) -> None:
    """%load_ext diagtrace calls this."""
    display = importlib.import_module("IPython.display").display
    usage_error = importlib.import_module("IPython.core.error").UsageError

    def diagtrace(line: str, cell: str) -> Any:
        """Traces the cell, and shows its report.

        Usage: %%diagtrace [NAME]

        NAME becomes a variable that holds the result, with its lines, shapes, findings and path.
        """
        __tracebackhide__ = True
        name = line.partition("#")[0].strip()
        if name and not name.isidentifier():
            raise usage_error(f"%%diagtrace takes the name of a variable or nothing, not {name!r}")
        statements, last = _compile(shell, cell)
        result = None
        try:
            with trace() as result:
                exec(statements, shell.user_global_ns, shell.user_ns)
                return eval(last, shell.user_global_ns, shell.user_ns) if last else None
        finally:
            if result is not None:
                if name:
                    shell.user_ns[name] = result
                display(result)

    shell.register_magic_function(diagtrace, "cell")
