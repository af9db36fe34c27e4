/* What becomes of the files that are already where a trace is wanted. No trace is deleted, and a
 * file that is no trace is not touched. */
#ifndef DIAGTRACE_WRITER_OLDER_TRACES_H
#define DIAGTRACE_WRITER_OLDER_TRACES_H

#include <stdbool.h>

enum name_holder {
	HELD_BY_NOTHING,
	HELD_BY_THIS_RUN,
	HELD_BY_ANOTHER_RUN, /* which is still going, or whose file cannot be moved */
	HELD_BY_OTHER_FILE,
	HELD_BY_EMPTY_FILE,
};

/* Renames a finished run's trace to PATH.old, after moving any earlier PATH.old to PATH.old.N.
 * Gives what holds the name afterwards. */
enum name_holder make_way_at(const char *path);

/* Says whether the folder of `path` has a trace of another run. It uses the heap. */
bool has_other_runs_beside(const char *path);

/* Finds a number from 1 that is not taken, by binary search. It is the lowest if the taken ones
 * have no gaps. */
unsigned free_number(bool (*is_taken)(const char *path, unsigned number), const char *path);

#endif
