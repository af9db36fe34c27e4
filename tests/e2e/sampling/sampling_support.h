/* What the tests of `diag-analyze run` and its samples share. */
#ifndef DIAGTRACE_TEST_SAMPLING_SUPPORT_H
#define DIAGTRACE_TEST_SAMPLING_SUPPORT_H

#include "support/analyzer.h"
#include "support/installed.h"

#define MS 1e6

/* The start of a command line that leaves its report in report.json. */
#define RUN build_path("diag-analyze"), "run", "--format", "json", "-o", "report.json", "--"
#define BUSY program_path("busy")

const cJSON *report_of_run(void);
const cJSON *report_of(const char *input);

/* Skips the test where the kernel refuses perf_event_open. */
void require_perf_events(void);

/* The start of a command line that runs the rest under a filter of programs/confined.c. */
const char *const *confined(const char *filter);

/* The sampled time in the files with this name, and in one symbol of them unless that is NULL. */
double sampled_ns(const cJSON *report, const char *file, const char *symbol);

/* The wall time of a line, or with 0 of all the lines, in the function. */
double line_wall_ns(const cJSON *report, const char *function, int line);

void assert_between(double value, double least, double most, const char *what);

#endif
