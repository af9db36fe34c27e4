"""Controls the preload through ctypes, and runs without it too."""

import contextlib
import ctypes

preload = ctypes.CDLL(None)


@contextlib.contextmanager
def region(name):
    if not hasattr(preload, "diagtrace_region_begin"):
        yield
        return
    preload.diagtrace_region_begin(name.encode())
    try:
        yield
    finally:
        preload.diagtrace_region_end()


with region("load and multiply"):
    blas = ctypes.CDLL("libblas.so.3")
    blas.cblas_ddot.restype = ctypes.c_double
    x = (ctypes.c_double * 2)(3, 4)
    print(blas.cblas_ddot(2, x, 1, x, 1))
