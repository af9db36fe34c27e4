"""Runs one check in a process group of its own, within its time limit."""

from __future__ import annotations

import contextlib
import multiprocessing
import os
import resource
import signal
import time
import traceback
from dataclasses import dataclass
from pathlib import Path

from harness import Failed, Harness, Skipped, expect
from parts import Check
from stacks import describe_process

STOP_SECONDS = 0.1
ABORT_SECONDS = 0.5
MOST_DESCRIBED = 4


@dataclass(frozen=True)
class Outcome:
    verdict: str  # pass, skip or FAIL
    summary: str
    complaints: str
    seconds: float


def perform(check: Check, harness: Harness) -> None:
    os.setsid()
    os.chdir(harness.folder)
    # A core of a GPU program is huge, and takes long to write.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    try:
        Path("pass").write_text(check.function(harness))
    except Skipped as reason:
        Path("skip").write_text(str(reason))
    except Failed as reason:
        expect(False, str(reason))
    except Exception:
        expect(False, traceback.format_exc())
    if Path("complaints").exists() and harness.crashes:
        expect(False, harness.first_crash())


def read(path: Path) -> str:
    try:
        return path.read_text(errors="replace").strip()
    except OSError:
        return ""


def members(session: int) -> list[int]:
    """A program may start a process group of its own, but it stays in the check's session."""
    found = []
    for path in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if os.getsid(int(path.name)) == session:
                found.append(int(path.name))
    return found


def send(processes: list[int], number: int) -> None:
    for pid in processes:
        with contextlib.suppress(ProcessLookupError):
            os.kill(pid, number)


def stop_late_check(session: int) -> list[str]:
    """Says where each program was. An abort then has Python and the tracer say so too."""
    programs = [pid for pid in members(session) if pid != session]
    send([session, *programs], signal.SIGSTOP)
    time.sleep(STOP_SECONDS)
    descriptions = [describe_process(pid) for pid in programs[:MOST_DESCRIBED]]
    send(programs, signal.SIGABRT)
    send(programs, signal.SIGCONT)
    time.sleep(ABORT_SECONDS)
    return descriptions


def supervise(check: Check, harness: Harness) -> Outcome:
    start = time.monotonic()
    process = multiprocessing.get_context("fork").Process(target=perform, args=(check, harness))
    process.start()
    complaints = []
    try:
        process.join(check.seconds)
        if process.exitcode is None:
            complaints = [f"killed after {check.seconds} s", *stop_late_check(process.pid)]
        elif process.exitcode != 0:
            complaints = [f"the check itself ended with status {process.exitcode}"]
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        send(members(process.pid), signal.SIGKILL)
        process.join()
    text = "\n".join(filter(None, [read(harness.folder / "complaints"), *complaints]))
    skipped = read(harness.folder / "skip")
    verdict = "FAIL" if text else "skip" if skipped else "pass"
    summary = skipped or read(harness.folder / "pass")
    return Outcome(verdict, summary, text, time.monotonic() - start)
