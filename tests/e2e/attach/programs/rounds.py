"""Solves one system until the file "stop" exists, and counts the answers that differ."""

import os

import numpy as np

a = np.random.default_rng(1).random((120, 120))


def solve():
    return np.linalg.solve(a, a[0])


first = solve()
wrong = 0
print("ready", flush=True)
while not os.path.exists("stop"):
    wrong += not np.array_equal(solve(), first)
print("wrong", wrong, first.sum().hex())
