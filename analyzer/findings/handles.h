/* A handle that two threads use at once, and handles that are made for one call each. */
#ifndef DIAGTRACE_FINDINGS_HANDLES_H
#define DIAGTRACE_FINDINGS_HANDLES_H

#include "findings/finding.h"
#include "input/inputs.h"

struct handle_detector {
	struct hash_table handles;
	const struct thread_identity *last_thread;
	struct call_copy first_replacement;
	bool has_shared;
};

void handle_detector_add(struct handle_detector *detector, const struct call *call);

/* Reads the traces again if any handle passed between threads, and frees the detector. */
void handle_detector_report(struct handle_detector *detector, struct finding_list *list,
			    struct inputs *traces);

#endif
