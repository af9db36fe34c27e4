"""Repeats each product for a fixed CPU time, so that it gets samples on any machine."""

import time

import numpy as np
import scipy.sparse


def a_while():
    end = time.thread_time() + 0.2
    while time.thread_time() < end:
        yield


counts = np.ones((250, 250), dtype=np.int64)
reals = np.ones((250, 250))
sparse = scipy.sparse.csr_matrix(reals)

for _ in a_while():
    counts @ counts
for _ in a_while():
    np.einsum("ij,jk->ik", reals, reals)
for _ in a_while():
    reals @ reals
for _ in a_while():
    sparse @ sparse
for _ in a_while():
    np.einsum("ij,ij->i", reals, reals)
for _ in a_while():
    np.sin(reals).sum() * counts[:2, :2] @ counts[:2, :2]
