/* Loading the tracer into a running process, and starting and stopping it there. */
#ifndef DIAGTRACE_ATTACH_INJECTION_H
#define DIAGTRACE_ATTACH_INJECTION_H

#include "attach/target.h"

#include <stdint.h>

struct recording {
	const char *library; /* these paths are absolute */
	const char *trace;
	uint32_t most_seconds; /* after these it stops by itself, even if we have been killed */
	int cancel;	       /* a descriptor; if it can be read, starting gives up */
};

/* Gives false after saying why. */
bool start_recording(const struct target *target, const struct recording *recording);

/* Says so if it fails. It does nothing if the process has ended. Gives false if the program has
 * ended the recording early, by starting its own. */
bool stop_recording(const struct target *target);

#endif
