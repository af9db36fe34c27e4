"""Usage: small_lapack.py REPEATS

Times NumPy on small matrices, and prints each workload's best times as JSON. The workloads have
targets, so they must stay as they are."""

from __future__ import annotations

import importlib
import json
import sys
import time
from collections.abc import Callable

numpy = importlib.import_module("numpy")
random = numpy.random.default_rng(0)
large = random.random((300, 300))
tiny = random.random((4000, 3, 3))
symmetric = tiny + tiny.transpose(0, 2, 1)
small = random.random((500, 20, 20))

WORKLOADS: dict[str, Callable[[], object]] = {
    "eig, order 300": lambda: numpy.linalg.eig(large),
    "svd, 4,000 of order 3": lambda: numpy.linalg.svd(tiny),
    "eigh, 4,000 of order 3": lambda: numpy.linalg.eigh(symmetric),
    "inv, 4,000 of order 3": lambda: numpy.linalg.inv(tiny),
    "eig, 500 of order 20": lambda: numpy.linalg.eig(small),
}


def best(work: Callable[[], object]) -> dict[str, float]:
    cpu, wall = [], []
    for _ in range(int(sys.argv[1])):
        wall_start, cpu_start = time.perf_counter(), time.process_time()
        work()
        cpu.append(time.process_time() - cpu_start)
        wall.append(time.perf_counter() - wall_start)
    return {"cpu": min(cpu), "wall": min(wall)}


print("\ntimes", json.dumps({name: best(work) for name, work in WORKLOADS.items()}), flush=True)
