#include "findings/matrix_fixes.h"

#define ONCE "Factor it once, before the loop: "
#define SOLVE "If only the product is needed, solve instead: "
#define BATCH "Multiply by all the vectors at once: "

static const char *const keep_factors[DIALECT_COUNT] = {
	[DIALECT_COMPILED] = ONCE "call getrf (or sytrf) there, and only getrs (or sytrs) in it.",
	[DIALECT_NUMPY] = ONCE "lu = scipy.linalg.lu_factor(A), then scipy.linalg.lu_solve(lu, b, "
			       "check_finite=False) for each b.",
	[DIALECT_PYTORCH] = ONCE "LU, pivots = torch.linalg.lu_factor(A), then "
				 "torch.linalg.lu_solve(LU, pivots, B) for each B.",
	[DIALECT_R] =
		"Solve for all the right sides at once, as the columns of B in solve(A, B). "
		"Or factor it once: f <- qr(A, LAPACK = TRUE), then qr.coef(f, b) for each b.",
	[DIALECT_JULIA] = ONCE "F = lu(A), then F \\ b for each b.",
	[DIALECT_OCTAVE] = ONCE "[L, U, p] = lu(A, 'vector'), then U \\ (L \\ b(p, :)) for each b.",
};

static const char *const keep_cholesky[DIALECT_COUNT] = {
	[DIALECT_COMPILED] = ONCE "call potrf there, and only potrs in it.",
	[DIALECT_NUMPY] = ONCE "c = scipy.linalg.cho_factor(A), then scipy.linalg.cho_solve(c, b, "
			       "check_finite=False) for each b.",
	[DIALECT_PYTORCH] =
		ONCE "L = torch.linalg.cholesky(A), then torch.cholesky_solve(B, L) for each B.",
	[DIALECT_R] = ONCE "U <- chol(A), then backsolve(U, backsolve(U, b, transpose = TRUE)) for "
			   "each b.",
	[DIALECT_JULIA] = ONCE "F = cholesky(A), then F \\ b for each b.",
	[DIALECT_OCTAVE] = ONCE "R = chol(A), then R \\ (R' \\ b) for each b.",
};

static const char *const keep_qr[DIALECT_COUNT] = {
	[DIALECT_COMPILED] = "Pass all the right sides in one call. Or, if it has full rank, call "
			     "geqrf once, and only ormqr and trtrs in the loop.",
	[DIALECT_NUMPY] =
		"Pass all the right sides at once, as the columns of B in lstsq(A, B). Or "
		"take P = numpy.linalg.pinv(A) once, then P @ b for each b.",
	[DIALECT_PYTORCH] = "Pass all the right sides at once, as the columns of B in lstsq(A, B). "
			    "Or take P = torch.linalg.pinv(A) once, then P @ b for each b.",
	[DIALECT_R] = ONCE "f <- qr(A), then qr.coef(f, b) for each b.",
	[DIALECT_JULIA] = ONCE "F = qr(A, ColumnNorm()), then F \\ b for each b.",
	[DIALECT_OCTAVE] =
		"Pass all the right sides at once, as the columns of B in A \\ B. Or take "
		"P = pinv(A) once, then P * b for each b.",
};

static const char *const solve[DIALECT_COUNT] = {
	[DIALECT_COMPILED] =
		SOLVE "pass the other operand as the right side of getrs, potrs or gesv.",
	[DIALECT_NUMPY] = SOLVE "numpy.linalg.solve(A, b) for inv(A) @ b.",
	[DIALECT_PYTORCH] = SOLVE "torch.linalg.solve(A, b) for inv(A) @ b.",
	[DIALECT_R] = SOLVE "solve(A, b) for solve(A) %*% b.",
	[DIALECT_JULIA] = SOLVE "A \\ b for inv(A) * b.",
	[DIALECT_OCTAVE] = SOLVE "A \\ b for inv(A) * b.",
};

static const char *const one_product[DIALECT_COUNT] = {
	[DIALECT_COMPILED] = BATCH "call gemm (or symm) once, with the vectors as a matrix.",
	[DIALECT_NUMPY] = BATCH "X @ A.T if they are the rows of X, or A @ X if its columns.",
	[DIALECT_PYTORCH] = BATCH "X @ A.T if they are the rows of X, or A @ X if its columns.",
	[DIALECT_R] = BATCH "A %*% X, with the vectors as the columns of X.",
	[DIALECT_JULIA] = BATCH "A * X, with the vectors as the columns of X.",
	[DIALECT_OCTAVE] = BATCH "A * X, with the vectors as the columns of X.",
};

const char *matrix_fix_text(enum matrix_fix fix, enum dialect dialect)
{
	static const char *const *const texts[MATRIX_FIX_COUNT] = {
		[FIX_KEEP_FACTORS] = keep_factors, [FIX_KEEP_CHOLESKY] = keep_cholesky,
		[FIX_KEEP_QR] = keep_qr,	   [FIX_SOLVE] = solve,
		[FIX_ONE_PRODUCT] = one_product,
	};
	return fix == FIX_KEEP_RESULT ? "Compute it once, before the loop, and keep the result."
				      : texts[fix][dialect];
}
