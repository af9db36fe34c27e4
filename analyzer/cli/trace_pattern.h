/* Where a launched program's traces go, and finding them there afterwards. */
#ifndef DIAGTRACE_CLI_TRACE_PATTERN_H
#define DIAGTRACE_CLI_TRACE_PATTERN_H

#include "input/trace/run_files.h"

#include <sys/types.h>

/* The DIAGTRACE_OUTPUT to give the program: in `trace_folder`, or if that is NULL wherever the
 * user's own setting says. The path is absolute, so that we also find the traces of processes that
 * start in another folder. The caller frees it. */
char *output_pattern(const char *trace_folder);

void find_traces(const char *pattern, const char *run, struct trace_list *traces);

/* The traces of the run that this process began at or after a time. Its own comes first. */
void find_traces_of_process(const char *pattern, uint32_t pid, uint64_t earliest_unix_ns,
			    struct trace_list *traces);

/* Creates an empty file where the process would have put its trace, or if that name is taken, with
 * its pid in the name. Gives -1 on failure, and for a pattern with placeholders. Otherwise the
 * caller frees the path. */
int create_trace(const char *pattern, pid_t pid, char **path);

/* Whether a program that is run now would write its trace to exactly this path. */
bool is_path_of_trace(const char *path);

/* Resolves the links in the folder part of a path. The file need not exist. The caller frees it. */
char *with_real_folder(const char *path);

#endif
