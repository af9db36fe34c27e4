"""Solves the Laplacian of a cubic grid with PETSc's default method, and times the solve."""

import time

from petsc4py import PETSc
from scipy import sparse

SIDE = 48

line = sparse.diags([-1, 2, -1], [-1, 0, 1], (SIDE, SIDE))
grid = sparse.kronsum(sparse.kronsum(line, line), line).tocsr()
matrix = PETSc.Mat().createAIJ(grid.shape, csr=(grid.indptr, grid.indices, grid.data))
matrix.assemble()
x, b = matrix.createVecs()
b.set(1)
solver = PETSc.KSP().create()
solver.setOperators(matrix)
start = time.perf_counter()
solver.solve(b, x)
print("seconds", time.perf_counter() - start)
print("result", solver.getIterationNumber(), x.norm())
