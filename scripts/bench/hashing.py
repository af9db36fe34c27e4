"""What it costs to find out that a program factors one matrix again and again."""

from __future__ import annotations

import json

from harness import OPENBLAS, SYSTEM_PYTHON, Bench, BenchError, Sample
from table import Row, Section
from tracers import TRACE

# Hashing comes before a call's clock starts, so it is in the script's time and not in the trace's.
# Comparing two runs would not do, since they differ by more than the cost that is looked for.
SCRIPT = """\
import sys, time
start = time.perf_counter_ns()
import numpy, scipy.linalg
n, change, inside = 700, int(sys.argv[1]), 0
a, b = numpy.random.rand(n, n), numpy.zeros((n, 1), order="F")
while time.perf_counter_ns() - start < 2e9:
    a[0, 0] += change
    work = a.copy(order="F")
    before = time.perf_counter_ns()
    scipy.linalg.lapack.dgesv(work, b, overwrite_a=True, overwrite_b=True)
    inside += time.perf_counter_ns() - before
print(inside, time.perf_counter_ns() - start)
"""


def measure(bench: Bench, change: int) -> Sample:
    (bench.scratch / TRACE).unlink(missing_ok=True)
    output = bench.run([SYSTEM_PYTHON, "-c", SCRIPT, str(change)], {**OPENBLAS, **bench.preload})
    inside, whole = map(int, output.split())
    is_found = "repeated-factorization" in bench.run([bench.analyzer, "check", TRACE])
    if is_found == bool(change):
        raise BenchError("the matrices were judged wrongly")
    profile = json.loads(bench.run([bench.analyzer, "profile", "--format", "json", TRACE]))
    traced = sum(row["total_ns"] for row in profile["profile"] if row["name"] == "dgesv")
    return {"percent": 100 * (inside - traced) / whole}


def hashing(bench: Bench) -> Section:
    rivals = {"same": lambda: measure(bench, 0), "new": lambda: measure(bench, 1)}
    median = bench.fewer_rounds().medians(rivals)
    same, new = median["same"]["percent"], median["new"]["percent"]
    return "Solves of order 700: the share of the run between SciPy's call and LAPACK's", [
        Row("with a new matrix each time", new, "%"),
        Row("hashing one repeated matrix adds", same - new, "%", at_most=1),
    ]
