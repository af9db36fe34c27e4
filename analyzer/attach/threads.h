/* Saying what the threads of a running process are inside. A call that began before the tracer came
 * is in no trace, so this may be all that is known of a long one. */
#ifndef DIAGTRACE_ATTACH_THREADS_H
#define DIAGTRACE_ATTACH_THREADS_H

#include "attach/target.h"

/* Gives an interned paragraph. If ptrace is refused, says why and gives NULL. */
const char *describe_threads(const struct target *target);

#endif
