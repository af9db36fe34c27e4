/* State rules: small programs from the catalog that compute on a live call's arguments, and track
 * the handles and descriptors that those name. They use only integers, since they run inside the
 * traced program. A rule is a tree, stored in prefix order. A node's first word is its operation
 * plus its length in words times STATE_LENGTH_UNIT. Its constant follows, if it has one, and then
 * its operands. */
#ifndef DIAGTRACE_COMMON_CATALOG_STATE_RULES_H
#define DIAGTRACE_COMMON_CATALOG_STATE_RULES_H

#include <stdint.h>

#define STATE_LENGTH_UNIT 256

enum state_operation {
	STATE_UNKNOWN,
	STATE_NUMBER,	   /* the constant */
	STATE_ARGUMENT,	   /* at the constant's position; for an array or a struct, its address */
	STATE_RESULT,	   /* of a call that has returned */
	STATE_CHOOSE,	   /* a condition, and two operands of which only one is run */
	STATE_FIRST_KNOWN, /* of two operands */
	STATE_SEQUENCE,
	STATE_EQUAL,
	STATE_LESS,
	STATE_ADD,
	STATE_MULTIPLY,
	STATE_LOAD,    /* address, offset, size: a signed integer of 1, 4 or 8 bytes */
	STATE_INTEGER, /* array, index: an integer of the library's own width */
	STATE_SUM,     /* address, count, size: of so many such integers */
	STATE_SHARED,  /* address, count, size: the value of so many, if they are all equal */
	STATE_TEXT,    /* a lasting copy of the string at an address */
	STATE_CREATE,  /* an object, with all its attributes unknown */
	STATE_DESTROY, /* an object */
	STATE_GET,     /* object, attribute */
	STATE_SET,     /* object, attribute, value */
	STATE_BUILTIN, /* calls the builtin that the constant names, on one operand */
};

/* The C functions that a rule can call. init/observers.c lists them. */
enum state_builtin {
	BUILTIN_REDIRECT,
	BUILTIN_CUDA_KERNEL_NAME,
	BUILTIN_CUDA_INITIALISED,
	BUILTIN_CUPTI_CLAIMED,
	BUILTIN_CUDA_CAPTURE_ENDING,
	BUILTIN_CUDA_WAITED,
	BUILTIN_CUDA_CAPTURE_BEGAN,
	BUILTIN_CUDA_WORK_QUEUED,
	BUILTIN_CUDA_GRAPH,
	BUILTIN_CUDA_UNTIMED_WORK_QUEUED,
	BUILTIN_CUDNN_ATTRIBUTE_SET,
	BUILTIN_CUDNN_ATTRIBUTE_GOT,
	BUILTIN_CUDNN_LAYOUT,
	BUILTIN_PETSC_ROWS,
	BUILTIN_PETSC_COLUMNS,
	BUILTIN_PETSC_NONZEROS,
	BUILTIN_PETSC_KSP_MATRIX,
	BUILTIN_PETSC_PC_MATRIX,
	BUILTIN_PETSC_OUTCOME,
	BUILTIN_FFTW_REQUESTED,
	BUILTIN_FFTW_PLANNED,
	BUILTIN_DFTI_CONFIGURED,
	BUILTIN_CUFFT_LENGTHS,
	BUILTIN_CUFFT_PLANNED,
	BUILTIN_GROUPED_MULTIPLY_ADDS,
	BUILTIN_CUSPARSE_NONZEROS,
	BUILTIN_NCCL_COMM_COUNT,
	BUILTIN_MPI_HANDLE,
	BUILTIN_MPI_HANDLE_AT,
	BUILTIN_MPI_COMM_MADE,
	BUILTIN_MPI_TYPE_MADE,
	BUILTIN_MPI_TYPE_SIZE,
	BUILTIN_MPI_IN_PLACE,
	BUILTIN_MPI_ROOT_KIND,
	BUILTIN_ONEDNN_DESCRIPTION,
	BUILTIN_ONEDNN_ATTR_OF,
	BUILTIN_ONEDNN_ATTRIBUTES,
	BUILTIN_ONEDNN_IS_ANY,
	BUILTIN_ONEDNN_IS_QUANTIZED,
	BUILTIN_COUNT,
};

extern const int32_t catalog_state_code[];

#endif
