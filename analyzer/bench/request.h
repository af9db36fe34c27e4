/* What diag-bench has been asked to do, from its command line and from a file of lines. */
#ifndef DIAGTRACE_BENCH_REQUEST_H
#define DIAGTRACE_BENCH_REQUEST_H

#include "bench/job.h"
#include "view/view.h"

#define EXIT_USAGE 2

struct request {
	struct job *lines;
	size_t line_count;
	const char **libraries; /* to compare; none leaves each line its own */
	size_t library_count;
	const char *file;
	enum format format;
	bool emit_c;
	bool has_bad_lines; /* each has been reported and left out */
};

/* Exits for bad usage, and after --help or --version. */
void request_parse(struct request *request, char **arguments);

#endif
