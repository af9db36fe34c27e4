/* Findings that come from a process's facts, and what a library's path tells of it. */
#ifndef DIAGTRACE_FINDING_SYSTEM_H
#define DIAGTRACE_FINDING_SYSTEM_H

#include "model/finding.h"

bool is_reference_library(const struct object_file *library);

/* As the files of one OpenBLAS or one MKL are. */
bool is_one_installation(const struct object_file *a, const struct object_file *b);

void report_threads(struct finding_list *list, const struct process *process,
		    const struct object_file *library);

/* Its OpenMP runtimes, and the libraries that the preload could not trace. */
void report_process(struct finding_list *list, const struct process *process);

#endif
