#include "findings/detectors.h"

extern const struct detector status_detector;
extern const struct detector unfinished_detector;
extern const struct detector stack_overflow_detector;
extern const struct detector integer_width_detector;
extern const struct detector return_convention_detector;
extern const struct detector nan_detector;
extern const struct detector handles_detector;
extern const struct detector reference_blas_detector;
extern const struct detector tiny_calls_detector;
extern const struct detector slow_products_detector;
extern const struct detector blas_not_used_detector;
extern const struct detector threads_detector;
extern const struct detector untraced_detector;
extern const struct detector system_detector;
extern const struct detector matrices_detector;
extern const struct detector incomplete_detector;
extern const struct detector rank_imbalance_detector;
extern const struct detector running_ranks_detector;
extern const struct detector gpu_idle_detector;
extern const struct detector tensor_cores_detector;

/* Findings are sorted afterwards, so the order does not matter. */
const struct detector *const detectors[] = {
	&status_detector,
	&unfinished_detector,
	&stack_overflow_detector,
	&integer_width_detector,
	&return_convention_detector,
	&nan_detector,
	&handles_detector,
	&reference_blas_detector,
	&tiny_calls_detector,
	&untraced_detector,
	&system_detector,
	&matrices_detector,
	&incomplete_detector,
	&threads_detector,
	&slow_products_detector,
	&blas_not_used_detector,
	&rank_imbalance_detector,
	&running_ranks_detector,
	&gpu_idle_detector,
	&tensor_cores_detector,
};

const size_t detector_count = sizeof detectors / sizeof(const struct detector *);
