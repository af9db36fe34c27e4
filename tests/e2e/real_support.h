/* What the tests of other people's programs share. */
#ifndef DIAGTRACE_TEST_REAL_SUPPORT_H
#define DIAGTRACE_TEST_REAL_SUPPORT_H

#include "support/harness.h"

/* Debian's, which sees Debian's NumPy; the first python3 in PATH may not. */
#define SYSTEM_PYTHON "/usr/bin/python3"

/* One of the system's BLAS libraries and the LAPACK that goes with it. */
struct backend {
	const char *const *env; /* selects it, on one thread */
	const char *blas;	/* the serving files, as a call pattern names them */
	const char *lapack;
};

/* These skip the test if a package is missing. BLIS has no LAPACK, and gets the reference one. */
struct backend reference_backend(void);
struct backend openblas_backend(void);
struct backend blis_backend(void);

/* A file that `scripts/setup TIER` puts in its cache folder. Skips the test if it is missing. */
const char *require_cached(const char *name, const char *tier);

/* A script in tests/programs/. */
const char *script_path(const char *name);

/* The calls that the program made itself. What lies beneath them varies with the library. */
cJSON *read_own_calls(const char *input);

/* Fails unless the pattern describes exactly so many calls. */
void assert_count(const cJSON *calls, const char *pattern, size_t expected);

#endif
