/* Noting in the trace what the settings have left out of it. */
#ifndef DIAGTRACE_WRITER_COVERAGE_H
#define DIAGTRACE_WRITER_COVERAGE_H

#include <stdint.h>

/* Notes a pause, if there has been one. Pausing cannot do that itself, since it takes no lock. */
void coverage_check_pause(void);

void coverage_note_levels(uint32_t levels);

/* Adds the functions of one library that a filter has left out. */
void coverage_note_filtered(uint32_t count);

/* Before a span, in the critical section. */
void coverage_forget_pause(void);

#endif
