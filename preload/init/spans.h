/* Recording separate traces, one after another, in one process; see diagtrace(3). */
#ifndef DIAGTRACE_INIT_SPANS_H
#define DIAGTRACE_INIT_SPANS_H

#include <stdbool.h>
#include <stdint.h>

/* At start-up, before the variables are read. Decides whether the process is idle, and if it is not
 * joins a run. */
void spans_prepare(void);

/* Once the variables have been read, joins the span that the leader has open, if any. */
void spans_join(void);

/* In the child of a fork, after the recorder has been told. */
void spans_after_fork(void);

/* These give 0 or an errno value: EBUSY if a span is already open, and EALREADY if none is.
 *
 * A span with `seconds` other than 0 is timed, and ends by itself at the first call after them. It
 * comes from outside, so the program must not notice it: the program cannot stop it, and a span of
 * the program's own displaces it. The stop of the timed span then gives ECANCELED. */
int span_start(const char *path, uint32_t seconds);
int span_stop(bool is_timed);

#endif
