"""The trace of LAPACK's test suite with every call recorded: its size, and reading it."""

from __future__ import annotations

import os
import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from statistics import median

from harness import LIBRARIES, REFERENCE, Bench, BenchError
from table import Row, Section
from tracers import EVERY_CALL, TRACE, UFTRACE_DATA, traced_calls, uftrace_calls
from workloads import PYPI_PYTHON, SMALL_LAPACK

TESTS = LIBRARIES / "lapack"
RANKS = 8


def two_cores_over_one(bench: Bench, label: str, traces: Sequence[str | Path]) -> list[Row]:
    cores = sorted(os.sched_getaffinity(0))
    if len(cores) < 2:
        print(f"\n{label} is left out: it needs two cores")
        return []
    profile = [bench.analyzer, "profile", *traces]
    one = ["taskset", "-c", f"{cores[0]}", *profile]
    two = ["taskset", "-c", f"{cores[0]},{cores[1]}", *profile]
    if bench.run(one) != bench.run(two):
        raise BenchError("the profile on two cores differs from that on one")
    rounds = bench.sample(
        {"one": partial(bench.time_and_memory, one), "two": partial(bench.time_and_memory, two)}
    )
    ratio = median(each["one"]["seconds"] / each["two"]["seconds"] for each in rounds)
    return [
        Row(f"{label}: two cores over one", ratio, "times", at_least=1.7),
        Row("  memory", median(each["two"]["mib"] for each in rounds), "MiB"),
    ]


def write_ranks(bench: Bench) -> list[Path]:
    folder = bench.scratch / "ranks"
    folder.mkdir()
    for rank in range(RANKS):
        launcher = {"OMPI_COMM_WORLD_RANK": str(rank), "OMPI_COMM_WORLD_SIZE": str(RANKS)}
        output = {"DIAGTRACE_OUTPUT": str(folder / f"{rank}.bin")}
        bench.run(
            [PYPI_PYTHON, SMALL_LAPACK, "1"], {**bench.preload, **EVERY_CALL, **launcher, **output}
        )
    return sorted(folder.iterdir())


def ranks(bench: Bench) -> Section:
    rows = two_cores_over_one(bench, f"{RANKS} traces", write_ranks(bench))
    shutil.rmtree(bench.scratch / "ranks")
    return "Profiling many ranks of NumPy on small matrices, with every call recorded", rows


def xlintstd(bench: Bench) -> Section:
    program, cases = TESTS / "xlintstd", (TESTS / "dtest.in").read_text()
    trace, data = bench.scratch / TRACE, bench.scratch / UFTRACE_DATA
    trace.unlink(missing_ok=True)
    shutil.rmtree(data, ignore_errors=True)
    settings = {**EVERY_CALL, "DIAGTRACE_MAX_SIZE": "8G"}
    bench.run([program], {**REFERENCE, **bench.preload, **settings}, cases)
    bench.run(["uftrace", "record", "--force", "--no-event", program], REFERENCE, cases)
    calls, their_calls = traced_calls(bench, TRACE), sum(uftrace_calls(bench).values())
    rounds = bench.fewer_rounds().sample(
        {
            "ours": partial(bench.time_and_memory, [bench.analyzer, "profile", TRACE]),
            "theirs": partial(bench.time_and_memory, ["uftrace", "report", "--no-pager"]),
        }
    )
    shutil.rmtree(data)
    ratio = median(each["theirs"]["seconds"] / each["ours"]["seconds"] for each in rounds)
    return "LAPACK's xlintstd on the reference libraries, with every call recorded", [
        Row("calls", calls / 1e6, "million"),
        Row("written for each", trace.stat().st_size / calls, "bytes", at_most=12),
        Row("diag-analyze profile", median(each["ours"]["seconds"] for each in rounds), "s"),
        Row("uftrace's calls (the program's own, to any library)", their_calls / 1e6, "million"),
        Row("  its report's time over diag-analyze's", ratio, "times", at_least=12),
        Row("  the same for each call", ratio * calls / their_calls, "times"),
        *two_cores_over_one(bench, "one trace", [TRACE]),
    ]
