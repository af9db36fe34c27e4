"""What the sampling of `diag-analyze run` adds to a run, over the preload alone."""

from __future__ import annotations

import json
from functools import partial
from pathlib import Path
from statistics import median

from harness import SYSTEM_PYTHON, Bench, BenchError, Sample
from table import Row, Section

JOB = Path(__file__).with_name("sampled_job.py").resolve()
REPORT = "sampled.json"


def preloaded(bench: Bench, command: list[str]) -> Sample:
    return dict(json.loads(bench.run(command, bench.preload)))


def sampled(bench: Bench, command: list[str]) -> Sample:
    output = bench.run([bench.analyzer, "run", "--format", "json", "-o", REPORT, "--", *command])
    report = json.loads((bench.scratch / REPORT).read_text())
    if not any(line["function"] == "main" and line["wall_ns"] for line in report["lines"]):
        raise BenchError("the job's lines were not sampled")
    return {**json.loads(output), "has_perf": report["time"]["elsewhere"] is not None}


def rows_for(bench: Bench, label: str, frames: int, threads: int) -> list[Row]:
    command = [SYSTEM_PYTHON, str(JOB), str(frames), str(threads)]
    rounds = bench.fewer_rounds().sample(
        {"off": partial(preloaded, bench, command), "on": partial(sampled, bench, command)}
    )
    own = 100 * median(each["on"]["parent_share"] for each in rounds)
    lost = 100 * median(each["on"]["lost_share"] - each["off"]["lost_share"] for each in rounds)
    perf = "with" if rounds[0]["on"]["has_perf"] else "without"
    return [
        Row(label, own + lost, "%", at_most=1),
        Row("  the sampler's own use of a core", own, "%"),
        Row(f"  interruptions, {perf} perf events", lost, "%"),
    ]


def sampling(bench: Bench) -> Section:
    return "What the sampling of diag-analyze run adds to a Python program", [
        *rows_for(bench, "1 frame of a library, 1 thread", 1, 0),
        *rows_for(bench, "20 frames of a library, 8 idle threads", 20, 8),
    ]
