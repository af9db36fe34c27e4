/* The check view, and the parts of it that the report shares. */
#ifndef DIAGTRACE_VIEW_CHECK_H
#define DIAGTRACE_VIEW_CHECK_H

#include "findings/findings.h"
#include "view/view.h"

void view_check(struct view *view, struct inputs *inputs);

/* `most` is 0 for every finding. */
void print_findings_text(const struct view *view, const struct finding_list *list, size_t most);

/* One line: its severity, its message and its kind. */
void print_finding_message(const struct view *view, const struct finding *finding);

/* One line, or nothing if it has no fix. */
void print_finding_fix(FILE *out, const struct finding *finding);

/* One line with the user's line that made the call, or nothing if that is not known. */
void print_finding_source(FILE *out, const struct call *call);

/* Prints the lines beneath a finding's message: its call, the calls of the findings that continue
 * it, and where it was made. Gives the index of the next finding to print. */
size_t print_finding_calls(FILE *out, const struct finding_list *list, size_t index);

/* The line that `bench` would give for the finding's call, or NULL. The caller frees it. */
char *finding_command(const struct view *view, const struct finding *finding);

/* Prints `"findings":[...]`, for the caller to put in a JSON object. */
void print_findings_member(const struct view *view, const struct finding_list *list);

const char *severity_name(enum severity severity);

#endif
