"""Checks tracing on an NVIDIA GPU. PyTorch, CuPy and JAX are used if this Python has them.

Exits with 1 if a check fails, and with 2 if there is no GPU or every check is skipped.
"""

from __future__ import annotations

import argparse
import ctypes
import os
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

from checks import CHECKS, solver
from harness import Failed, Harness, Mode, Skipped

FIXTURE_ORDER = 256


def positive(text: str) -> int:
    if int(text) <= 0:
        raise ValueError(text)
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, epilog=f"checks: {', '.join(CHECKS)}")
    parser.add_argument("build", type=Path, help="the folder with libdiagtrace.so and diag-analyze")
    parser.add_argument("--only", default="", metavar="PREFIX", help="the checks to run (all)")
    parser.add_argument("--rounds", type=positive, default=5, help="runs of each timing (5)")
    parser.add_argument(
        "--loop-calls", type=positive, default=20000, help="products in each timed loop (20000)"
    )
    parser.add_argument(
        "--save-fixture",
        type=Path,
        metavar="FILE",
        help="also save a small trace of solve.cu; its header names this machine",
    )
    arguments = parser.parse_args()
    if not any(name.startswith(arguments.only) for name in CHECKS):
        parser.error(f"no check starts with '{arguments.only}'")
    for name in "libdiagtrace.so", "diag-analyze", "diag-bench":
        if not (arguments.build / name).exists():
            parser.error(f"{arguments.build / name} is missing; run make")
    return arguments


def find_gpu() -> str:
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError as error:
        raise Skipped(f"the driver does not load ({error})") from error
    name = ctypes.create_string_buffer(256)
    status = driver.cuInit(0) or driver.cuDeviceGetName(name, len(name), 0)
    if status != 0:
        raise Skipped(f"the driver gives error {status}")
    return name.value.decode()


def save_fixture(path: Path, harness: Harness) -> str:
    run = harness.run([solver(harness, "shared"), FIXTURE_ORDER], Mode.DEVICE_TIME)
    shutil.copyfile(run.folder / "trace.bin", path)
    return f"{path}, {path.stat().st_size} bytes"


def main() -> int:
    arguments = parse_arguments()
    try:
        print(f"GPU: {find_gpu()}", flush=True)
    except Skipped as reason:
        print(f"There is no NVIDIA GPU here, so nothing was checked: {reason}.", file=sys.stderr)
        return 2

    harness = Harness(
        build=arguments.build.resolve(),
        toolkit=Path(os.environ.get("CUDA_HOME") or "/usr/local/cuda").resolve(),
        scratch=Path(tempfile.mkdtemp(prefix="diagtrace-gpu.")),
        rounds=arguments.rounds,
        loop_calls=arguments.loop_calls,
    )
    checks = {name: check for name, check in CHECKS.items() if name.startswith(arguments.only)}
    if arguments.save_fixture:
        checks["fixture"] = lambda harness: save_fixture(arguments.save_fixture, harness)
    verdicts: Counter[str] = Counter()
    for name, check in checks.items():
        try:
            verdict, detail = "pass", check(harness)
        except Skipped as reason:
            verdict, detail = "skip", str(reason)
        except (Failed, OSError) as reason:
            verdict, detail = "FAIL", str(reason)
        verdicts[verdict] += 1
        print(f"{verdict}  {name:26} {detail}", flush=True)

    print(f"{verdicts['pass']} passed, {verdicts['FAIL']} failed, {verdicts['skip']} skipped")
    if verdicts["FAIL"]:
        print(f"kept {harness.scratch}")
        return 1
    shutil.rmtree(harness.scratch)
    return 0 if verdicts["pass"] else 2


if __name__ == "__main__":
    sys.exit(main())
