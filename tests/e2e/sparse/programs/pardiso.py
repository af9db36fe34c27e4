"""Usage: pardiso.py LIBRARY FUNCTION BITS [TYPE]. Solves two tridiagonal systems, by phases."""

import sys
from ctypes import CDLL, byref, c_double, c_int32, c_int64, c_void_p

pardiso = CDLL(sys.argv[1])[sys.argv[2]]
integer = c_int64 if sys.argv[3] == "64" else c_int32
mtype = int(sys.argv[4]) if len(sys.argv) > 4 else 11
handle = (c_void_p * 64)()
for n in (50, 51):
    rows = [[j + 1 for j in (i - 1, i, i + 1) if 0 <= j < n] for i in range(n)]
    ia = (integer * (n + 1))(*(1 + sum(map(len, rows[:i])) for i in range(n + 1)))
    ja = (integer * (3 * n))(*(j for row in rows for j in row))
    a = (c_double * (3 * n))(*(2 if j == i + 1 else -1 for i in range(n) for j in rows[i]))
    b, x = (c_double * n)(*[1] * n), (c_double * n)()
    iparm, error = (integer * 64)(), integer(-99)
    for phase in (11, 22, 33, -1):
        one, kind, job, order, quiet = (byref(integer(each)) for each in (1, mtype, phase, n, 0))
        matrix = (a, ia, ja) if phase > 0 else (None, None, None)
        arguments = (handle, one, one, kind, job, order, *matrix, None, one, iparm, quiet, b, x)
        pardiso(*arguments, byref(error))
        if error.value:
            print(f"failure={error.value}")
    print(f"x={x[0]:.6f} error={error.value}")
