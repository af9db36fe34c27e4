/* Where a launched program's traces go, and finding them there afterwards. */
#ifndef DIAGTRACE_CLI_TRACE_PATTERN_H
#define DIAGTRACE_CLI_TRACE_PATTERN_H

#include "input/trace/run_files.h"

/* A value for DIAGTRACE_OUTPUT: in the folder, or for NULL where the user's own value says. It is
 * absolute, so that processes which start in other folders can be found. The caller frees it. */
char *output_pattern(const char *trace_folder);

void find_traces(const char *pattern, const char *run, struct trace_list *traces);

/* Whether a program that is run now is sure to record there. */
bool is_path_of_trace(const char *path);

/* The file itself need not exist. The caller frees the path. */
char *with_real_folder(const char *path);

#endif
