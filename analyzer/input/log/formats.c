#include "input/log/parse/format.h"

extern const struct log_dialect own_bench_dialect;
extern const struct log_dialect mkl_dialect;
extern const struct log_dialect onednn_dialect;
extern const struct log_dialect miopen_dialect;
extern const struct log_dialect cublas_dialect;
extern const struct log_dialect cusolver_dialect;
extern const struct log_dialect rocblas_dialect;
extern const struct log_dialect rocsolver_dialect;
extern const struct log_dialect rocfft_dialect;
extern const struct log_dialect hipblaslt_dialect;
extern const struct log_dialect blaslt_trace_dialect;

const struct log_dialect *const log_dialects[] = {
	&mkl_dialect,	       &onednn_dialect,	 &cublas_dialect,    &cusolver_dialect,
	&miopen_dialect,       &rocblas_dialect, &rocsolver_dialect, &hipblaslt_dialect,
	&blaslt_trace_dialect, &rocfft_dialect,	 &own_bench_dialect, NULL,
};
