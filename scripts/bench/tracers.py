"""A loop of short calls under each tracer. Each run replaces the tracer's earlier output."""

from __future__ import annotations

import json
import shutil
import time
from dataclasses import dataclass
from pathlib import Path

from harness import CACHE, Bench, BenchError, Sample

TRACE = "trace.bin"
UFTRACE_DATA = "uftrace.data"
EVERY_CALL = {"DIAGTRACE_DETAIL": "all"}
MKL = CACHE / "mkl/lib/libmkl_rt.so"


@dataclass(frozen=True)
class Loop:
    bench: Bench
    calls: int
    kind: str = "ddot"
    threads: int = 1

    @property
    def command(self) -> list[str]:
        program = self.bench.build / "bench/call_loop"
        return [str(program), self.kind, str(self.calls), str(self.threads)]

    def untraced(self, env: dict[str, str] | None = None) -> Sample:
        return {"ns": float(self.bench.run(self.command, env).splitlines()[-1])}

    def floor(self) -> Sample:
        return self.untraced({"LD_PRELOAD": str(self.bench.build / "bench/floor_shim.so")})

    def diagtrace(self, **settings: str) -> Sample:
        trace = self.bench.scratch / TRACE
        trace.unlink(missing_ok=True)
        sample = self.untraced({**self.bench.preload, **settings})
        return {**sample, "bytes": trace.stat().st_size / self.calls if trace.exists() else 0}

    def uftrace(self, arguments: bool = True) -> Sample:
        data = self.bench.scratch / UFTRACE_DATA
        shutil.rmtree(data, ignore_errors=True)
        specs = (
            ["-A", "ddot_@arg1,arg2,arg3,arg4,arg5", "-R", "ddot_@retval/f"] if arguments else []
        )
        output = self.bench.run(
            ["uftrace", "record", "--force", "--no-event", *specs, *self.command]
        )
        size = sum(path.stat().st_size for path in data.glob("*.dat"))
        return {"ns": float(output), "bytes": size / self.calls}

    def ltrace(self) -> Sample:
        """In wall time, since ltrace does its work in a process of its own."""
        log = self.bench.scratch / "ltrace.log"
        start = time.perf_counter()
        self.bench.run(["ltrace", "-e", "ddot_", "-o", log, *self.command])
        ns = (time.perf_counter() - start) * 1e9 / self.calls
        self.require_calls("ltrace", log.read_text().count("ddot_("))
        return {"ns": ns, "bytes": log.stat().st_size / self.calls}

    def mkl_verbose(self) -> Sample:
        """What the log adds to MKL's own time."""
        mkl = {"LD_PRELOAD": str(MKL), "MKL_THREADING_LAYER": "sequential"}
        output = self.bench.run(self.command, {**mkl, "MKL_VERBOSE": "1"})
        self.require_calls("MKL_VERBOSE", output.count(" DDOT("))
        added = float(output.splitlines()[-1]) - self.untraced(mkl)["ns"]
        return {"ns": added, "bytes": len(output) / self.calls}

    def require_calls(self, tracer: str, seen: int) -> None:
        """A tracer that missed the calls would look fast."""
        if seen != self.calls * self.threads:
            raise BenchError(f"{tracer} recorded {seen} of {self.calls * self.threads} calls")

    def check_diagtrace(self) -> None:
        self.require_calls("diagtrace", traced_calls(self.bench, TRACE))

    def check_uftrace(self) -> None:
        self.require_calls("uftrace", uftrace_calls(self.bench).get("ddot_", 0))


def uftrace_calls(bench: Bench) -> dict[str, int]:
    report = bench.run(["uftrace", "report", "--no-pager", "--output-fields=call"])
    rows = [line.split() for line in report.splitlines()]
    return {row[1]: int(row[0]) for row in rows if len(row) == 2 and row[0].isdigit()}


def traced_calls(bench: Bench, trace: str | Path, name: str | None = None) -> int:
    profile = bench.run([bench.analyzer, "profile", "--flat", "--format", "json", trace])
    nodes = json.loads(profile)["profile"]
    return sum(node["calls"] for node in nodes if name in (None, node["name"]))
