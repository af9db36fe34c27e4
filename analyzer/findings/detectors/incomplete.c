/* Traces that lack some of the run's calls. */
#include "findings/detector.h"
#include "findings/missing_calls.h"

static const struct finding_kind incomplete_trace = {.id = "incomplete-trace",
						     .severity = SEVERITY_WARNING};

static void finish(void *state, const struct detector_context *context)
{
	(void)state;
	char *message = missing_calls_text(context->inputs);
	if (message)
		finding_add(context->list, &incomplete_trace, NULL, message);
}

const struct detector incomplete_detector = {
	.kinds = {&incomplete_trace},
	.finish = finish,
};
