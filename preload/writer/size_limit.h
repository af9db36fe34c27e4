/* How large the trace may grow: DIAGTRACE_MAX_SIZE, the process's limit on files, and the room that
 * the program must keep on the disk. */
#ifndef DIAGTRACE_WRITER_SIZE_LIMIT_H
#define DIAGTRACE_WRITER_SIZE_LIMIT_H

#include "common/format/trace_format.h"

struct size_limit {
	uint64_t bytes;
	enum trace_stop reason;
	bool is_volatile; /* the disk is so full that other writers may change it at any moment */
	const char *name; /* for the message "FILE has reached NAME" */
};

/* The tightest of them, for the file at `path` with its present size. */
struct size_limit size_limit_for(const char *path, uint64_t size);

/* Says whether one of our files may grow from `size` by `more` bytes. If not, errno is ENOSPC. */
bool disk_can_spare(int descriptor, uint64_t size, uint64_t more);

#endif
