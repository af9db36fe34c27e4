/* How long a rank was in numerical calls. Time in MPI is left out, and so is the time of a function
 * that the user named, which may do anything. Threads that run side by side are not added up. */
#ifndef DIAGTRACE_MODEL_OVERLAP_NUMERICAL_TIME_H
#define DIAGTRACE_MODEL_OVERLAP_NUMERICAL_TIME_H

#include "common/call/call.h"

/* All zeros is empty. */
struct numerical_time {
	struct numerical_thread *threads;
	size_t count;
};

/* Expects all of one thread's calls before the next thread's. */
void numerical_time_add(struct numerical_time *time, const struct call *call);

void numerical_time_merge(struct numerical_time *time, const struct numerical_time *later);

/* Gives the most time of any series of threads that ran one after another, and empties `time`. */
uint64_t numerical_time_take(struct numerical_time *time);

#endif
