/* Saying when most of a run's time went outside the traced calls. */
#ifndef DIAGTRACE_FINDINGS_UNTRACED_H
#define DIAGTRACE_FINDINGS_UNTRACED_H

#include "input/inputs.h"
#include "findings/finding.h"

struct untraced_watch {
	struct hash_table by_process;
	const struct process *process;
	struct process_time *time; /* of that process */
};

void untraced_watch_add(struct untraced_watch *watch, const struct call *call);

/* Reports on the whole run, once its calls have been read, and empties the watch. */
void untraced_watch_report(struct untraced_watch *watch, struct finding_list *list,
			   const struct inputs *inputs);

#endif
