"""The preload in this process, and the variables that bring it into workers."""

from __future__ import annotations

import ctypes
import functools
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

from ._error import Error
from ._programs import preload_path

OK, WRONG_STATE = 0, 3  # as in diagtrace.h

# With this in its path, the preload starts idle. It is IDLE_PATH_MARK in format/span.h.
_IDLE_MARK = "/./././"

_process = ctypes.CDLL(None)


def loaded() -> ctypes.CDLL | None:
    return _process if hasattr(_process, "diagtrace_region_begin") else None


def load() -> ctypes.CDLL:
    if not loaded():
        try:
            ctypes.CDLL(_IDLE_MARK.join(os.path.split(preload_path())), ctypes.RTLD_GLOBAL)
        except OSError as error:
            raise Error(str(error)) from None
    if not hasattr(_process, "diagtrace_start"):
        raise Error("this process has loaded a libdiagtrace.so that is older than the package")
    return _process


@functools.lru_cache(maxsize=None)
def _path_for_workers() -> str:
    """LD_PRELOAD has no quoting, so a path with a space or a colon is named through /proc."""
    path = preload_path()
    if " " in path or ":" in path:
        return f"/proc/{os.getpid()}/fd/{os.open(path, os.O_RDONLY)}"
    return path


def _set_variables(values: dict[str, str | None]) -> None:
    for name, value in values.items():
        if value is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = value


@contextmanager
def variables_for_workers() -> Iterator[None]:
    """A process that is started meanwhile records whenever this one does."""
    _process.diagtrace_leader.restype = ctypes.c_char_p
    leader = _process.diagtrace_leader()
    if not leader:
        yield
        return
    path = _path_for_workers()
    ours = {
        "DIAGTRACE_LEADER": leader.decode(),
        # With this, a worker would join the run that started this process, and not the block.
        "DIAGTRACE_RUN": None,
        "LD_PRELOAD": ":".join(filter(None, [os.environ.get("LD_PRELOAD"), path])),
    }
    earlier = {name: os.environ.get(name) for name in ours}
    try:
        _set_variables(ours)
        yield
    finally:
        # What the block itself has done to LD_PRELOAD stays.
        preloads = os.environ.get("LD_PRELOAD", "")
        if preloads != ours["LD_PRELOAD"]:
            others = [each for each in re.split("[ :]", preloads) if each and each != path]
            earlier["LD_PRELOAD"] = ":".join(others) or None
        _set_variables(earlier)
