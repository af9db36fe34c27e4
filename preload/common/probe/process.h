/* Facts about this process: its program, command line and launcher. */
#ifndef DIAGTRACE_COMMON_PROBE_PROCESS_H
#define DIAGTRACE_COMMON_PROBE_PROCESS_H

#include "common/probe/probe.h"

/* Sets the folder that the command line's relative paths start from. The text must last. */
void probe_note_start_folder(const char *folder);

void probe_process(fact_sink *sink, void *context);

/* The part of those facts that a launcher also knows: the command, the folder and the user. Each
 * word ends in a zero byte, and there must be one at `length` too. */
void probe_invocation(fact_sink *sink, void *context, const char *words, size_t length);

/* The command that `diag-analyze run` started, such as mpirun with its arguments. Its words are as
 * above, and those that could be secrets are always left out. */
#define LAUNCH_COMMAND_FACT "launch_argv"
void probe_launch_command(fact_sink *sink, void *context, const char *words, size_t length);

#endif
