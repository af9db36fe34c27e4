"""Saving the text of IPython's cells beside a trace, since they have no files.

analyzer/input/trace/notebook_cells.h describes what diag-analyze looks for.
"""

from __future__ import annotations

import ast
import linecache
import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any, NamedTuple

# An earlier cell can run again only through a function or a generator.
_MAY_RUN_LATER = re.compile(r"\b(def|lambda|for)\b")

# What IPython makes of %name and %%name, and of !command.
_MAGIC_CALL = re.compile(r"get_ipython\(\)\.run_(line|cell)_magic\('(\w+)', (.*)\)")
_SHELL_CALL = re.compile(r"get_ipython\(\)\.(system|getoutput)\(.*")

# A string that is not closed runs to the end of its line, or with three quotes of the cell.
_COMMENT_OR_STRING = re.compile(
    r"""#[^\n]*|('{3}|"{3})(?:\\.|[^\\])*?(?:\1|\Z)|(['"])(?:\\.|[^\\])*?(?:\2|$)""", re.S | re.M
)


class Cell(NamedTuple):
    number: int
    text: str


# By the file name that their code was compiled with.
_magic_cells: dict[str, Cell] = {}


def leading_blank_lines(text: str) -> int:
    """IPython drops these before it compiles a cell."""
    return text[: len(text) - len(text.lstrip())].count("\n")


def last_number(shell: Any) -> int:
    return len(shell.history_manager.input_hist_raw) - 1


def register_magic_cell(shell: Any, text: str) -> str:
    """Gives the file name to compile the text with."""
    number = last_number(shell)
    name: str = shell.compile.cache(text, number)
    _magic_cells[name] = Cell(number, text)
    return name


def _plain_cells(shell: Any) -> dict[str, Cell]:
    """linecache has each cell under its file name, and the history has it under its number."""
    history = shell.history_manager
    numbers = {text.strip(): number for number, text in enumerate(history.input_hist_parsed)}
    cells = {}
    for name, entry in linecache.cache.copy().items():
        if len(entry) == 4 and entry[1] is None:
            text = "".join(entry[2])
            number = numbers.get(text.strip())
            if number:
                blank_lines = leading_blank_lines(history.input_hist_raw[number])
                cells[name] = Cell(number, "\n" * blank_lines + text)
    return cells


def _code_in(item: object) -> Iterator[CodeType]:
    """The code of a function or of a class's methods, with the functions nested in them."""
    if type(item) is FunctionType:
        yield from _code_in(item.__code__)
        yield from _code_in(vars(item).get("__wrapped__"))
    elif type(item) is CodeType:
        yield item
        for constant in item.co_consts:
            yield from _code_in(constant)
    elif issubclass(type(item), type):
        for member in list(vars(item).values()):
            if type(member) is FunctionType:
                yield from _code_in(member)


def _cells_by_function(shell: Any, cells: dict[str, Cell]) -> dict[str, Cell]:
    """Leaves out a name that several cells use, and one such as <lambda> that any cell might."""
    files = defaultdict(set)
    for item in list(shell.user_global_ns.values()):
        for code in _code_in(item):
            if code.co_filename in cells:
                files[getattr(code, "co_qualname", code.co_name)].add(code.co_filename)
    return {
        function: cells[names.pop()]
        for function, names in files.items()
        if len(names) == 1 and not function.startswith("<")
    }


def _masked(match: re.Match[str]) -> str:
    quote = match[1] or match[2]
    if not quote:
        return "#"
    return quote + "***" + ("\n" if match[1] else "\\\n") * match[0].count("\n") + quote


def _as_typed(call: re.Match[str]) -> str:
    """Only %time and %timeit are sure to take Python, in which a secret would be a string."""
    if call[1] == "cell":
        return f"%%{call[2]} ***"
    if call[2] in ("time", "timeit"):
        with suppress(SyntaxError, ValueError):
            return f"%{call[2]} {ast.literal_eval(call[3])}"
    return f"%{call[2]} ***"


def _without_secrets(text: str) -> str:
    """Leaves out strings, comments and the arguments of magics. Each line keeps its number."""
    text = _MAGIC_CALL.sub(_as_typed, _SHELL_CALL.sub("!***", text))
    return _COMMENT_OR_STRING.sub(_masked, text)


def save_cells(folder: str) -> None:
    ipython = sys.modules.get("IPython")
    shell = ipython.get_ipython() if ipython else None
    if shell is None or shell.history_manager is None:
        return
    cells = {**_plain_cells(shell), **_magic_cells}
    if "cloudpickle" in sys.modules:
        cells.update(_cells_by_function(shell, cells))
    for name, cell in cells.items():
        if cell.number == last_number(shell) or _MAY_RUN_LATER.search(cell.text):
            path = Path(folder, "cells", os.path.basename(name), f"In[{cell.number}]")
            # Without the copy, as on a full disk, the report only lacks the cell's text.
            with suppress(OSError):
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(_without_secrets(cell.text), encoding="utf-8", errors="replace")
