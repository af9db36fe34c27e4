/* Findings that come from a process's facts. */
#ifndef DIAGTRACE_FINDINGS_SYSTEM_H
#define DIAGTRACE_FINDINGS_SYSTEM_H

#include "findings/finding.h"
#include "sysinfo/implementation.h"

void report_threads(struct finding_list *list, const struct process *process,
		    const struct object_file *library, const struct implementation *implementation);

/* Its OpenMP runtimes, and the libraries that the preload could not trace. */
void report_process(struct finding_list *list, const struct process *process);

#endif
