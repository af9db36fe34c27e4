/* Everything that is found in a run, in memory that does not grow with the number of calls. */
#ifndef DIAGTRACE_FINDINGS_FINDINGS_H
#define DIAGTRACE_FINDINGS_FINDINGS_H

#include "findings/handles.h"
#include "findings/libraries.h"
#include "findings/nan.h"
#include "findings/status.h"
#include "findings/unfinished.h"
#include "findings/untraced.h"
#include "model/selection.h"

struct findings {
	const struct inputs *inputs;
	struct selection *selection;
	struct finding_list list;
	struct status_detector statuses;
	struct unfinished_detector unfinished;
	struct nan_detector nans;
	struct handle_detector handles;
	struct library_detector libraries;
	struct untraced_detector untraced;
};

/* A call_sink for inputs_read or inputs_read_totals. */
void findings_add(void *context, struct call *call);

/* Completes the list, gravest and then earliest first. It may read the traces again. */
void findings_finish(struct findings *findings);

#endif
