/* Sharing out the room that the trace may take: first to calls, then to a summary. All but
 * trace_is_summary need the critical section. */
#ifndef DIAGTRACE_WRITER_TRACE_SPACE_H
#define DIAGTRACE_WRITER_TRACE_SPACE_H

#include "writer/trace_file.h"

bool trace_space_prepare(void);
void trace_space_reset(void); /* in the child of a fork */

bool trace_is_summary(void);

/* Says whether the trace is in summary mode, after switching to it if another `least_size` bytes of
 * calls would not fit. */
bool trace_switches_to_summary(uint32_t least_size);

/* The bytes by which the file may still grow, and how much of the summary's room is used. */
uint64_t trace_space_left(void);
unsigned trace_summary_percent(void);

/* Gives zeroed memory for the next part of the file, for mapping_close to release. Near the size
 * limit it is less than the usual size. */
struct file_space trace_space_take(uint32_t least_size, uint32_t usual_size);

#endif
