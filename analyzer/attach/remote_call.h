/* Calling functions in a stopped thread of another process, and leaving the thread as it was. */
#ifndef DIAGTRACE_ATTACH_REMOTE_CALL_H
#define DIAGTRACE_ATTACH_REMOTE_CALL_H

#include "attach/tracee.h"

struct remote {
	struct tracee *tracee;
	uint64_t stub; /* where call_stub_size() bytes of code can go */
	uint64_t errno_location;
	uint64_t deadline_ns;
	/* It has ended, or a call did not return in time. If one returns later, the thread goes
	 * back to the program by itself. */
	bool is_lost;
	struct registers registers; /* at the stub's last system call */
};

size_t call_stub_size(void);

/* The first four members must be set. If it gives true, remote_end must follow. */
bool remote_begin(struct remote *remote);
void remote_end(struct remote *remote);

/* Gives 0 once the thread is lost. */
uint64_t remote_call(struct remote *remote, uint64_t function, uint64_t first, uint64_t second);

/* Copies a text into the process, over the last one, and gives its address there. */
uint64_t remote_text(struct remote *remote, const char *text);

#endif
