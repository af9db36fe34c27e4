/* Writing arrays as an uncompressed .npz of under 4 GiB. It needs the critical section. */
#ifndef DIAGTRACE_FEATURES_OPERANDS_NPZ_WRITER_H
#define DIAGTRACE_FEATURES_OPERANDS_NPZ_WRITER_H

#include "common/call/operand_file.h"

struct npy_array {
	const char *name;
	struct npy_type type;
	const void *bytes;
	uint64_t shape[2];
	uint8_t dimensions;
	bool by_columns;
};

void npz_start(int descriptor);
void npz_add(const struct npy_array *array);

/* Says whether everything was written, and if not leaves the cause in errno. */
bool npz_finish(void);

#endif
