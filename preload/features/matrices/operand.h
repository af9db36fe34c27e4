/* Finding and hashing a call's arrays. Nothing here faults on a bad pointer or size. These
 * functions share buffers, so only one thread may be in them. They change errno. */
#ifndef DIAGTRACE_FEATURES_MATRICES_OPERAND_H
#define DIAGTRACE_FEATURES_MATRICES_OPERAND_H

#include "record/thread.h"

/* As it lies in memory, so a row-major matrix is transposed. A vector is one row. */
struct operand {
	uintptr_t address;
	int64_t rows;
	int64_t columns;
	int64_t step;  /* between columns, in elements */
	int64_t below; /* the diagonals that the call reads on each side of the main one */
	int64_t above;
	uint8_t type;
	uint8_t element_size;
};

#define MOST_OPERANDS 3

struct operands {
	struct operand arrays[MOST_OPERANDS]; /* in the order of the arguments */
	unsigned count;
	int64_t m; /* the arguments of these names, or 0 */
	int64_t n;
};

/* Gives false for a workspace query, and for a call that is illegal or has nothing to do. */
bool operands_find(const struct frame *frame, struct operands *operands);

static inline uint64_t operand_bytes(const struct operand *operand)
{
	return (uint64_t)operand->rows * (uint64_t)operand->columns * operand->element_size;
}

/* Each hash is 0 if the memory cannot be read. */
uint64_t hash_whole_matrix(const struct operand *matrix);
uint64_t hash_some_elements(const struct operand *matrix);

/* A transposed copy has the same hash. It is 0 too if the elements are all equal, since that tells
 * one matrix from another too poorly. */
uint64_t hash_some_of_diagonal(const struct operand *matrix);

/* The address need not be one that the program has passed. Of a long or strided vector, only some
 * elements are hashed. */
uint64_t hash_vector_at(const struct operand *vector, uintptr_t address);

/* Looks at every column whose number is a multiple of `stride`. */
bool has_columns_of_identity(const struct operand *matrix, int64_t stride);

#endif
