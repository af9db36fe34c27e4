/* One stand-in for all of AMD's libraries. Each function that AMD really has prints its last
 * arguments, which come on the stack. */
#include "newer.h"

#include <inttypes.h>
#include <stdio.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

/* NOLINTBEGIN(misc-unused-parameters) */
int rocsolver_zgesdd_strided_batched(void *handle, int left_svect, int right_svect, int m, int n,
				     void *a, int lda, int64_t stride_a, double *s,
				     int64_t stride_s, void *u, int ldu, int64_t stride_u, void *v,
				     int ldv, int64_t stride_v, int *info, int batch_count)
{
	printf("gesdd %" PRId64 " %d\n", stride_v, batch_count);
	return 0;
}

int rocsolver_dsytrs_64(void *handle, int uplo, int64_t n, int64_t nrhs, double *a, int64_t lda,
			int64_t *pivots, double *b, int64_t ldb)
{
	printf("sytrs %" PRId64 "\n", ldb);
	return 0;
}

int rocsolver_slange(void *handle, int norm_type, int m, int n, float *a, int lda, float *norm)
{
	printf("lange %d\n", norm != NULL);
	return 0;
}

int rocsolver_cheevdx_inplace(void *handle, int evect, int erange, int uplo, int n, void *a,
			      int lda, float vl, float vu, int il, int iu, float abstol, int *found,
			      float *w, int *info)
{
	printf("heevdx %g %d %d\n", abstol, iu, *info);
	return 0;
}
/* NOLINTEND(misc-unused-parameters) */

#define DEFINE(name) \
	int name(void) \
	{ \
		return 9; \
	}
ONE_UNKNOWN(DEFINE)
MORE_UNKNOWN(DEFINE)
ONLY_FFT(DEFINE)
ONLY_CXX(DEFINE)
COMPUTING_NOTHING(DEFINE)
