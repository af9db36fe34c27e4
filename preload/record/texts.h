/* String arguments, stored once in the trace and named by number in calls. */
#ifndef DIAGTRACE_TEXTS_H
#define DIAGTRACE_TEXTS_H

#include <stddef.h>
#include <stdint.h>

/* Reads up to a zero byte or `limit`, and drops Fortran's padding. Gives 0 if the text could not
 * be kept. A text that is already in the trace takes no lock. */
uint32_t text_id(const char *bytes, size_t limit);

#endif
