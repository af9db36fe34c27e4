"""NumPy and SciPy calls whose sizes all differ, so that no argument can pass for another."""

import numpy as np
import scipy.linalg as sl
from scipy.linalg import blas, lapack


def matrix(rows, columns):
    return np.arange(rows * columns).reshape(rows, columns) % 7 + 50.0 * np.eye(rows, columns)


def show(label, value):
    print(label, np.asarray(value).tolist())


show("dot", np.arange(7.0) @ np.arange(7.0))
show("matmul", matrix(6, 4) @ matrix(4, 5))
show("solve", np.linalg.solve(matrix(9, 9), matrix(9, 2)))
show("dgemm", blas.dgemm(2.5, matrix(3, 8), matrix(10, 8), trans_b=True))
show("zdotc", blas.zdotc([1 + 2j, 3 + 4j, 5 + 6j], [1 + 2j, 3 + 4j, 5 + 6j]))
show("dgetrf", lapack.dgetrf(matrix(12, 11))[0])
show("dpotrf", lapack.dpotrf(np.diag([4.0, 1.0, -1.0, 1.0]), lower=True)[1])
show("eigh", sl.eigh(matrix(13, 13), driver="evr")[0])
