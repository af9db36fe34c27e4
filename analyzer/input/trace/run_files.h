/* Finding the traces that belong to one run. */
#ifndef DIAGTRACE_INPUT_TRACE_RUN_FILES_H
#define DIAGTRACE_INPUT_TRACE_RUN_FILES_H

#include "common/format/trace_format.h"

#include <stdbool.h>

struct trace_list {
	struct listed_trace {
		char *path;
		struct trace_header header;
	} * files;
	size_t count;
	char **others; /* matching files that are not traces */
	size_t other_count;
	size_t unreadable_count; /* of the files that newest_run_in left out as damaged */
};

/* Adds the files that match a glob and are traces. */
void trace_list_add(struct trace_list *list, const char *pattern);

/* Drops the traces of other runs, and gives how many those were. */
size_t trace_list_keep_run(struct trace_list *list, const char *run);

/* Whether another run may have its job id and its rank. Some launchers reuse job ids, and a rank
 * can be attached to twice. */
bool trace_rank_may_repeat(const struct trace_header *header);

void trace_list_free(struct trace_list *list);

/* The traces of the newest run in the directory. Says which files it leaves out. */
struct trace_list newest_run_in(const char *directory);

/* If other files of the trace's run lie beside it, says so, and how to read them all. */
void point_to_rest_of_run(const char *path, const struct trace_header *header);

/* For a missing trace: if ranks wrote their own files instead, says how to read them and gives
 * true. */
bool point_to_ranks(const char *path);

/* A glob that matches only this text. The caller frees it. */
char *literal_glob(const char *text);

/* The trace to read when none is named: trace.bin, unless a later run found that name taken and
 * added its pid. The caller frees it. */
char *default_input(void);

#endif
