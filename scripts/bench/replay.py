"""Traces a NumPy program, and has diag-bench repeat its calls."""

from __future__ import annotations

import json

from harness import SYSTEM_PYTHON, Bench, BenchError, Sample

REPEATS = 10
PROGRAM = f"""
import numpy as np
a = np.random.default_rng(1).uniform(-1, 1, (800, 800))
b, small, definite = a.T.copy(), a[:300, :300].copy(), a + a.T + 2000 * np.eye(800)
for _ in range({REPEATS}):
    a @ b
    np.linalg.solve(a, b[0])
    np.linalg.cholesky(definite)
    np.linalg.qr(a, mode="r")
    np.linalg.eigh(small + small.T)
    np.linalg.svd(small)
"""


def replayed_over_traced(bench: Bench) -> Sample:
    trace, lines = bench.scratch / "replay.bin", bench.scratch / "replay.sh"
    preload = {**bench.preload, "DIAGTRACE_OUTPUT": str(trace)}
    # Recording the calls within a call would add to its time.
    bench.run([SYSTEM_PYTHON, "-c", PROGRAM], {**preload, "DIAGTRACE_LEVELS": "1"})
    bench.run([bench.analyzer, "bench", "-o", lines, trace])
    output = bench.run([bench.build / "diag-bench", "-f", lines, "--format", "json"])
    ratios = {
        f"{line['name']} n={line['args']['n']}": line["median_ns"] * REPEATS / line["traced_ns"]
        for line in json.loads(output)["results"]
        if line["calls"] == REPEATS and line["args"]["n"] > 1
    }
    if not ratios:
        raise BenchError("NumPy's calls were not traced")
    return dict(sorted(ratios.items()))
