"""usage: mkl_layers.py LIBMKL_RT intel|gnu|ilp64

Chooses MKL's interface layer once it is loaded. The layer sets the width of an integer and how a
complex result comes back, so one symbol has three calling conventions.
"""

import sys
from ctypes import CDLL, Structure, byref, c_double, c_float, c_int32, c_int64


class Complex(Structure):
    _fields_ = (("re", c_double), ("im", c_double))


layer = sys.argv[2]
layer_code = {"intel": 0, "ilp64": 1, "gnu": 2}[layer]
integer = c_int64 if layer == "ilp64" else c_int32

mkl = CDLL(sys.argv[1])
print("layer", mkl.MKL_Set_Interface_Layer(layer_code))


def ref(value):
    return byref(integer(value))


floats = (c_float * 6)(1, 2, 3, 4, 5, 6.5)
mkl.sdot_.restype = c_float
print("sdot", mkl.sdot_(ref(2), floats, ref(1), floats, ref(5)))

x = (c_double * 6)(1, 2, 3, 4, 5, 6)
y = (c_double * 10)(1, 1, 0, 0, 2, 0, 0, 0, 0, 3)
if layer == "gnu":
    mkl.zdotc_.restype = Complex
    result = mkl.zdotc_(ref(3), x, ref(1), y, ref(2))
else:
    result = Complex()
    mkl.zdotc_(byref(result), ref(3), x, ref(1), y, ref(2))
print("zdotc", result.re, result.im)

# Negative as a whole, but 3 in its low half.
mkl.idamax_.restype = integer
print("idamax", mkl.idamax_(byref(c_int64(3 - 2**32)), x, ref(1)))
