/* Telling whether a Python line spends its time in a few long operations or in many tiny ones. */
#ifndef DIAGTRACE_SAMPLING_OPERATION_LENGTH_H
#define DIAGTRACE_SAMPLING_OPERATION_LENGTH_H

#include "common/python/frames.h"

#include <sys/types.h>

/* What checks of one line have shown. All zeros is ready for use. */
struct operation_checks {
	unsigned attempts;
	unsigned moves; /* those that saw the thread go from one instruction to another */
	/* Those that saw it run and yet stay at one. It also stays there while it has no core. */
	double stands;
};

bool needs_operation_check(const struct operation_checks *checks);

/* Watches the thread, whose innermost frame is given, for some milliseconds at most. */
void check_operation(struct operation_checks *checks, const struct python *python, pid_t pid,
		     pid_t tid, uintptr_t frame);

/* False if they were tiny, and also if too little was seen. */
bool operations_were_long(const struct operation_checks *checks);

#endif
