/* Running diag-bench as a user does. */
#ifndef DIAGTRACE_TEST_BENCH_COMMAND_H
#define DIAGTRACE_TEST_BENCH_COMMAND_H

#include "real_support.h"

#define FAULTY_LIBRARY program_path("libblas-faulty.so")
#define NETLIB_BLAS require_system_file("blas/libblas.so.3", "libblas3")
#define NETLIB_LAPACK require_system_file("lapack/liblapack.so.3", "liblapack3")
#define OPENBLAS_FILE \
	require_system_file("openblas-pthread/libopenblas.so.0", "libopenblas0-pthread")
#define BLIS_FILE require_system_file("blis-serial/libblas.so.3", "libblis4-serial")
#define MKL_FILE(name) require_cached("mkl/lib/" name, "extra")

/* Each call is made once, on one thread. */
#define bench_with_input(text, ...) \
	run(COMMAND(.argv = LIST(build_path("diag-bench"), __VA_ARGS__, "--iters", "1", \
				 "--warmup", "0", "--threads", "1"), \
		    .input = (text)))
#define bench_once(...) bench_with_input(NULL, __VA_ARGS__)
#define bench_lines(text, ...) bench_with_input(text, "-f", "-", __VA_ARGS__)

#endif
