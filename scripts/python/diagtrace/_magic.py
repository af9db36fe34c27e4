"""%%diagtrace, for IPython and Jupyter."""

from __future__ import annotations

import ast
import importlib
import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from types import CodeType
from typing import Any

from ._block import trace
from ._cells import leading_blank_lines, register_magic_cell

_CALL = "get_ipython().run_cell_magic"


def _lines_above(shell: Any, cell: str) -> int:
    """Counts what the user sees above the cell's first statement, the magic's own line included."""
    typed = shell.history_manager.input_hist_raw[-1].rstrip()
    body = cell.strip()
    if body and typed.endswith(body):
        return max(typed[: -len(body)].count("\n"), 1)
    return 1 + leading_blank_lines(cell)


def _compile(shell: Any, cell: str) -> list[CodeType]:
    """Gives the code of the cell's statements, and then that of its last expression if any."""
    text = "# %%diagtrace\n" + "#\n" * (_lines_above(shell, cell) - 1) + shell.transform_cell(cell)
    name = register_magic_cell(shell, text)
    with shell.compile.extra_flags(ast.PyCF_ALLOW_TOP_LEVEL_AWAIT if shell.autoawait else 0):
        tree = shell.transform_ast(shell.compile.ast_parse(text, filename=name))
        last = []
        if tree.body and isinstance(tree.body[-1], ast.Expr) and not cell.rstrip().endswith(";"):
            last = [shell.compile(ast.Expression(tree.body.pop().value), name, "eval")]
        return [shell.compile(tree, name, "exec"), *last]


def _awaits(code: CodeType) -> bool:
    return bool(code.co_flags & inspect.CO_COROUTINE)


@contextmanager
def _reported(shell: Any, name: str) -> Iterator[None]:
    result = None
    try:
        with trace() as result:
            yield
    finally:
        if result is not None:
            if name:
                shell.user_ns[name] = result
            importlib.import_module("IPython.display").display(result)


def _run(shell: Any, name: str, codes: list[CodeType]) -> Any:
    __tracebackhide__ = True
    with _reported(shell, name):
        for code in codes:
            value = eval(code, shell.user_global_ns, shell.user_ns)
    return value


async def _run_awaiting(shell: Any, name: str, codes: list[CodeType]) -> Any:
    __tracebackhide__ = True
    with _reported(shell, name):
        for code in codes:
            value = eval(code, shell.user_global_ns, shell.user_ns)
            if _awaits(code):
                value = await value
    return value


def load_ipython_extension(shell: Any) -> None:
    """%load_ext diagtrace calls this."""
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
        codes = _compile(shell, cell)
        return (_run_awaiting if any(map(_awaits, codes)) else _run)(shell, name, codes)

    def await_if_needed(lines: list[str]) -> list[str]:
        """IPython never awaits a magic, so the call that it has made of the cell must do that."""
        if len(lines) != 1 or not lines[0].startswith(_CALL + "('diagtrace', "):
            return lines
        try:
            _, _, cell = ast.literal_eval(lines[0][len(_CALL) :])
            awaits = shell.should_run_async(cell, transformed_cell=shell.transform_cell(cell))
        except (SyntaxError, ValueError):
            return lines
        return ["await " + lines[0]] if awaits else lines

    shell.register_magic_function(diagtrace, "cell")
    shell.input_transformers_post.append(await_if_needed)
