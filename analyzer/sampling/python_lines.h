/* Seeing which lines another process's Python threads are at, without stopping it. */
#ifndef DIAGTRACE_SAMPLING_PYTHON_LINES_H
#define DIAGTRACE_SAMPLING_PYTHON_LINES_H

#include "common/base/hash_table.h"
#include "common/call/call.h"
#include "common/python/frames.h"
#include "sampling/operation_length.h"

#include <sys/types.h>

struct line_samples {
	uint64_t wall_ns;
	const struct source_line *source;
	uint64_t own_ns; /* the part outside the Python functions that it called */
	struct operation_checks checks;
	uint64_t last_sample; /* so that several threads at one line count once */
};

struct python_process {
	pid_t pid;
	/* A worker of another Python process, which is idle for much of its life. */
	bool is_worker;
	/* Leaves out a thread with no frame of the user's, such as a notebook kernel's own. */
	bool needs_users_frame;
	enum {
		PYTHON_ABSENT,
		PYTHON_UNKNOWN, /* a release that we cannot read */
		PYTHON_FORBIDDEN,
		PYTHON_READABLE,
	} state;
	struct python python;
	uint64_t program_identity;
	unsigned checks;
	uint64_t sample_count;
	struct hash_table library_code;
	struct hash_table files;
	struct hash_table lines; /* of struct line_samples */
};

/* Looks for an interpreter if the process is new or has called exec, and otherwise costs little. */
void python_process_check(struct python_process *process);

/* Adds `ns` to each line that a thread is at. Files modified after `start_unix_ns` get no text. */
void python_process_sample(struct python_process *process, uint64_t ns, uint64_t start_unix_ns);

/* The line that one thread is at, or NULL. */
const struct source_line *python_line_of_thread(struct python_process *process, pid_t tid);

void python_process_free(struct python_process *process);

#endif
