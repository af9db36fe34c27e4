/* Row-major calls. */
#ifndef DIAGTRACE_TRANSLATE_LAYOUT_H
#define DIAGTRACE_TRANSLATE_LAYOUT_H

#include "model/translate_operation.h"

/* Takes away any layout argument, leaving the Fortran call that the reference CBLAS or LAPACKE
 * would make. False if that call cannot be told. */
bool make_column_major(struct operation *operation);

#endif
