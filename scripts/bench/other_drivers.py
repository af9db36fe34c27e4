"""Times other LAPACK drivers through SciPy, and prints each one's best times as JSON."""

from __future__ import annotations

import importlib
import json
import time
from collections.abc import Callable

REPEATS = 3

numpy = importlib.import_module("numpy")
linalg = importlib.import_module("scipy.linalg")
a, b = numpy.random.default_rng(0).random((2, 150, 150))

WORKLOADS: dict[str, Callable[[], object]] = {
    "SciPy: qz, order 150": lambda: linalg.qz(a, b),
    "SciPy: svd by gesvd, order 150": lambda: linalg.svd(a, lapack_driver="gesvd"),
}


def best(work: Callable[[], object]) -> dict[str, float]:
    cpu = []
    for _ in range(REPEATS):
        start = time.process_time()
        work()
        cpu.append(time.process_time() - start)
    return {"cpu": min(cpu)}


print("times", json.dumps({name: best(work) for name, work in WORKLOADS.items()}))
