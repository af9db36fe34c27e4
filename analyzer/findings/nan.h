/* Where NaN and Inf began, from what DIAGTRACE_CHECK=nan recorded. */
#ifndef DIAGTRACE_FINDINGS_NAN_H
#define DIAGTRACE_FINDINGS_NAN_H

#include "findings/finding.h"

struct nan_detector {
	struct call_copy first[NAN_RETURNED + 1]; /* by state */
	uint64_t counts[NAN_RETURNED + 1];
};

void nan_detector_add(struct nan_detector *detector, const struct call *call);
void nan_detector_report(const struct nan_detector *detector, struct finding_list *list);

#endif
