/* Taking the names of users and hosts, and home folders, out of a view's output. */
#ifndef DIAGTRACE_VIEW_REDACT_H
#define DIAGTRACE_VIEW_REDACT_H

#include "view/view.h"

/* Runs the view and filters all that it prints, so that no part of a report can be forgotten. */
void print_redacted(void (*print)(struct view *view, struct inputs *inputs), struct view *view,
		    struct inputs *inputs);

/* For output that holds its own words and code as well. The caller frees each text. */
struct redaction *redaction_for(const struct inputs *inputs);
char *redacted_text(const struct redaction *redaction, const char *text);
void redaction_free(struct redaction *redaction);

#endif
