/* A LAPACK that shows its last arguments, which a real library may never read. */
#include <lapack.h>
#include <stdio.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

int ilaenv_(const int *ispec, const char *name, const char *opts, const int *n1, const int *n2,
	    const int *n3, const int *n4, size_t name_length, size_t opts_length)
{
	return (int)(100 * name_length + opts_length);
}

void zuncsd_(const char *jobu1, const char *jobu2, const char *jobv1t, const char *jobv2t,
	     const char *trans, const char *signs, const int *m, const int *p, const int *q,
	     double complex *X11, const int *ldx11, double complex *X12, const int *ldx12,
	     double complex *X21, const int *ldx21, double complex *X22, const int *ldx22,
	     double *theta, double complex *U1, const int *ldu1, double complex *U2,
	     const int *ldu2, double complex *V1T, const int *ldv1t, double complex *V2T,
	     const int *ldv2t, double complex *work, const int *lwork, double *rwork,
	     const int *lrwork, int *iwork, int *info, size_t length1, size_t length2,
	     size_t length3, size_t length4, size_t length5, size_t length6)
{
	printf("%c%c%c%c%c%c %d %d %d %d %d %d %d %d %d %d %d %d %d %d %zu%zu%zu%zu%zu%zu\n",
	       *jobu1, *jobu2, *jobv1t, *jobv2t, *trans, *signs, *m, *p, *q, *ldx11, *ldx12, *ldx21,
	       *ldx22, *ldu1, *ldu2, *ldv1t, *ldv2t, *lwork, *lrwork, *iwork, length1, length2,
	       length3, length4, length5, length6);
	*info = 15;
}
