"""What is measured, and against which targets. To add a section, write it and list it below."""

from __future__ import annotations

import json
from collections.abc import Callable

import logs
import replay
import tracers
from harness import Bench, BenchError
from table import Row

Section = tuple[str, list[Row]]


def recording(bench: Bench) -> Section:
    calls = bench.loop_calls
    median = bench.medians(
        {
            "untraced": lambda: tracers.untraced(bench, calls),
            "floor": lambda: tracers.floor(bench, calls),
            "diagtrace": lambda: tracers.diagtrace(bench, calls),
            "uftrace": lambda: tracers.uftrace(bench, calls),
        }
    )
    tracers.check_both_saw(bench, calls)
    added = {name: sample["ns"] - median["untraced"]["ns"] for name, sample in median.items()}
    return f"Recording {calls:,} ddot calls (n = 4): the calling thread's CPU time per call", [
        Row("untraced", median["untraced"]["ns"], "ns"),
        Row("added by the floor (two TSC reads)", added["floor"], "ns"),
        Row("added by diagtrace", added["diagtrace"], "ns"),
        Row("added by uftrace with arguments", added["uftrace"], "ns"),
        Row("diagtrace / floor", added["diagtrace"] / added["floor"], "times", at_most=3),
        Row("uftrace / diagtrace", added["uftrace"] / added["diagtrace"], "times", at_least=5),
        Row("written by diagtrace", median["diagtrace"]["bytes"], "bytes", at_most=8),
        Row("written by uftrace with arguments", median["uftrace"]["bytes"], "bytes"),
    ]


def analysis(bench: Bench) -> Section:
    calls = bench.profile_calls
    tracers.diagtrace(bench, calls)
    # uftrace reads its trace fastest without arguments, so that is the one to beat.
    tracers.uftrace(bench, calls, arguments=False)
    tracers.check_both_saw(bench, calls)
    analyzer = bench.build / "diag-analyze"
    median = bench.medians(
        {
            "diagtrace": lambda: bench.time_and_memory([analyzer, "profile", tracers.TRACE]),
            "uftrace": lambda: bench.time_and_memory(["uftrace", "report", "--no-pager"]),
        }
    )
    ours, theirs = median["diagtrace"], median["uftrace"]
    return f"Profiling {calls:,} calls: wall time and peak memory", [
        Row("diag-analyze profile", ours["seconds"], "s"),
        Row("uftrace report (recorded without arguments)", theirs["seconds"], "s"),
        Row("uftrace / diag-analyze", theirs["seconds"] / ours["seconds"], "times", at_least=5),
        Row("memory of diag-analyze profile", ours["mib"], "MiB", at_most=64),
        Row("memory of uftrace report", theirs["mib"], "MiB"),
    ]


def read_log(bench: Bench, dialect: str) -> list[Row]:
    log = bench.scratch / "calls.log"
    calls = logs.write_log(log, logs.LINES[dialect])
    command = [str(bench.build / "diag-analyze"), "bench", str(log)]
    lines = json.loads(bench.run([*command, "--format", "json"]))["bench"]
    if len(lines) != logs.SHAPES or sum(line["calls"] for line in lines) != calls:
        raise BenchError(f"the {dialect} log was not read in full")
    median = bench.medians(
        {
            "diagtrace": lambda: bench.time_and_memory(command),
            "wc": lambda: bench.time_and_memory(["wc", "--words", log]),
        }
    )
    ours = median["diagtrace"]
    return [
        Row(dialect, log.stat().st_size / 1e6 / ours["seconds"], "MB/s", at_least=200),
        Row("  its time / that of wc --words", ours["seconds"] / median["wc"]["seconds"], "times"),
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
    "analysis": analysis,
    "logs": reading_logs,
    "replay": replaying,
}
