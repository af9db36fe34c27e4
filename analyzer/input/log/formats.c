#include "input/log/formats.h"

extern const struct log_format own_bench_log_format;
extern const struct log_format mkl_log_format;
extern const struct log_format onednn_log_format;
extern const struct log_format miopen_log_format;
extern const struct log_format cublas_log_format;
extern const struct log_format cusolver_log_format;
extern const struct log_format rocblas_log_format;
extern const struct log_format rocsolver_log_format;
extern const struct log_format rocfft_log_format;
extern const struct log_format hipblaslt_log_format;
extern const struct log_format blaslt_trace_log_format;

const struct log_format *const log_formats[] = {
	&mkl_log_format,	  &onednn_log_format,  &cublas_log_format,    &cusolver_log_format,
	&miopen_log_format,	  &rocblas_log_format, &rocsolver_log_format, &hipblaslt_log_format,
	&blaslt_trace_log_format, &rocfft_log_format,  &own_bench_log_format, NULL,
};
