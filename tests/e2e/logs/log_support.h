/* What the tests of vendors' logs share. */
#ifndef DIAGTRACE_TEST_LOG_SUPPORT_H
#define DIAGTRACE_TEST_LOG_SUPPORT_H

#include "support/harness.h"

/* Runs `diag-analyze bench` on the text, which it saves as given.log. */
static inline struct outcome bench_of(const char *text)
{
	write_text("given.log", text);
	return analyze("bench", "given.log");
}

/* Runs the log through a shell pipeline first. */
static inline struct outcome bench_after(const char *filter, const char *log)
{
	return run(
		COMMAND(.argv = LIST("sh", "-c", formatted("(%s) <\"$0\" | \"$1\" bench -", filter),
				     log, build_path("diag-analyze"))));
}

#define PREFIXES_PER_RUN 200

/* Saves up to PREFIXES_PER_RUN prefixes of the text as separate logs, with lengths from `shortest`
 * up to but not including `limit`, and gives the bench script for them all. */
static inline char *bench_of_prefixes(const char *text, size_t shortest, size_t limit)
{
	const char *arguments[PREFIXES_PER_RUN + 3] = {build_path("diag-analyze"), "bench"};
	for (size_t i = 0; i < PREFIXES_PER_RUN && shortest + i < limit; i++) {
		arguments[i + 2] = formatted("%zu.log", i);
		write_file(arguments[i + 2], text, shortest + i);
	}
	return run_ok(COMMAND(.argv = arguments)).out;
}

#endif
