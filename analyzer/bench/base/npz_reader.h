/* Reading the arrays of an .npz, as the preload or NumPy writes one. */
#ifndef DIAGTRACE_BENCH_BASE_NPZ_READER_H
#define DIAGTRACE_BENCH_BASE_NPZ_READER_H

#include "bench/base/problem.h"
#include "common/call/operand_file.h"

struct npz_array {
	char name[64];
	struct npy_type type; /* kind 0 is an unsupported type; text has size 4 */
	uint64_t shape[2];
	unsigned dimensions;
	bool by_columns;
	size_t count;	      /* of elements, or of a text's characters */
	char *bytes;	      /* aligned as by malloc */
	uint64_t file_offset; /* of those bytes, or 0 if they are compressed */
};

struct npz {
	struct npz_array *arrays;
	size_t count;
};

/* Free `npz` even if this fails. The problem's text does not name the file. */
bool npz_read(struct npz *npz, const char *path, struct problem *problem);

/* NULL if there is none. */
struct npz_array *npz_find(const struct npz *npz, const char *name);

void npz_free(struct npz *npz);

#endif
