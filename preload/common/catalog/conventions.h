/* How a library takes its integers and gives its results, as far as its names tell. */
#ifndef DIAGTRACE_COMMON_CATALOG_CONVENTIONS_H
#define DIAGTRACE_COMMON_CATALOG_CONVENTIONS_H

#include <stdbool.h>

/* How a library's Fortran functions return their values. */
enum fortran_results {
	RESULTS_IN_REGISTERS,
	RESULTS_COMPLEX_BY_POINTER, /* through a hidden first argument */
	RESULTS_AS_F2C,		    /* that, and REAL as double */
	RESULTS_COMPLEX_UNKNOWN,    /* the library chooses at run time */
};

bool soname_has_wide_integers(const char *soname);

enum fortran_results fortran_results_of(const char *soname,
					bool (*mentions)(const void *library, const char *symbol),
					const void *library);

#endif
