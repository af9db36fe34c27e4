"""Times a mix of SciPy's work with recording off and on in turn, and prints the rounds as JSON.

It runs under the preload. Two processes would differ by more than the cost that is looked for.
"""

from __future__ import annotations

import ctypes
import importlib
import json
import sys
import time
from collections.abc import Callable

ROWS, COLUMNS = 900, 600
PRODUCTS = 20_000

numpy = importlib.import_module("numpy")
linalg = importlib.import_module("scipy.linalg")
tracer = ctypes.CDLL(None)
matrix = numpy.random.default_rng(1).standard_normal((ROWS, COLUMNS))
symmetric = matrix.T @ matrix
small = matrix[:8, :8].copy()


def products() -> None:
    for _ in range(PRODUCTS):
        numpy.matmul(small, small)


PARTS: dict[str, Callable[[], object]] = {
    "svd": lambda: linalg.svd(matrix, full_matrices=False),
    "eigh": lambda: linalg.eigh(symmetric),
    "solve": lambda: linalg.solve(symmetric, matrix[0]),
    "products": products,
}


def seconds(part: Callable[[], object], state: str) -> float:
    (tracer.diagtrace_resume if state == "on" else tracer.diagtrace_pause)()
    start = time.thread_time()
    part()
    return time.thread_time() - start


def one_round(states: list[str]) -> dict[str, dict[str, float]]:
    return {name: {state: seconds(part, state) for state in states} for name, part in PARTS.items()}


one_round(["on"])
orders = [["off", "on"], ["on", "off"]]
print(json.dumps([one_round(orders[i % 2]) for i in range(int(sys.argv[1]))]))
