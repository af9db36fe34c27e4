/* The Fortran routines that the programs call. A string's length follows the arguments. */
#ifndef DIAGTRACE_TEST_FORTRAN_ROUTINES_H
#define DIAGTRACE_TEST_FORTRAN_ROUTINES_H

#include <stddef.h>

double dasum_(const int *n, const double *x, const int *incx);
void daxpy_(const int *n, const double *alpha, const double *x, const int *incx, double *y,
	    const int *incy);
double ddot_(const int *n, const double *x, const int *incx, const double *y, const int *incy);
void dgemm_(const char *transa, const char *transb, const int *m, const int *n, const int *k,
	    const double *alpha, const double *a, const int *lda, const double *b, const int *ldb,
	    const double *beta, double *c, const int *ldc, size_t transa_length,
	    size_t transb_length);
void dgemv_(const char *trans, const int *m, const int *n, const double *alpha, const double *a,
	    const int *lda, const double *x, const int *incx, const double *beta, double *y,
	    const int *incy, size_t trans_length);
void dgeqrf_(const int *m, const int *n, double *a, const int *lda, double *tau, double *work,
	     const int *lwork, int *info);
void dger_(const int *m, const int *n, const double *alpha, const double *x, const int *incx,
	   const double *y, const int *incy, double *a, const int *lda);
void dgesv_(const int *n, const int *nrhs, double *a, const int *lda, int *ipiv, double *b,
	    const int *ldb, int *info);
void dgetrf_(const int *m, const int *n, double *a, const int *lda, int *ipiv, int *info);
void dgetri_(const int *n, double *a, const int *lda, const int *ipiv, double *work,
	     const int *lwork, int *info);
double dnrm2_(const int *n, const double *x, const int *incx);
void dscal_(const int *n, const double *alpha, double *x, const int *incx);
void sscal_(const int *n, const float *alpha, float *x, const int *incx);

#endif
