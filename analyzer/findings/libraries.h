/* Advice on the libraries that a process used, and on what could not be seen of them. */
#ifndef DIAGTRACE_FINDINGS_LIBRARIES_H
#define DIAGTRACE_FINDINGS_LIBRARIES_H

#include "findings/finding.h"

/* The calls of one process come together. */
struct library_detector {
	const struct process *process;
	struct hash_table functions;
	struct hash_table libraries;
	struct function_use **uses;
	size_t use_count;
	uint64_t traced_ns;
};

void library_detector_add(struct library_detector *detector, struct finding_list *list,
			  const struct call *call);

/* Reports on the process whose calls it has had, and empties the detector. */
void library_detector_report(struct library_detector *detector, struct finding_list *list);

#endif
