"""Usage: petsc.py LIBRARY [DIAGONAL]. Solves a tridiagonal system, as PETSC_OPTIONS says."""

import sys
from ctypes import CDLL, RTLD_GLOBAL, byref, c_double, c_void_p

ORDER = 50
INSERT = 1
DIAGONAL = float(sys.argv[2]) if len(sys.argv) > 2 else 2
petsc = CDLL(sys.argv[1], RTLD_GLOBAL)


def call(name, *arguments):
    assert petsc[name](*arguments) == 0, name


call("PetscInitializeNoArguments")
comm = c_void_p.in_dll(petsc, "PETSC_COMM_WORLD")
a, x, b, ksp = (c_void_p() for _ in range(4))
call("MatCreateSeqAIJ", comm, ORDER, ORDER, 3, None, byref(a))
for i in range(ORDER):
    for j in range(max(i - 1, 0), min(i + 2, ORDER)):
        row, column = (byref(c_void_p(each)) for each in (i, j))
        value = c_double(DIAGONAL if i == j else -1)
        call("MatSetValues", a, 1, row, 1, column, byref(value), INSERT)
call("MatAssemblyBegin", a, 0)
call("MatAssemblyEnd", a, 0)
call("MatCreateVecs", a, byref(x), byref(b))
call("VecSet", b, c_double(1))
call("KSPCreate", comm, byref(ksp))
call("KSPSetOperators", ksp, a, a)
call("KSPSetFromOptions", ksp)
call("KSPSolve", ksp, b, x)
call("PetscFinalize")
