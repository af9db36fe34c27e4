/* Finding the matrix-vector products that do not depend on those before them. */
#ifndef DIAGTRACE_FEATURES_MATRICES_VECTOR_LOOPS_H
#define DIAGTRACE_FEATURES_MATRICES_VECTOR_LOOPS_H

#include "features/matrices/uses.h"

void vector_loops_sample(const struct thread *self, struct use *use,
			 const struct operands *operands);

#endif
