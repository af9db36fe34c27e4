/* What numerical libraries say of themselves, and what a file's name says of it. Nothing here
 * allocates. */
#ifndef DIAGTRACE_COMMON_PROBE_LIBRARY_PROBE_H
#define DIAGTRACE_COMMON_PROBE_LIBRARY_PROBE_H

#include "common/catalog/libraries.h"

/* Sections of facts whose keys are sonames. */
#define LIBRARY_VERSIONS "versions"
#define LIBRARY_THREADS "library_threads"
#define LIBRARY_THREAD_TIMES "library_thread_times" /* a list of THREADS=NANOSECONDS */
#define LIBRARY_IMPLEMENTATIONS "library_implementations"
#define LIBRARY_USES_OPENMP "library_uses_openmp"
#define LIBRARY_KERNELS "library_kernels"
#define LIBRARY_INTEGER_BITS "library_integer_bits"

/* Empty or 0 where it is not known. */
struct library_answers {
	const struct implementation *implementation; /* whose version function it has */
	char version[48];
	char kernel[32];
	int integer_bits;
	int threads;
	int (*get_threads)(void); /* safe to call again */
};

typedef void *function_finder(const void *library, const char *name);

/* The first function that the library has among a catalog's list of spellings, or NULL. */
void *library_find_any(function_finder *find, const void *library, uint32_t spellings);

/* Whether the library has the function that gives this implementation's version. */
bool library_is_of(function_finder *find, const void *library,
		   const struct implementation *implementation);

/* Asks only the questions that the catalog says are safe in this state. */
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

/* The key, in the section `threading`, of the fact that lists the runtime's files. */
const char *runtime_key(enum runtime runtime);

#endif
