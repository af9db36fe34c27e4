/* A span is the part of a process's life between diagtrace_start and diagtrace_stop. */
#ifndef DIAGTRACE_COMMON_FORMAT_SPAN_H
#define DIAGTRACE_COMMON_FORMAT_SPAN_H

/* The preload starts idle if its path has this before the file's name. Whoever loads it into a
 * running process cannot safely set a variable there. */
#define IDLE_PATH_MARK "/./././"

#define LEADER_VARIABLE "DIAGTRACE_LEADER"

#endif
