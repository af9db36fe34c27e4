/* A dgesv and a dgetrs whose work is done by the program, so that it knows every nested call. */
#include <stddef.h>

int (*inside_dgesv)(void);
int (*inside_dgetrs)(void);

void dgesv_(const int *n, const int *nrhs, double *a, const int *lda, int *pivots, double *b,
	    const int *ldb, int *info);
void dgetrs_(const char *trans, const int *n, const int *nrhs, const double *a, const int *lda,
	     const int *pivots, double *b, const int *ldb, int *info, size_t trans_length);

/* NOLINTBEGIN(readability-non-const-parameter): these are LAPACK's prototypes */
void dgesv_(const int *n, const int *nrhs, double *a, const int *lda, int *pivots, double *b,
	    const int *ldb, int *info)
{
	(void)n, (void)nrhs, (void)a, (void)lda, (void)pivots, (void)b, (void)ldb;
	*info = inside_dgesv();
}

void dgetrs_(const char *trans, const int *n, const int *nrhs, const double *a, const int *lda,
	     const int *pivots, double *b, const int *ldb, int *info, size_t trans_length)
{
	(void)trans, (void)n, (void)nrhs, (void)a, (void)lda, (void)pivots, (void)b, (void)ldb;
	(void)trans_length;
	*info = inside_dgetrs();
}
/* NOLINTEND(readability-non-const-parameter) */
