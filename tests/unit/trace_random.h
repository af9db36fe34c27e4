/* Seeded traces with every kind of record and chunk, and what a reader should find in them. */
#ifndef DIAGTRACE_TEST_TRACE_RANDOM_H
#define DIAGTRACE_TEST_TRACE_RANDOM_H

#include "trace_builder.h"

#define MOST_WRITTEN_CALLS 4096

struct written_call {
	uint64_t start;
	uint64_t end;
	uint64_t first_input;
	uint64_t handle; /* its address, or 0 */
	uint64_t outer_handle;
	uint64_t device_ns;
	uint32_t depth;
	uint32_t launch_count;
	int info;
	bool is_unwound;
	bool is_query;
	bool has_nan;
	bool has_operand_file;
	bool has_stack;
};

/* The calls in the order in which they end, one thread after another. */
struct written_calls {
	struct written_call calls[MOST_WRITTEN_CALLS];
	size_t count;
};

/* Two threads make about `calls` calls, which a summary may follow. The caller finishes the
 * trace. */
struct builder *varied_trace(uint64_t seed, size_t calls, bool has_summary,
			     struct written_calls *written);

#endif
