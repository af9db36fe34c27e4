/* Zeroed memory straight from the kernel: the program's allocator may be the very thing that a
 * signal interrupted. Each function gives NULL when there is none. */
#ifndef DIAGTRACE_RUNTIME_MEMORY_H
#define DIAGTRACE_RUNTIME_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

void *memory_map(size_t size);

/* A mapping that a child process finds zeroed, even if it was forked without the fork handlers. */
void *memory_map_for_this_process(size_t size);

/* Gives its pages back and leaves it zeroed. Other threads can read it throughout. */
bool memory_renew_for_this_process(void *memory, size_t size);

/* Maps all the pages at once, which costs less than a fault for each. Before Linux 5.14 it does
 * nothing. */
void memory_prefault(void *memory, size_t size, bool is_for_writing);

/* These are never freed, and need the critical section. */
void *memory_keep(size_t size);
char *memory_keep_text(const char *text);

/* The same for small items that last until the trace is released. */
void *memory_keep_for_trace(size_t size);
void memory_release_trace(void);

#endif
