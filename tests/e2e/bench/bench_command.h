/* Running diag-bench as a user does. */
#ifndef DIAGTRACE_TEST_BENCH_COMMAND_H
#define DIAGTRACE_TEST_BENCH_COMMAND_H

#include "support/installed.h"

#define FAULTY_LIBRARY program_path("libblas-faulty.so")

/* Each call is made once, on one thread. */
#define bench_with_input(text, ...) \
	run(COMMAND(.argv = LIST(build_path("diag-bench"), __VA_ARGS__, "--iters", "1", \
				 "--warmup", "0", "--threads", "1"), \
		    .input = (text)))
#define bench_once(...) bench_with_input(NULL, __VA_ARGS__)
#define bench_lines(text, ...) bench_with_input(text, "-f", "-", __VA_ARGS__)

#endif
