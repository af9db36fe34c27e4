"""Removing temporary traces, those of processes that were killed included.

Jupyter kills a kernel that is slow to shut down, as one that has used joblib is.
"""

from __future__ import annotations

import functools
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

PREFIX = "diagtrace-"
_OWNER = ".owner"


def remove(folder: str, owner: int) -> None:
    """A forked child has a copy of each result, and must leave the folders alone."""
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)


def _identity(folder: Path) -> str:
    """A pid has its meaning on one host and in one namespace. A copy of a folder has no owner."""
    return f"{os.uname().nodename} {os.readlink('/proc/self/ns/pid')} {folder.name}"


def note_owner(folder: str) -> None:
    """This comes when the block has ended, so that the trace of a crash is never removed."""
    with suppress(OSError):
        Path(folder, _OWNER).write_text(f"{os.getpid()} {_identity(Path(folder))}")


def _is_abandoned(folder: Path) -> bool:
    with suppress(OSError, ValueError):
        if folder.lstat().st_uid == os.getuid():
            pid, identity = (folder / _OWNER).read_text().split(" ", 1)
            return identity == _identity(folder) and not os.path.exists(f"/proc/{int(pid)}")
    return False


@functools.lru_cache(maxsize=None)
def remove_abandoned_once() -> None:
    for folder in filter(_is_abandoned, Path(tempfile.gettempdir()).glob(PREFIX + "*")):
        shutil.rmtree(folder, ignore_errors=True)
