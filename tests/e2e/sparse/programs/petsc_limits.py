"""Usage: petsc_limits.py LIBRARY. Gives SNES, TS and Tao each a problem that it cannot finish."""

import sys
from ctypes import CDLL, CFUNCTYPE, POINTER, RTLD_GLOBAL, byref, c_double, c_int, c_void_p

petsc = CDLL(sys.argv[1], RTLD_GLOBAL)


def call(name, *arguments):
    assert petsc[name](*arguments) == 0, name


def make(name, *arguments):
    made = c_void_p()
    call(name, c_void_p.in_dll(petsc, "PETSC_COMM_WORLD"), *arguments, byref(made))
    return made


def solve(kind, solver, *arguments):
    reason = c_int()
    call(f"{kind}SetFromOptions", solver)
    call(f"{kind}Solve", solver, *arguments)
    call(f"{kind}GetConvergedReason", solver, byref(reason))
    print(f"{kind}={reason.value}")


def fill(vector):
    return petsc.VecSet(c_void_p(vector), c_double(1))


# Each is constant, so it has no root.
residual = CFUNCTYPE(c_int, *[c_void_p] * 4)(lambda *given: fill(given[2]))
implicit = CFUNCTYPE(c_int, c_void_p, c_double, *[c_void_p] * 4)(lambda *given: fill(given[4]))


@CFUNCTYPE(c_int, c_void_p, c_void_p, POINTER(c_double), c_void_p, c_void_p)
def objective(_tao, _x, value, gradient, _context):
    value[0] = 1
    return fill(gradient)


call("PetscInitializeNoArguments")
x = make("VecCreateSeq", 2)
snes, ts, tao = (make(f"{kind}Create") for kind in ("SNES", "TS", "Tao"))
call("SNESSetFunction", snes, None, residual, None)
solve("SNES", snes, None, x)
call("TSSetIFunction", ts, None, implicit, None)
solve("TS", ts, x)
call("TaoSetSolution", tao, x)
call("TaoSetObjectiveAndGradient", tao, None, objective, None)
solve("Tao", tao)
call("PetscFinalize")
