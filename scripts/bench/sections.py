"""What is measured, and against which targets. To add a section, write it and list it below."""

from __future__ import annotations

import json
from collections.abc import Callable

import large_traces
import logs
import programs
import replay
import workloads
from harness import Bench, BenchError
from hashing import hashing
from recording import counting, recording
from sampling import sampling
from solvers import solvers
from source_lines import source_lines
from table import Row, Section
from tracers import TRACE, Loop

LONGER = 10


def analysis(bench: Bench) -> Section:
    long_trace, varied_trace = "long.bin", "varied.bin"
    longer = Loop(bench, LONGER * bench.profile_calls)
    longer.diagtrace(DIAGTRACE_MAX_SIZE="8G")
    longer.check_diagtrace()
    (bench.scratch / TRACE).rename(bench.scratch / long_trace)
    varied = Loop(bench, bench.profile_calls, "varied")
    varied.diagtrace()
    varied.check_diagtrace()
    (bench.scratch / TRACE).rename(bench.scratch / varied_trace)
    loop = Loop(bench, bench.profile_calls)
    loop.diagtrace()
    loop.check_diagtrace()
    # uftrace reads its trace fastest without arguments, so that is the one to beat.
    loop.uftrace(arguments=False)
    loop.check_uftrace()
    median = bench.fewer_rounds().medians(
        {
            "ours": lambda: bench.time_and_memory([bench.analyzer, "profile", TRACE]),
            "theirs": lambda: bench.time_and_memory(["uftrace", "report", "--no-pager"]),
            "varied": lambda: bench.time_and_memory([bench.analyzer, "profile", varied_trace]),
            "longer": lambda: bench.time_and_memory([bench.analyzer, "profile", long_trace]),
        }
    )
    (bench.scratch / long_trace).unlink()
    ours, theirs, long = median["ours"], median["theirs"], median["longer"]
    return f"Profiling {loop.calls:,} calls: wall time and peak memory", [
        Row("diag-analyze profile", ours["seconds"], "s"),
        Row("  memory", ours["mib"], "MiB", at_most=64),
        Row(
            f"  {LONGER} times the calls take",
            long["seconds"] / ours["seconds"],
            "times",
            at_most=1.2 * LONGER,
        ),
        Row("    memory", long["mib"], "MiB", at_most=64),
        Row("  with a new length and result each time", median["varied"]["seconds"], "s"),
        Row("uftrace report (recorded without arguments)", theirs["seconds"], "s"),
        Row("  over diag-analyze's", theirs["seconds"] / ours["seconds"], "times", at_least=15),
        Row("  memory", theirs["mib"], "MiB"),
    ]


def read_log(bench: Bench, dialect: str) -> list[Row]:
    log = bench.scratch / "calls.log"
    calls = logs.write_log(log, logs.LINES[dialect])
    command = [str(bench.analyzer), "bench", str(log)]
    lines = json.loads(bench.run([*command, "--format", "json"]))["bench"]
    if len(lines) != logs.SHAPES or sum(line["calls"] for line in lines) != calls:
        raise BenchError(f"the {dialect} log was not read in full")
    ours = bench.fewer_rounds().medians({"ours": lambda: bench.time_and_memory(command)})["ours"]
    target = 150 if "blocks" in dialect or "messages" in dialect else 200
    return [
        Row(dialect, log.stat().st_size / 1e6 / ours["seconds"], "MB/s", at_least=target),
        Row("  peak memory", ours["mib"], "MiB"),
    ]


def reading_logs(bench: Bench) -> Section:
    rows = [row for dialect in logs.LINES for row in read_log(bench, dialect)]
    return f"Bench lines from a {logs.MEGABYTES} MB log of {logs.SHAPES:,} shapes", rows


def replaying(bench: Bench) -> Section:
    median = bench.medians({"ratios": lambda: replay.replayed_over_traced(bench)})["ratios"]
    return "Calls over 1 ms: how far diag-bench's time is from the traced time", [
        Row(f"{call} ({ratio:.2f} times)", abs(ratio - 1) * 100, "%", at_most=10)
        for call, ratio in median.items()
    ]


SECTIONS: dict[str, Callable[[Bench], Section]] = {
    "recording": recording,
    "counting": counting,
    "lines": source_lines,
    "sampling": sampling,
    "hashing": hashing,
    "scipy": programs.scipy_mix,
    "small": workloads.small_lapack,
    "peers": workloads.peers,
    "others": workloads.other_programs,
    "solvers": solvers,
    "start": programs.start_up,
    "analysis": analysis,
    "xlintstd": large_traces.xlintstd,
    "ranks": large_traces.ranks,
    "logs": reading_logs,
    "replay": replaying,
}
