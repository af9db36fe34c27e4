/* What numerical libraries say of themselves, and what a file's name says of it. Nothing here
 * allocates. */
#ifndef DIAGTRACE_COMMON_PROBE_LIBRARY_PROBE_H
#define DIAGTRACE_COMMON_PROBE_LIBRARY_PROBE_H

#include <stdbool.h>

/* Sections of facts whose keys are sonames. */
#define LIBRARY_VERSIONS "versions"
#define LIBRARY_THREADS "library_threads"
#define LIBRARY_THREAD_TIMES "library_thread_times" /* a list of THREADS=NANOSECONDS */
#define LIBRARY_IMPLEMENTATIONS "library_implementations"
#define LIBRARY_KERNELS "library_kernels"
#define LIBRARY_INTEGER_BITS "library_integer_bits"

/* What a file's contents show it to be. A version starts with the same word. */
#define IMPLEMENTATION_OPENBLAS "OpenBLAS"
#define IMPLEMENTATION_MKL "MKL"
#define IMPLEMENTATION_BLIS "BLIS"
#define IMPLEMENTATION_REFERENCE "reference"
#define IMPLEMENTATION_OTHER "other" /* it starts threads, so it is not the reference */

/* Empty or 0 where it is not known. */
struct library_answers {
	char version[48];
	char kernel[32];
	int integer_bits;
	int threads;
	int (*get_threads)(void); /* safe to call again */
};

/* How much of a library's start-up the questions may cause. */
enum library_state {
	LIBRARY_UNCALLED,  /* none: only its constructors have run */
	LIBRARY_CALLED,	   /* none: some call has returned, which may have needed no start-up */
	LIBRARY_STARTED,   /* none: a matrix product has returned */
	LIBRARY_DISPOSABLE /* any: the process is there only to ask */
};

typedef void *function_finder(const void *library, const char *name);

void library_ask(function_finder *find, const void *library, enum library_state state,
		 struct library_answers *answers);

enum runtime {
	RUNTIME_OPENMP,
	RUNTIME_TBB,
	RUNTIME_SVML,
	RUNTIME_COUNT
};

/* RUNTIME_COUNT for any other file. */
enum runtime runtime_named(const char *soname);

/* Of the list of its files, in the section `threading`. */
const char *runtime_key(enum runtime runtime);

#endif
