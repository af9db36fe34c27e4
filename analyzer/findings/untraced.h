/* Saying when most of a run's time went outside the traced calls. */
#ifndef DIAGTRACE_FINDINGS_UNTRACED_H
#define DIAGTRACE_FINDINGS_UNTRACED_H

#include "findings/finding.h"
#include "input/inputs.h"

struct untraced_detector {
	struct hash_table by_process;
	const struct process *process;
	struct process_time *time; /* of that process */
};

void untraced_detector_add(struct untraced_detector *detector, const struct call *call);

/* Reports on the whole run, once its calls have been read, and empties the detector. */
void untraced_detector_report(struct untraced_detector *detector, struct finding_list *list,
			      const struct inputs *inputs);

#endif
