"""Prints the status of a call, and the CRC-32 of its outputs, for a replay to match."""

import sys
import zlib

import numpy as np
from scipy.linalg import lapack

random = np.random.default_rng(7)


def report(info, *outputs, order="F"):
    crc = zlib.crc32(b"".join(array.tobytes(order) for array in outputs))
    print(f"info={info} checksum={crc:08x}")


if sys.argv[1] == "svds":
    for _ in range(4):
        a = np.asfortranarray(random.random((37, 29)))
        u, s, vt, info = lapack.dgesdd(a, overwrite_a=True)
        report(info, a, s, u, vt)
elif sys.argv[1] == "cholesky":
    a = np.asfortranarray(random.random((8, 8)) + np.diag([9, 9, 9, 9, -1, 9, 9, 9]))
    np.save("original.npy", a)
    factor, info = lapack.dpotrf(a, clean=False)
    report(info, factor)
else:
    report(0, random.random((31, 17)) @ random.random((17, 23)), order="C")
