/* Functions of AMD's newest releases, and invented ones for releases that are yet to come. */
#ifndef DIAGTRACE_STANDIN_ROCM_NEWER_H
#define DIAGTRACE_STANDIN_ROCM_NEWER_H

#include <stdint.h>

int rocsolver_zgesdd_strided_batched(void *handle, int left_svect, int right_svect, int m, int n,
				     void *a, int lda, int64_t stride_a, double *s,
				     int64_t stride_s, void *u, int ldu, int64_t stride_u, void *v,
				     int ldv, int64_t stride_v, int *info, int batch_count);
int rocsolver_dsytrs_64(void *handle, int uplo, int64_t n, int64_t nrhs, double *a, int64_t lda,
			int64_t *pivots, double *b, int64_t ldb);
int rocsolver_slange(void *handle, int norm_type, int m, int n, float *a, int lda, float *norm);
int rocsolver_cheevdx_inplace(void *handle, int evect, int erange, int uplo, int n, void *a,
			      int lda, float vl, float vu, int il, int iu, float abstol, int *found,
			      float *w, int *info);

#define ONE_UNKNOWN(EACH) EACH(rocsolver_dgetrf9)

#define MORE_UNKNOWN(EACH) \
	EACH(rocblas_dgemm9) \
	EACH(rocblas_reset9_ex) \
	EACH(miopenAttention9Forward) \
	EACH(hipblasLtMatmul9) \
	EACH(hipLaunchKernel9) \
	EACH(rocsparse_dcsrmv9)

#define ONLY_FFT(EACH) EACH(rocfft_execute)

#define ONLY_CXX(EACH) EACH(_ZN13hipblaslt_ext12GemmInstance3runEPv)

#define COMPUTING_NOTHING(EACH) \
	EACH(rocsolver_get_mode9) \
	EACH(rocsolver_set_mode9) \
	EACH(rocsolver_create_plan9) \
	EACH(rocblas_dgemm9_get_solutions) \
	EACH(rocblas_dgemm9_buffer_size) \
	EACH(miopenGetAttention9WorkspaceSize) \
	EACH(miopenCreateAttention9Descriptor) \
	EACH(hipblasLtMatmulDescSetAttribute9) \
	EACH(hipStreamBeginCapture9) \
	EACH(rocfft_plan_create)

#define DECLARE(name) int name(void);
ONE_UNKNOWN(DECLARE)
MORE_UNKNOWN(DECLARE)
ONLY_FFT(DECLARE)
ONLY_CXX(DECLARE) /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
COMPUTING_NOTHING(DECLARE)

#endif
