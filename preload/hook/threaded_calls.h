/* Noticing that a thread hands work to other threads, and whether it does so in a traced call. */
#ifndef DIAGTRACE_HOOK_THREADED_CALLS_H
#define DIAGTRACE_HOOK_THREADED_CALLS_H

#include "runtime/elf_object.h"

/* Hooks the functions that start an OpenMP region. It gives false if some could not be hooked, and
 * may be called only while objects are being scanned. A listener is told of every region. */
bool openmp_regions_watch(const struct elf_object *runtime, void (*listener_or_null)(void));
bool is_openmp_runtime(const struct elf_object *object);

/* The same for the function that wakes a BLAS's own workers. Some builds call it directly, and then
 * its calls are not seen. */
void library_workers_watch(const struct elf_object *library);

/* Counts the thread's open call, if it has one, as threaded. */
void threaded_calls_note(void);

/* The level-1 calls that were seen to hand out work. */
uint64_t threaded_calls_count(void);

/* Whether OpenMP's workers may have run anything but traced calls. */
bool has_own_openmp_regions(void);

void threaded_calls_after_fork(void);

/* When the call that started this thread's latest OpenMP region began, in ticks; or 0. */
uint64_t latest_openmp_call_start(void);

#endif
