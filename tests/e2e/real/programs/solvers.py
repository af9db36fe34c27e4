"""A tour of NumPy's and SciPy's linalg, in real and complex arithmetic."""

import numpy as np
import scipy.linalg as sl

generator = np.random.default_rng(1)

for unit in (1, 1 + 1j):
    a, b = generator.random((2, 9, 9)) + unit * generator.random((2, 9, 9))
    tall, right = a[:, :6], b[:, :2]
    definite = a @ a.conj().T + 9 * np.eye(9)
    band = np.array([np.full(9, 4.0), np.full(9, unit), np.full(9, unit / 2)])

    for name in ("inv", "det", "eig", "eigh", "svd", "qr", "pinv", "cholesky"):
        getattr(np.linalg, name)(definite)
    np.linalg.lstsq(tall, right, rcond=None)
    for kind in ("gen", "sym", "her", "pos"):
        sl.solve(definite, right, assume_a=kind)
    for driver in ("gelsd", "gelss", "gelsy"):
        sl.lstsq(tall, right, lapack_driver=driver)
    for driver in ("ev", "evd", "evr", "evx"):
        sl.eigh(definite, driver=driver)
    for driver in ("gv", "gvd", "gvx"):
        sl.eigh(a + a.conj().T, definite, driver=driver)
    for function in (sl.inv, sl.ldl, sl.schur, sl.expm, sl.sqrtm, sl.matrix_balance, sl.rq):
        function(a)
    for function in (sl.eig, sl.qz, sl.solve_triangular, sl.solve_continuous_lyapunov):
        function(a, b)
    sl.ordqz(a, b, sort="iuc")
    sl.hessenberg(a, calc_q=True)
    sl.lu_solve(sl.lu_factor(a), right)
    sl.cho_solve(sl.cho_factor(definite), right)
    sl.svd(tall, lapack_driver="gesvd")
    sl.qr(tall, pivoting=True)
    sl.qr_multiply(tall, right.T)
    sl.cossin(sl.qr(a)[0], p=4, q=3)
    sl.solve_banded((2, 0), band, right)
    sl.solveh_banded(band, right, lower=True)
    sl.cho_solve_banded((sl.cholesky_banded(band, lower=True), True), right)
    sl.eig_banded(band, lower=True, select="i", select_range=(1, 4))

for driver in ("stemr", "stebz", "stev"):
    sl.eigh_tridiagonal(np.arange(9.0), np.ones(8), lapack_driver=driver)
