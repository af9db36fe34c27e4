/* Runs every detector over a run, in memory that does not grow with the number of calls. */
#ifndef DIAGTRACE_FINDINGS_FINDINGS_H
#define DIAGTRACE_FINDINGS_FINDINGS_H

#include "findings/detector.h"
#include "model/selection.h"

struct findings {
	struct finding_list list;
	struct detector_context context;
	struct selection *selection;
	void **states; /* one for each detector */
	/* For each set of classes, the detectors that want such a call. Any others cost it nothing.
	 */
	struct subscriber *subscribers[CALL_CLASS_SETS];
	const struct process *process; /* whose calls are being read */
	size_t ended_processes;
};

/* `findings` must not be moved afterwards. */
void findings_start(struct findings *findings, const struct inputs *inputs,
		    struct selection *selection);

/* A call_sink for inputs_read or inputs_read_totals. */
void findings_add(void *context, struct call *call);

/* Completes the list, sorted by severity and then by time. It may read the traces again. The
 * caller frees the list with finding_list_free. */
void findings_finish(struct findings *findings);

#endif
