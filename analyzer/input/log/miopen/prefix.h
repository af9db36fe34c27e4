/* What MIOpen writes at the start of a line: [HOST ][TID ]MIOpen[(BACKEND)][ELAPSED][ (DATE)]: */
#ifndef DIAGTRACE_INPUT_LOG_MIOPEN_PREFIX_H
#define DIAGTRACE_INPUT_LOG_MIOPEN_PREFIX_H

#include "common/base/span.h"

struct miopen_prefix {
	uint32_t tid; /* 0 if it is not given */
	char *rest;   /* NULL if the line ends before the colon */
};

/* Other text may come before it. */
bool miopen_find_prefix(char *line, struct miopen_prefix *prefix);

/* In 1.x a command follows its function's name and a colon instead. `path` is where the command
 * starts. The name is empty if there is none. */
struct span miopen_tag_before(const char *line, const char *path);

#endif
