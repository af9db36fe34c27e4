"""ddot(*here()) makes a call with a length of its own, and prints where Python says that it is."""

import ctypes
import itertools
import json
import os
import sys

# ctypes releases the GIL during a call through CDLL, and holds it through PyDLL.
ddot = ctypes.CDLL("libblas.so.3").cblas_ddot
ddot_with_gil = ctypes.PyDLL("libblas.so.3").cblas_ddot
ddot.restype = ddot_with_gil.restype = ctypes.c_double
X = ctypes.byref(ctypes.c_double(1))
lengths = itertools.count(1)


def arguments(n):
    return n, X, 0, X, 0


def here(n=None):
    frame = sys._getframe(1)
    code = frame.f_code
    n = n or next(lengths)
    source = {
        "file": code.co_filename,
        "line": frame.f_lineno,
        "function": getattr(code, "co_qualname", code.co_name),
        "language": "python",
    }
    os.write(1, json.dumps({"n": n, "source": source}).encode() + b"\n")
    return arguments(n)
