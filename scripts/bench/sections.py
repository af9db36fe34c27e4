"""What is measured, and against which targets. To add a section, write it and list it below."""

from __future__ import annotations

from collections.abc import Callable

import tracers
from harness import Bench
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


SECTIONS: dict[str, Callable[[Bench], Section]] = {"recording": recording, "analysis": analysis}
