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
_MAY_NOT_READ = 1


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
        self._identity = os.fstat(self._socket.fileno())
        self._replies = self._socket.makefile(encoding="utf-8", errors="replace")
        self._messages: list[str] = []
        self._pid = self._reply()
        # Under Yama, a process must name the one that may read its memory. That replaces the
        # program's own choice, so it is not done if that is everyone, as under Open MPI or NCCL.
        if self._reply() == _MAY_NOT_READ:
            ctypes.CDLL(None).prctl(_PR_SET_PTRACER, *map(ctypes.c_ulong, (self._pid, 0, 0, 0)))
        self.step()
        self._reply()

    def _reply(self) -> int:
        """Gives the next number or else 0, and keeps any message that comes before it."""
        with suppress(ConnectionError):
            for line in self._replies:
                if line.strip().isdigit():
                    return int(line)
                self._messages.append(line)
        return 0

    def _has_socket(self) -> bool:
        """The block may have closed every descriptor, and opened another with this number."""
        with suppress(OSError):
            return os.path.samestat(self._identity, os.fstat(self._socket.fileno()))
        return False

    def step(self) -> None:
        if self._has_socket():
            with suppress(ConnectionError):
                self._socket.send(b"\n", socket.MSG_NOSIGNAL)

    def finish(self) -> None:
        """Returns when the samples are in the traces."""
        if not self._has_socket():
            self._socket.detach()
            return
        with self._socket, self._replies:
            self._socket.shutdown(socket.SHUT_WR)
            self._reply()
        # A container's first process adopts every orphan, the sampler included.
        if self._pid:
            with suppress(ChildProcessError):
                os.waitpid(self._pid, 0)
        if self._messages:
            warnings.warn("".join(self._messages).strip(), stacklevel=1)
