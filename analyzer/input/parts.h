/* Reading traces on several cores. The calls are cut into parts, each part is added up by itself,
 * and the parts' totals are merged in the order of the calls. */
#ifndef DIAGTRACE_INPUT_PARTS_H
#define DIAGTRACE_INPUT_PARTS_H

#include "common/call/call.h"
#include "input/trace/summing.h"

/* These functions run on several threads at once, each with its own parts. They may intern, and
 * must change nothing else outside the totals that they are given.
 *
 * A call that is open where a part ends is given in that part with no count, no time of its own and
 * the nested time so far. It is given again where it ends, with the rest of its nested time. A
 * call's stack, NaN report and operand file may be missing. */
struct reducer {
	enum summing summing;
	void *(*start_part)(const void *context); /* gives empty totals of the context's kind */
	call_sink *add;
	void (*merge)(void *totals, void *later);
	void (*free_part)(void *part);
};

struct trace;

/* Merges all the traces' calls into `context`. Gives false, and changes nothing, if they must be
 * read on one thread: there is one core or little to read, or new damage came to light. */
bool traces_reduce(struct trace *const *traces, size_t count, const struct reducer *reducer,
		   void *context);

#endif
