"""Plants one NaN for each call, at a random row and column, by the storage formulas of the BLAS
standard. Prints a pattern for each call, which says what the trace must report."""

import ctypes
import math
import random
import sys

ROW_MAJOR, COLUMN_MAJOR, PLAIN, TRANSPOSED, UPPER, LOWER, NON_UNIT = (
    101,
    102,
    111,
    112,
    121,
    122,
    131,
)
LD = 9
ONE = ctypes.c_double(1)
COMPLEX_ONE = (ctypes.c_double * 2)(1, 0)
library = ctypes.CDLL(sys.argv[1])
chance = random.Random(1)


def array(nan_at=None):
    values = (ctypes.c_double * 400)(*[1] * 400)
    if nan_at is not None:
        values[nan_at] = math.nan
    return values


def call(name, arguments, **expected):
    getattr(library, name)(*arguments)
    print(name, *(f".nan.{key}={value}" for key, value in expected.items()))


def full(layout, i, j):
    return i * LD + j if layout == ROW_MAJOR else i + j * LD


def vectors():
    for step in (1, 3, -1, -3):
        i = chance.randrange(6)
        at = i * step if step > 0 else (5 - i) * -step
        call("cblas_ddot", (6, array(), 1, array(at), step), index=i, length=6, offset=at)


def general(layout):
    for trans in (PLAIN, TRANSPOSED):
        rows, columns = (4, 6) if trans == PLAIN else (6, 4)
        i, j = chance.randrange(rows), chance.randrange(columns)
        at = full(layout, i, j)
        place = {"row": i, "column": j, "rows": rows, "columns": columns, "offset": at}
        start = (layout, trans, PLAIN, 4, 5, 6)
        call("cblas_dgemm", (*start, ONE, array(at), LD, array(), LD, ONE, array(), LD), **place)
        a = array(2 * at + chance.randrange(2))
        rest = (a, LD, array(), LD, COMPLEX_ONE, array(), LD)
        call("cblas_zgemm", (*start, COMPLEX_ONE, *rest), **place)
    below, above = 1, 2
    i = chance.randrange(1, 4)
    j = i + chance.randint(-below, above)
    at = i * LD + below + j - i if layout == ROW_MAJOR else j * LD + above + i - j
    rest = (ONE, array(at), LD, array(), 1, ONE, array(), 1)
    call("cblas_dgbmv", (layout, PLAIN, 5, 6, below, above, *rest), row=i, column=j, offset=at)


def triangular(layout, uplo):
    stored = [(i, j) for i in range(5) for j in range(5) if (i <= j if uplo == UPPER else i >= j)]
    if layout == COLUMN_MAJOR:
        stored.sort(key=lambda place: place[::-1])
    at = chance.randrange(len(stored))
    i, j = stored[at]
    start = (layout, uplo, PLAIN, NON_UNIT, 5)
    call("cblas_dtpmv", (*start, array(at), array(), 1), row=i, column=j, offset=at)
    call("cblas_dtrmv", (*start, array(full(layout, i, j)), LD, array(), 1), row=i, column=j)
    rest = (array(2 * at + (i != j)), array(), 1, COMPLEX_ONE, array(), 1)
    call("cblas_zhpmv", (layout, uplo, 5, COMPLEX_ONE, *rest), row=i, column=j)


def batches(layout):
    def each(value):
        return (ctypes.c_int * 2)(value, value)

    def addresses(arrays):
        return (ctypes.c_void_p * 4)(*map(ctypes.addressof, arrays))

    member, i, j = chance.randrange(4), chance.randrange(3), chance.randrange(5)
    place = {"argument": "b", "member": member, "row": i, "column": j}
    b = array(member * 60 + full(layout, i, j))
    rest = (array(), LD, 60, b, LD, 60, ONE, array(), LD, 60, 4)
    call("cblas_dgemm_batch_strided", (layout, PLAIN, PLAIN, 2, 5, 3, ONE, *rest), **place)
    a, c = [array() for _ in range(4)], [array() for _ in range(4)]
    b = [array(full(layout, i, j) if k == member else None) for k in range(4)]
    sizes = map(each, (PLAIN, PLAIN, 2, 5, 3))
    factors = (addresses(a), each(LD), addresses(b), each(LD))
    rest = (array(), addresses(c), each(LD), 2, each(2))
    call("cblas_dgemm_batch", (layout, *sizes, array(), *factors, *rest), **place)


for _ in range(10):
    for order in (ROW_MAJOR, COLUMN_MAJOR):
        if sys.argv[2] == "batches":
            batches(order)
        else:
            vectors()
            general(order)
            triangular(order, UPPER)
            triangular(order, LOWER)
