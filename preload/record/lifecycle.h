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

#endif
