/* What the recorder does when a process starts to record, forks and ends, and when a thread ends.
 * All of these need the critical section. */
#ifndef DIAGTRACE_RECORD_LIFECYCLE_H
#define DIAGTRACE_RECORD_LIFECYCLE_H

#include <stdbool.h>
#include <stdint.h>

struct counting_code;
struct fast_path_code;

/* Before any hook is active. `fast_path` is NULL on a processor that has none. */
bool recorder_prepare(uintptr_t trampoline, const struct fast_path_code *fast_path,
		      const struct counting_code *counting);
bool recorder_is_prepared(void);

void recorder_forked(void);
void recorder_exit(void);

/* For _exit. It takes a pointer to the status, an int. */
void recorder_exit_at_once(void *status);

/* Before an exec, and after one that fails. It takes a pointer to a bool that is true before. */
void recorder_note_exec(void *has_begun);

/* Puts all that has been learnt so far in the file. */
void recorder_checkpoint(void);

/* Creates a span's trace and ends the idle state. Gives 0 or an errno value. */
int recorder_begin_span(void);

/* For a span's end, one of the first two, and then the third once all threads have passed the
 * boundary. A worker abandons its trace: its leader may have stopped long ago, and read it. */
void recorder_end_span(void);
void recorder_abandon_span(void);
void recorder_release_trace(void);

#endif
