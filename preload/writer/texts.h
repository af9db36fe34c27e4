/* String arguments. Each distinct one is kept in memory, defined once in the trace, and referred to
 * by its id. Looking up a known one takes no lock. */
#ifndef DIAGTRACE_WRITER_TEXTS_H
#define DIAGTRACE_WRITER_TEXTS_H

#include <stddef.h>
#include <stdint.h>

/* Reads up to a zero byte or `limit`, and drops Fortran's padding. NULL if there is no room. */
struct text *text_keep(const char *bytes, size_t limit);

/* Gives 0 for NULL, and when recording has stopped. */
uint32_t text_id(struct text *text);

/* Gives the bytes, which have no terminating zero, or NULL for id 0. Needs the critical section. */
const char *text_bytes(uint32_t id, size_t *length);

#endif
