/* What the catalog knows about whole libraries, apart from their functions. The README explains
 * the clauses that set these members.
 *
 * Each uint32_t is for catalog_text, and 0 means that the clause was left out. Most are lists of
 * words. Each table ends with a row that has no name. */
#ifndef DIAGTRACE_COMMON_CATALOG_LIBRARIES_H
#define DIAGTRACE_COMMON_CATALOG_LIBRARIES_H

#include "common/catalog/catalog.h"

/* How far a library has got with its start-up. A question that is asked too early would make the
 * library start up, and so could change what the program sees. */
enum library_state {
	LIBRARY_LOADED,	    /* only its constructors have run */
	LIBRARY_CALLED,	    /* some call has returned, which may have needed no start-up */
	LIBRARY_STARTED,    /* a matrix product has returned */
	LIBRARY_THREADED,   /* a call on this thread has started an OpenMP region */
	LIBRARY_DISPOSABLE, /* the process is there only to ask, so any question is safe */
};

/* An implementation of the BLAS or LAPACK, such as OpenBLAS. */
struct implementation {
	uint32_t name;
	bool catch_all; /* it stands for any library that the rows before it do not name */
	bool unoptimised;
	bool lapack_bypasses_blas; /* its LAPACK calls its own kernels, whatever BLAS is loaded */
	uint32_t installed_sonames;

	/* Recognising a file by its contents. Every test that is given must pass. */
	uint32_t defines;
	uint32_t uses; /* symbols that it defines or imports */
	uint32_t uses_any;
	uint32_t lacks;
	uint32_t constant; /* a text in its read-only data */
	uint32_t paths;	   /* regular expressions, for when nothing else tells */

	/* Functions to ask. Each is a list of spellings, and the first that is defined is used. */
	uint32_t version_as_string;    /* returns a string */
	uint32_t version_as_text;      /* takes a buffer and its size */
	uint32_t version_by_reference; /* takes pointers to three of the library's integers */
	uint32_t unless_defines;
	uint32_t integer_bits;
	uint32_t kernel_name; /* takes the result of kernel_number, if there is one */
	uint32_t kernel_number;
	uint32_t has_threads;
	uint32_t threads;
	/* The earliest library_state in which each question is safe. */
	uint8_t version_once;
	uint8_t kernel_once;
	uint8_t threads_once;

	/* Reading the version's text. */
	uint32_t version_name; /* shown before the number, in place of `name` */
	uint32_t version_after;
	uint32_t version_until; /* any of these characters ends the number */
	uint32_t wide_if_version_has;

	/* A front is a file that only forwards calls. The file behind it is asked instead. */
	uint32_t front_sonames;
	uint32_t front_imports;
	uint32_t behind;
	uint32_t behind_wide; /* behind a front with 64-bit integers, if that differs */

	/* What the sonames of the loaded files show. */
	uint32_t kernel_sonames; /* the kernel is named between the first _ and the first dot */
	uint32_t serial_sonames;
	uint32_t width_sonames; /* these have 32-bit integers unless they are among wide_sonames */

	uint32_t thread_variable;
	uint32_t overriding_variables; /* these win over thread_variable */
	uint32_t setting_variables;    /* others that a reproducer must be run with */
	uint32_t no_spinning;	       /* the NAME=VALUE that makes idle threads sleep at once */
	uint32_t wakes_workers;	       /* the function that hands work to its own threads */
	bool openmp_build_ignores_variable; /* and reads only OMP_NUM_THREADS */

	uint32_t slow_kernels;	   /* those without AVX */
	uint32_t kernel_variables; /* that choose among its kernels */
	uint32_t avx2_kernel;	   /* their values for such a CPU */
	uint32_t avx512_kernel;
	bool obeys_any_kernel; /* its one such variable overrides detection, and does not just cap
				  it */

	bool threads_default_to_cores; /* and otherwise to 1 */
};

/* How a library's Fortran functions return their values. */
enum fortran_results {
	RESULTS_IN_REGISTERS,
	RESULTS_COMPLEX_BY_POINTER, /* through a hidden first argument */
	RESULTS_AS_F2C,		    /* as the one before, and REAL as a double */
	RESULTS_COMPLEX_UNKNOWN,    /* the library chooses at run time */
};

/* The libraries that have one of the sonames, or use one of the symbols, return results so. */
struct convention {
	uint32_t name;
	uint32_t sonames;
	uint32_t uses_any;
	uint8_t results;
};

#define CATALOG_MAX_UNTRACED 128
#define CATALOG_UNTRACED_NAMES_SIZE 2048

/* A numerical library that the catalog has no functions of. */
struct untraced_library {
	uint32_t name;
	uint32_t sonames;
};

/* What some functions do, in a user's words. {m} in the name stands for that argument's value. */
struct plain_operation {
	uint32_t name;
	uint32_t functions; /* globs, for names in lower case */
	bool auxiliary;
};

/* Loops in which a library multiplies matrices without a BLAS. The name says why it does. */
struct fallback {
	uint32_t name;
	uint32_t objects; /* globs for the names of files, and of the loops in them */
	uint32_t symbols;
	uint32_t stripped_before; /* exported functions that the loops lie just before */
	uint32_t stripped_code;	  /* bytes, in hexadecimal, that tell them from their neighbours */
	uint32_t dispatchers;	  /* exported functions that choose among the loops, by processor */
	uint32_t fix;
	bool by_subscripts;    /* it is einsum, which does other sums too */
	bool works_in_callees; /* so the loops' own time is a small part */
	bool vectorised;
};

/* Globs for the functions of a library that are worth a warning when the catalog lacks them. */
struct uncatalogued_api {
	uint32_t name;
	uint32_t functions;
	uint32_t front_ends; /* the sonames of wrapper libraries, whose imports do not count */
};

extern const struct implementation catalog_implementations[];
extern const struct convention catalog_conventions[];
extern const struct untraced_library catalog_untraced[];
extern const struct fallback catalog_fallbacks[];
extern const struct plain_operation catalog_operations[];
extern const struct uncatalogued_api catalog_uncatalogued[];

#define FOR_EACH_IMPLEMENTATION(each) \
	for (const struct implementation *(each) = catalog_implementations; (each)->name; (each)++)

#endif
