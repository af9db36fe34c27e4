/* The builtins that ask PETSc about its objects. They call only functions that read a member, and
 * so never communicate. */
#ifndef DIAGTRACE_FEATURES_PETSC_BUILTINS_H
#define DIAGTRACE_FEATURES_PETSC_BUILTINS_H

#include "features/state/rule_value.h"

/* Of a Mat, over all its ranks. */
builtin_function petsc_rows;
builtin_function petsc_columns;

/* Known only for an assembled matrix on one rank, since a sum over ranks would need messages. */
builtin_function petsc_nonzeros;

/* The Mat of the linear system, if it has been set. */
builtin_function petsc_ksp_matrix;
builtin_function petsc_pc_matrix;

/* A solver's converged reason, or a factor's error. The traced function's name gives the class. */
builtin_function petsc_outcome;

#endif
