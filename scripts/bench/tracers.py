"""The ddot loop under each tracer. Each run replaces the tracer's earlier output."""

from __future__ import annotations

import json
import shutil

from harness import Bench, BenchError, Sample

TRACE = "trace.bin"
UFTRACE_DATA = "uftrace.data"


def loop(bench: Bench, calls: int) -> list[str]:
    return [str(bench.build / "bench/ddot_loop"), str(calls)]


def untraced(bench: Bench, calls: int) -> Sample:
    return {"ns": float(bench.run(loop(bench, calls)))}


def floor(bench: Bench, calls: int) -> Sample:
    shim = bench.build / "bench/floor_shim.so"
    return {"ns": float(bench.run(loop(bench, calls), {"LD_PRELOAD": str(shim)}))}


def diagtrace(bench: Bench, calls: int) -> Sample:
    trace = bench.scratch / TRACE
    trace.unlink(missing_ok=True)
    output = bench.run(loop(bench, calls), {"LD_PRELOAD": str(bench.build / "libdiagtrace.so")})
    return {"ns": float(output), "bytes": trace.stat().st_size / calls}


def uftrace(bench: Bench, calls: int, arguments: bool = True) -> Sample:
    data = bench.scratch / UFTRACE_DATA
    shutil.rmtree(data, ignore_errors=True)
    specs = ["-A", "ddot_@arg1,arg2,arg3,arg4,arg5", "-R", "ddot_@retval/f"] if arguments else []
    output = bench.run(["uftrace", "record", "--force", "--no-event", *specs, *loop(bench, calls)])
    size = sum(path.stat().st_size for path in data.glob("*.dat"))
    return {"ns": float(output), "bytes": size / calls}


def check_both_saw(bench: Bench, calls: int) -> None:
    """A tracer that missed the calls would look fast."""
    profile = bench.run([bench.build / "diag-analyze", "profile", "--format", "json", TRACE])
    ours = sum(node["calls"] for node in json.loads(profile)["profile"] if node["name"] == "ddot")
    report = bench.run(["uftrace", "report", "--no-pager", "--output-fields=call"])
    theirs = sum(int(line.split()[0]) for line in report.splitlines() if line.endswith(" ddot_"))
    if ours != calls or theirs != calls:
        raise BenchError(f"of {calls} calls, diagtrace recorded {ours} and uftrace {theirs}")
