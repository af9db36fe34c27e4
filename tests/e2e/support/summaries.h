/* What the tests of summaries and of `reduce` share. */
#ifndef DIAGTRACE_TEST_SUMMARIES_H
#define DIAGTRACE_TEST_SUMMARIES_H

#include "analyzer.h"

#define SUMMARY "DIAGTRACE_MODE=summary"

/* A command's JSON as sorted lines, one for each node, shape or finding, without what depends on
 * timing or on the process. Two runs of one program give the same. */
char *untimed_rows(const char *command, const char *input);

#endif
