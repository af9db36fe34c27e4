#!/usr/bin/env python3
"""Checks diagtrace on an NVIDIA GPU, with PyTorch, CuPy and JAX if this Python has them.

Exits with 1 if a check fails or time runs out, and with 2 if there is no GPU or nothing to check.
"""

from __future__ import annotations

import argparse
import math
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

sys.dont_write_bytecode = True

from harness import Harness  # noqa: E402
from machine import describe_machine, find_gpu  # noqa: E402
from parts import Check, all_checks  # noqa: E402
from results import Results  # noqa: E402
from supervisor import supervise  # noqa: E402


def positive(text: str) -> int:
    if int(text) <= 0:
        raise ValueError(text)
    return int(text)


def parse_arguments() -> tuple[argparse.Namespace, list[Check]]:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--list", action="store_true", help="print each check and its time limit")
    add("--only", nargs="+", metavar="PREFIX", help="the parts or checks to run (all)")
    add("--from", dest="first", metavar="CHECK", help="leave out the checks before this one")
    add("--seconds", type=positive, metavar="N", help="start no check that could end after this")
    add("--output", type=Path, default=Path("gpu-results"), metavar="DIR", help="(gpu-results)")
    add("--rounds", type=positive, default=3, metavar="N", help="runs of each timing (3)")
    add("--loop-calls", type=positive, default=20000, metavar="N", help="in a timed loop (20000)")
    add("--order", type=positive, default=2048, metavar="N", help="of factored matrices (2048)")
    arguments = parser.parse_args()

    checks = all_checks()
    for prefix in [*(arguments.only or []), arguments.first or ""]:
        if not any(check.name.startswith(prefix) for check in checks):
            parser.error(f"no check starts with '{prefix}'; see --list")
    while not checks[0].name.startswith(arguments.first or ""):
        del checks[0]
    wanted = tuple(arguments.only or [""])
    return arguments, [check for check in checks if check.name.startswith(wanted)]


def prepare_environment() -> None:
    for name in list(os.environ):
        if name.startswith("DIAGTRACE_") or name == "LD_PRELOAD":
            del os.environ[name]
    os.environ.update(PYTHONFAULTHANDLER="1", PYTHONDONTWRITEBYTECODE="1")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    # Unwind, so that the check that is running is killed too.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))


def main() -> int:
    start = time.monotonic()
    arguments, checks = parse_arguments()
    if arguments.list:
        print("\n".join(f"{check.name:36} {check.seconds:3} s" for check in checks))
        return 0
    prepare_environment()
    results = Results(arguments.output.resolve())
    results.write(describe_machine())
    try:
        results.write(f"GPU: {find_gpu()}")
    except (LookupError, subprocess.TimeoutExpired) as reason:
        results.write(f"There is no NVIDIA GPU here, so nothing was checked: {reason}.")
        return 2

    verdicts: Counter[str] = Counter()
    failed = []
    with tempfile.TemporaryDirectory(prefix="diagtrace-gpu.") as scratch:
        for check in checks:
            if time.monotonic() - start + check.seconds > (arguments.seconds or math.inf):
                results.write(f"Time is up. Go on with --from {check.name}")
                break
            folder = Path(tempfile.mkdtemp(dir=scratch))
            results.begin(check.name)
            sizes = arguments.rounds, arguments.loop_calls, arguments.order
            harness = Harness(folder, Path(scratch), *sizes)
            outcome = supervise(check, harness)
            results.end(check.name, outcome, folder)
            shutil.rmtree(folder, ignore_errors=True)
            verdicts[outcome.verdict] += 1
            failed += [check.name] if outcome.verdict == "FAIL" else []

    left = len(checks) - sum(verdicts.values())
    results.write(
        f"{verdicts['pass']} passed, {len(failed)} failed, {verdicts['skip']} skipped,"
        f" {left} not run" + "".join(f"\nfailed: {name}" for name in failed)
    )
    print(f"The results are in {results.folder}")
    return 1 if failed or left else 0 if verdicts["pass"] else 2


if __name__ == "__main__":
    sys.exit(main())
