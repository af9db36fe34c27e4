/* A format's state for each writer, which is a rank or a thread. Records of several lines need
 * this, since the lines of different writers interleave. */
#ifndef DIAGTRACE_INPUT_LOG_PARSE_WRITERS_H
#define DIAGTRACE_INPUT_LOG_PARSE_WRITERS_H

#include "common/base/hash_table.h"
#include "input/log/parse/format.h"

/* Initialise it to zeros. */
struct writers {
	struct hash_table by_id;
	void **states; /* in order of appearance */
	size_t count;
};

/* NULL if it has not appeared. */
void *find_writer(const struct writers *writers, int32_t rank, uint32_t tid);

/* A new writer's state is `size` zeros. */
void *writer_of(struct log *log, struct writers *writers, int32_t rank, uint32_t tid, size_t size);

void writers_free(struct writers *writers);

#endif
