/* A handle that two threads use at once, and handles that are made for one call each. */
#ifndef DIAGTRACE_FINDINGS_HANDLES_H
#define DIAGTRACE_FINDINGS_HANDLES_H

#include "input/inputs.h"
#include "findings/finding.h"

struct handle_watch {
	struct hash_table handles;
	const struct thread_identity *last_thread;
	struct call_copy first_replacement;
	bool has_shared;
};

void handle_watch_add(struct handle_watch *watch, const struct call *call);

/* Reads the traces again if any handle passed between threads, and frees the watch. */
void handle_watch_report(struct handle_watch *watch, struct finding_list *list,
			 struct inputs *traces);

#endif
