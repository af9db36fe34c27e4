/* Hand-built traces of scripts, for the tests of source lines in `export` and `diff`. */
#ifndef DIAGTRACE_TEST_SCRIPT_RUNS_H
#define DIAGTRACE_TEST_SCRIPT_RUNS_H

#include "support/analyzer.h"

/* A line makes one call, if `call` is not 0. A dgesv has a dgemm inside, for half of its time. */
struct script_line {
	const char *file; /* in the scratch folder; if it exists, it counts as it now is */
	unsigned line;
	const char *function;
	enum sample_function call;
	unsigned n;
	uint64_t call_ns;
	uint64_t wall_ns; /* the run has samples if any line has this */
};

#define SCRIPT(...) ((const struct script_line[]){__VA_ARGS__, {0}})

/* A Python script whose lines run one after another. */
void save_script_run(const char *name, const struct script_line *lines);

#endif
