"""Recording one block of a program."""

from __future__ import annotations

import os
import tempfile
import threading
import warnings
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from . import _preload, _temporary
from ._cells import save_cells
from ._error import Error
from ._result import Trace
from ._sampler import Sampler

_LONGEST_REGION_NAME = 255
_ALREADY_OPEN = (
    "another block is being traced, and a process has one trace at a time; "
    "name a part of it with diagtrace.region()"
)

_open_block = threading.Lock()


def _forget_parents_block() -> None:
    global _open_block
    _open_block = threading.Lock()


os.register_at_fork(after_in_child=_forget_parents_block)


class _Recording(Trace):
    """A temporary folder goes with this object, or at exit if its path was asked for."""

    def __init__(self, parent: str | os.PathLike[str] | None) -> None:
        super().__init__("")
        self._is_open = True
        self._is_temporary = parent is None
        self._failure = ""
        if parent is not None:
            os.makedirs(parent, exist_ok=True)
            self._path = os.path.abspath(tempfile.mkdtemp(prefix=_temporary.PREFIX, dir=parent))

    @property
    def path(self) -> str:
        if self._failure:
            raise Error(self._failure)
        _kept_until_exit.add(self)
        return self._path

    def __str__(self) -> str:
        if self._failure:
            return f"diagtrace: {self._failure}"
        report = super().__str__()
        if "diag-analyze " in report:
            report += f"\n\nFor diag-analyze, the trace is {self.path}"
            report += ", until Python exits." if self._is_temporary else "."
        return report

    def __reduce__(self) -> tuple[type[Trace], tuple[str]]:
        """A copy must not lose the folder when this object goes."""
        return Trace, (self.path,)

    def _analyze(self, *arguments: str) -> str:
        if self._is_open:
            raise Error("the result is ready only after its with block has ended")
        if self._failure:
            raise Error(self._failure)
        return super()._analyze(*arguments)

    def _start(self, at_end: ExitStack) -> int:
        """Gives the status of diagtrace_start."""
        preload = _preload.load()
        if self._is_temporary:
            self._path = os.path.abspath(tempfile.mkdtemp(prefix=_temporary.PREFIX))
            weakref.finalize(self, _temporary.remove, self._path, os.getpid())
            _temporary.remove_abandoned_once()
            at_end.callback(_temporary.note_owner, self._path)
        sampler = Sampler(self._path)
        at_end.callback(save_cells, self._path)
        at_end.callback(sampler.finish)
        status: int = preload.diagtrace_start(os.fsencode(os.path.join(self._path, "trace.bin")))
        if status == _preload.OK:
            at_end.callback(preload.diagtrace_stop)
            at_end.callback(sampler.step)
        elif status != _preload.WRONG_STATE:
            raise Error(f"cannot record in {self._path}; the reason is on standard error")
        return status

    @contextmanager
    def _record(self) -> Iterator[None]:
        owner = os.getpid()
        with ExitStack() as at_end, ExitStack() as variables:
            at_end.callback(setattr, self, "_is_open", False)
            try:
                status = self._start(at_end)
            except (Error, OSError) as error:
                # A full disk must not keep the program from its work.
                self._failure = f"the block was not traced: {error}"
                warnings.warn(f"diagtrace: {self._failure}", RuntimeWarning, stacklevel=5)
            else:
                if status == _preload.WRONG_STATE:
                    raise Error(_ALREADY_OPEN)
                variables.enter_context(_preload.variables_for_workers())
            try:
                yield
            finally:
                # A child of os.fork leaves the block too, but the recording is its parent's.
                if os.getpid() != owner:
                    at_end.pop_all()


_kept_until_exit: set[_Recording] = set()


@contextmanager
def trace(folder: str | os.PathLike[str] | None = None) -> Iterator[Trace]:
    """Traces a with block, on all threads and in the workers that it starts.

    The trace is temporary. With `folder`, it goes in a new folder inside that one, and is kept.
    """
    lock = _open_block
    if not lock.acquire(blocking=False):
        raise Error(_ALREADY_OPEN)
    try:
        recording = _Recording(folder)
        with recording._record():
            yield recording
    finally:
        lock.release()


@contextmanager
def region(name: str) -> Iterator[None]:
    """Names a phase of this thread, as a with block or a decorator.

    The profile groups the phase's calls under the name. Outside a trace, it does nothing.
    """
    encoded = name.encode()
    if not 0 < len(encoded) <= _LONGEST_REGION_NAME or b"\0" in encoded:
        raise ValueError(f"a region's name needs 1 to {_LONGEST_REGION_NAME} bytes, and no NUL")
    preload = _preload.loaded()
    if preload:
        preload.diagtrace_region_begin(encoded)
    try:
        yield
    finally:
        if preload:
            preload.diagtrace_region_end()
