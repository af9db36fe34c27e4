"""A recorded trace, as diag-analyze reads it."""

from __future__ import annotations

import json
import os
import subprocess
import warnings
from typing import Any

from ._error import Error
from ._html import report_as_html
from ._programs import analyzer_path, untraced_environment


class Trace:
    """The result of trace() or load(). Printing it gives the report.

    Each list has the keys of diag-analyze's JSON, and is read when it is first asked for.
    """

    def __init__(self, path: str) -> None:
        self._path = path
        self._outputs: dict[tuple[str, ...], str] = {}

    @property
    def path(self) -> str:
        """The file or folder to give to diag-analyze."""
        return self._path

    @property
    def lines(self) -> list[dict[str, Any]]:
        """Your source lines, costliest first, with the calls that each made."""
        return self._rows("lines", "lines")

    @property
    def shapes(self) -> list[dict[str, Any]]:
        """Calls, time and GFLOP/s for each function and set of arguments."""
        return self._rows("shapes", "shapes")

    @property
    def findings(self) -> list[dict[str, Any]]:
        """Failed calls, warnings and advice."""
        return self._rows("check", "findings")

    def __str__(self) -> str:
        return self._analyze("report").rstrip("\n")

    def __repr__(self) -> str:
        return f"<diagtrace.Trace {self._path!r}>"

    def _repr_html_(self) -> str:
        return report_as_html(str(self))

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))

    def _rows(self, command: str, key: str) -> list[dict[str, Any]]:
        rows: list[dict[str, Any]] = json.loads(self._analyze(command, "--format", "json"))[key]
        return rows

    def _analyze(self, *arguments: str) -> str:
        if arguments not in self._outputs:
            self._outputs[arguments] = _run_analyzer(*arguments, self._path)
        return self._outputs[arguments]


def _run_analyzer(*arguments: str) -> str:
    done = subprocess.run(
        [analyzer_path(), *arguments],
        env=untraced_environment(),
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    messages = done.stderr.strip()
    # check exits with 1 when it finds an error. A program that ignores SIGCHLD gets 0 for any exit.
    if done.returncode not in (0, 1) or not done.stdout:
        raise Error(messages or f"diag-analyze ended with status {done.returncode}")
    if messages:
        warnings.warn(messages, stacklevel=1)
    return done.stdout


def load(path: str | os.PathLike[str]) -> Trace:
    """Opens a trace, a folder of traces, or a vendor's log."""
    os.stat(path)
    return Trace(os.path.abspath(path))
