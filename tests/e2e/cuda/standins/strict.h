/* The strict stand-ins compute next to nothing. Each function checks that its operands lie where
 * NVIDIA's documentation puts them and cover all that it would touch, and aborts otherwise. */
#ifndef DIAGTRACE_STANDIN_STRICT_H
#define DIAGTRACE_STANDIN_STRICT_H

#include <library_types.h>
#include <stdbool.h>

#include "device.h"

#pragma GCC visibility push(hidden)

#define REQUIRE(condition) require(condition, __func__, #condition)
void require(bool holds, const char *function, const char *condition);

/* Whether the whole operand lies in one device allocation. `size` is that of an element. */
bool has_bytes(const void *address, int64_t count);
bool has_vector(const void *address, int64_t n, int64_t step, size_t size);
bool has_matrix(const void *address, int64_t rows, int64_t columns, int64_t ld, size_t size);

/* The same for each member of a batch, whose list of addresses must be on the device too. */
bool has_listed(const void *list, int64_t count, int64_t rows, int64_t columns, int64_t ld,
		size_t size);
bool has_strided(const void *first, int64_t count, int64_t stride, int64_t rows, int64_t columns,
		 int64_t ld, size_t size);

bool is_on_host(const void *address);
size_t size_of(cudaDataType type);

/* The contents of a member of a listed batch. */
void *member(const void *list, int64_t index);

/* Whether the diagonal dominates. By Gershgorin's theorem the matrix is then positive definite, and
 * its triangles are well conditioned. */
bool is_dominant(const double *contents, int64_t n, int64_t ld);

/* A factorisation stores this in the matrix's first element. No fresh operand holds it. */
#define FACTORED 77.0

bool start_device(void);

/* Launches one kernel, which takes 3,000 ns. Gives 0, every library's success. */
int launch(void);

#pragma GCC visibility pop

#endif
