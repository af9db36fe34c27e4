/* The facts in which the systems of two runs differ. */
#ifndef DIAGTRACE_VIEW_SYSTEM_CHANGES_H
#define DIAGTRACE_VIEW_SYSTEM_CHANGES_H

#include "diff/comparison.h"

struct system_changes {
	struct system_change {
		const char *section;
		const char *key;
		char *values[SIDE_COUNT];   /* NULL where it is not set or not known */
		size_t lengths[SIDE_COUNT]; /* used only while the values are gathered */
	} * *changes;			    /* libraries and threads first */
	size_t count;
	bool are_comparable; /* false if one side has only logs, which lack these facts */
};

/* The inputs must have been read. */
struct system_changes compare_systems(const struct inputs inputs[SIDE_COUNT]);

void system_changes_free(struct system_changes *changes);

#endif
