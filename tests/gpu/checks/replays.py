"""diag-bench on the GPU."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from pathlib import Path

from checks.torch_basics import workload
from harness import BENCH, KIT, Harness, Mode, Run, check, expect, require
from machine import library_path

ORDER = 55
# Each batch reports as it ends, so a check that is killed has still said what went wrong so far.
BATCH = 64
EXCUSES = "cannot be replayed", "this release of the library has no", "NOT_SUPPORTED"
MOST_EXCUSED = 0.1


def path_for(lines: Sequence[str]) -> dict[str, str]:
    """A wheel's cuBLAS or cuDNN must get its other parts from beside it, not from the toolkit."""
    libraries = ":".join(re.findall(r"--lib '?([^\s']+)", "\n".join(lines))).split(":")
    folders = dict.fromkeys(str(Path(each).parent) for each in libraries if "/" in each)
    return {"LD_LIBRARY_PATH": ":".join([*folders, library_path()])}


def replay(
    harness: Harness, lines: Sequence[str], mode: Mode, iterations: int = 2
) -> tuple[Run, list[dict]]:
    script = harness.folder / f"lines-{harness.count}.sh"
    script.write_text("\n".join(lines) + "\n")
    options = ["--all", "--iters", iterations, "--timeout", 15, "--format", "json"]
    run = harness.run([BENCH, "-f", script, *options], mode, path_for(lines), statuses=(0, 1, 2))
    require(run.output, "diag-bench gave no results")
    return run, json.loads(run.output)["results"]


def own_calls(run: Run) -> list[dict]:
    lines = json.loads(run.analyze("bench", "--levels", 1))["bench"]
    return [line for line in lines if line["name"].startswith(("cublas", "cusolverDn"))]


def repeats(original: dict, replayed: dict) -> bool:
    """A value that the trace lacked may be anything."""
    known = {name: value for name, value in original["args"].items() if value is not None}
    return original["name"] == replayed["name"] and known.items() <= replayed["args"].items()


def round_trip(harness: Harness, command: Sequence[object]) -> str:
    """Each of the program's lines, run under the tracer, makes the call that it came from."""
    lines = own_calls(harness.run(command, Mode.TRACED))
    require(lines, "the program has no bench line")
    run, results = replay(harness, [line["command"] for line in lines], Mode.TRACED)
    for result in results:
        expect(not result["message"], f"{result['name']}: {result['message']}")
    again = own_calls(run)
    for line in lines:
        similar = [each["command"] for each in again if each["name"] == line["name"]]
        expect(any(repeats(line, each) for each in again), f"{line['command']} made {similar}")
    return f"{len(lines)} lines"


def every_routine(harness: Harness, prefix: str) -> str:
    """A library may lack a few routines or combinations of types; all else must succeed."""
    lines = (KIT / "routines.sh").read_text().splitlines()
    lines = [line for line in lines if line.split()[1].startswith(prefix)]
    excused, ran = [], 0
    for start in range(0, len(lines), BATCH):
        for result in replay(harness, lines[start : start + BATCH], Mode.UNTRACED)[1]:
            if not result["message"]:
                ran += 1
            elif any(excuse in result["message"] for excuse in EXCUSES):
                excused.append(result["name"])
            else:
                expect(False, f"{result['name']}: {result['message']}")
    expect(len(excused) <= MOST_EXCUSED * len(lines), "too many routines are unavailable")
    return f"{ran} of {len(lines)} routines ran; unavailable: {' '.join(excused) or 'none'}"


@check(seconds=40)
def c_round_trip(harness: Harness) -> str:
    return round_trip(harness, [harness.program("solve"), harness.order])


@check(seconds=15)
def emitted_program(harness: Harness) -> str:
    """The output of --emit-c for cusolverDnDgetrs, compiled when the kit was built."""
    output = harness.execute([harness.program("emitted")]).output
    expect("devinfo=0\n" in output, "it does not print devinfo=0")
    return " ".join(output.split())


@check(seconds=80)
def all_cublas(harness: Harness) -> str:
    return every_routine(harness, "cublas")


@check(seconds=90)
def all_cusolver(harness: Harness) -> str:
    return every_routine(harness, "cusolver")


@check(seconds=60)
def torch_round_trip(harness: Harness) -> str:
    return round_trip(harness, workload(harness, "train"))
