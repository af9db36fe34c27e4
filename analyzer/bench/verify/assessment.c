#include "bench/verify/assessment.h"

#include "common/base/prefix.h"

#include <math.h>
#include <string.h>

/* Each member of a batch adds the same names. */
static bool is_listed(const char *list, const char *name)
{
	for (; (list = strchr(list, ' ')); list++)
		if (strcspn(list + 1, " ") == strlen(name) && has_prefix(list + 1, name))
			return true;
	return false;
}

void assessment_add(struct assessment *assessment, const char *name, double error, double tolerance)
{
	size_t length = strlen(assessment->checked);
	if (!is_listed(assessment->checked, name))
		snprintf(assessment->checked + length, sizeof assessment->checked - length, " %s",
			 name);
	error = isnan(error) ? INFINITY : error;
	if (length > 0 && !(error / tolerance > assessment->error / assessment->tolerance) &&
	    assessment->tolerance > 0)
		return;
	if (assessment_is_wrong(assessment) && error <= tolerance)
		return;
	snprintf(assessment->worst, sizeof assessment->worst, "%s", name);
	assessment->error = error;
	assessment->tolerance = tolerance;
}
