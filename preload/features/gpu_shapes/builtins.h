/* The parts of the shapes of cuBLAS's, cuSPARSE's and NCCL's calls that a state rule cannot work
 * out. None of them touches the device. */
#ifndef DIAGTRACE_FEATURES_GPU_SHAPES_BUILTINS_H
#define DIAGTRACE_FEATURES_GPU_SHAPES_BUILTINS_H

#include "features/state/rule_value.h"

/* The sum of m*n*k over the products of the operand's number of groups. */
builtin_function grouped_multiply_adds;

/* Of the matrix descriptor that is the operand, which a call must just have accepted. */
builtin_function cusparse_nonzeros;

/* The ranks of the communicator that is the operand. */
builtin_function nccl_comm_count;

#endif
