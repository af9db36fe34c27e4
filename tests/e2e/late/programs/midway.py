"""usage: midway.py TRACER. The same work before and after the tracer is loaded and resumed."""

import ctypes
import faulthandler
import importlib.util
import sys

import numpy as np
import scipy.linalg

torch = importlib.util.find_spec("torch") and importlib.import_module("torch")


def work():
    a = np.random.default_rng(1).random((20, 20))
    np.linalg.svd(a @ a)
    scipy.linalg.cholesky(a @ a.T + np.eye(20))
    scipy.linalg.blas.dgemm(1, a, a)
    if torch:
        torch.linalg.inv(torch.tensor(a) @ torch.tensor(a))


faulthandler.enable()
work()
ctypes.CDLL(sys.argv[1]).diagtrace_resume()
work()
