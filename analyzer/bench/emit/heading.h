/* The parts of an emitted program's opening comment that the host and a GPU share. */
#ifndef DIAGTRACE_BENCH_EMIT_HEADING_H
#define DIAGTRACE_BENCH_EMIT_HEADING_H

#include "bench/job/job.h"
#include "common/base/memstream.h"

/* Prints the title, and the bench line that the program stands for. */
void print_opening(FILE *out, const struct call_draft *draft, const struct job_options *options);

/* A labelled line of the comment. Text written to its stream must have no newline. */
FILE *start_comment(struct memstream *line, const char *label);
void end_comment(FILE *out, struct memstream *line);

void print_system_comment(FILE *out);

#endif
