/* Turning a row-major call into the column-major one that does the same work. */
#ifndef DIAGTRACE_MODEL_TRANSLATE_LAYOUT_H
#define DIAGTRACE_MODEL_TRANSLATE_LAYOUT_H

#include "model/translate/operation.h"

/* Takes away any layout argument, leaving the Fortran call that the reference CBLAS or LAPACKE
 * would make. False if that call cannot be told. */
bool make_column_major(struct operation *operation);

#endif
