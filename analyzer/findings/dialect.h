/* The language, or the Python package, in whose words a fix is given. A detector keeps its wordings
 * in an array of DIALECT_COUNT texts. */
#ifndef DIAGTRACE_FINDINGS_DIALECT_H
#define DIAGTRACE_FINDINGS_DIALECT_H

#include "base/process.h"

enum dialect {
	DIALECT_COMPILED, /* C, C++ or Fortran that calls BLAS itself */
	DIALECT_NUMPY,	  /* with SciPy, and any other Python */
	DIALECT_PYTORCH,
	DIALECT_R,
	DIALECT_JULIA,
	DIALECT_OCTAVE,
	DIALECT_COUNT
};

/* Python is always DIALECT_NUMPY here, since a process may use several packages. */
enum dialect dialect_of_process(const struct process *process);

enum dialect dialect_of_call(const struct call *call);

#endif
