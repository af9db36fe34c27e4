/* Asking an interpreter which of the user's lines is making a call. Unlike an observer's other
 * functions, this one does not keep calls off the fast path. */
#ifndef DIAGTRACE_RECORD_SOURCE_READER_H
#define DIAGTRACE_RECORD_SOURCE_READER_H

#include <stdbool.h>

struct source;
struct thread;

/* It is called before each level-1 call, with the thread marked busy, and gives NULL if there is no
 * such line. It must keep errno and the floating-point state. */
typedef struct source *source_reader_function(struct thread *self);

/* NULL in a compiled program. It may be set only before the first traced call. */
extern source_reader_function *source_reader __attribute__((visibility("hidden")));

/* Such a reader is not asked about a function that the user has named. The interpreter may call
 * that at any moment, even while it is changing its stack. */
extern bool source_reader_runs_interpreter __attribute__((visibility("hidden")));

/* How many frames of packages ran between the thread's latest line and its call. It is set with
 * source_reader, and gives 0 for an interpreter that does not tell. */
extern unsigned (*count_library_frames)(const struct thread *self)
	__attribute__((visibility("hidden")));

#endif
