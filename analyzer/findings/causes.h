/* One cause gives one finding. A detector that has found why a call failed, or why a process died,
 * says so here, and the findings that only describe the failure are then dropped. */
#ifndef DIAGTRACE_FINDINGS_CAUSES_H
#define DIAGTRACE_FINDINGS_CAUSES_H

#include "findings/finding.h"

/* Covers the failures of all calls from this call's site in its process. If the process ended in
 * this call, it also covers the calls that its other threads were in. */
void explain_failure(struct finding_list *list, const struct call *call);

/* Covers only the calls that the threads were in, if the process ended in this call. */
void explain_death(struct finding_list *list, const struct call *call);

void drop_explained_findings(struct finding_list *list);

/* `tiny-calls` has the vaguest fix, so it gives way to other advice on the same calls. Call this
 * once the advice that is worth too little has gone. */
void drop_explained_advice(struct finding_list *list);

/* Whether a finding shows that the library misread the arguments of calls to this routine. */
bool has_misread_arguments(const struct finding_list *list, const struct routine *routine);

#endif
