/* Failed statuses, illegal arguments and what a positive info means. */
#ifndef DIAGTRACE_FINDINGS_STATUS_H
#define DIAGTRACE_FINDINGS_STATUS_H

#include "findings/finding.h"

/* A call ends before its callers do, so what an error handler was told waits here for the call
 * that is to blame. */
struct status_detector {
	const struct call *culprit;
	const struct catalog_function *rejecter; /* NULL if it is not known */
	const char *rejecter_name;
	int64_t position;
	bool has_reported; /* within the program's present call */
};

void status_detector_add(struct status_detector *detector, struct finding_list *list,
			 const struct call *call);

#endif
