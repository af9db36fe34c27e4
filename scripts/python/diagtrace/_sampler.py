"""Having diag-analyze sample this process from outside, for wall time by line and by library."""

from __future__ import annotations

import ctypes
import os
import socket
import subprocess
import warnings
from contextlib import suppress

from ._programs import analyzer_path, untraced_environment

_PR_SET_PTRACER = 0x59616D61


class Sampler:
    """The other end of diag-analyze sample. If that fails, the report says what is missing."""

    def __init__(self, folder: str) -> None:
        self._socket, theirs = socket.socketpair()
        self._socket.setblocking(True)
        with theirs:
            # In a session of its own, it does not get the Ctrl-C that interrupts a block.
            subprocess.run(
                [analyzer_path(), "sample", str(os.getpid()), folder],
                env=untraced_environment(),
                stdin=theirs.fileno(),
                stdout=theirs.fileno(),
                stderr=theirs.fileno(),
                start_new_session=True,
            )
        self._replies = self._socket.makefile(encoding="utf-8", errors="replace")
        self._messages: list[str] = []
        pid = self._reply()
        if pid:
            # Under Yama, a process must name the one that may read its memory.
            ctypes.CDLL(None).prctl(_PR_SET_PTRACER, *map(ctypes.c_ulong, (int(pid), 0, 0, 0)))
        self.step()
        self._reply()

    def _reply(self) -> str:
        """Gives the next number, and keeps any message that comes before it."""
        with suppress(ConnectionError):
            for line in self._replies:
                if line.strip().isdigit():
                    return line
                self._messages.append(line)
        return ""

    def step(self) -> None:
        with suppress(ConnectionError):
            self._socket.send(b"\n", socket.MSG_NOSIGNAL)

    def finish(self) -> None:
        """Returns when the samples are in the traces."""
        with self._socket, self._replies:
            self._socket.shutdown(socket.SHUT_WR)
            self._reply()
        if self._messages:
            warnings.warn("".join(self._messages).strip(), stacklevel=1)
