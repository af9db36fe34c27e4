/* The wording of the advice on a program's use of its matrices. */
#ifndef DIAGTRACE_FINDINGS_MATRIX_FIXES_H
#define DIAGTRACE_FINDINGS_MATRIX_FIXES_H

#include "findings/dialect.h"

enum matrix_fix {
	FIX_KEEP_FACTORS,
	FIX_KEEP_CHOLESKY,
	FIX_KEEP_QR,
	FIX_KEEP_RESULT,
	FIX_SOLVE,
	FIX_ONE_PRODUCT,
	MATRIX_FIX_COUNT
};

const char *matrix_fix_text(enum matrix_fix fix, enum dialect dialect);

#endif
