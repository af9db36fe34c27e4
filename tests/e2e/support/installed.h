/* Finding the installed libraries and interpreters that tests run, and skipping without them. */
#ifndef DIAGTRACE_TEST_INSTALLED_H
#define DIAGTRACE_TEST_INSTALLED_H

#include "harness.h"

#define NETLIB_BLAS require_system_file("blas/libblas.so.3", "libblas3")
#define NETLIB_LAPACK require_system_file("lapack/liblapack.so.3", "liblapack3")
#define OPENBLAS_FILE \
	require_system_file("openblas-pthread/libopenblas.so.0", "libopenblas0-pthread")
#define BLIS_FILE require_system_file("blis-serial/libblas.so.3", "libblis4-serial")
#define MKL_FILE(name) require_cached("mkl/lib/" name, "extra")

/* The start of a command line. */
#define RSCRIPT require_command("Rscript", "r-base-core"), "--vanilla", "--default-packages=base"
#define OCTAVE require_command("octave-cli", "octave"), "--norc", "--no-history"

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

/* The path of the script tests/e2e/AREA/programs/NAME. */
const char *script_path(const char *area, const char *name);

/* The Python that has Debian's NumPy and SciPy, which the first python3 in PATH may lack. */
const char *debian_python(void);

#endif
