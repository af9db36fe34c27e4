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

/* Renames a finished run's trace to PATH.old, after giving the one before it a number. Says what
 * holds the name now. */
enum name_holder make_way_at(const char *path);

/* Says whether the folder of `path` has a trace of another run. It uses the heap. */
bool has_other_runs_beside(const char *path);

/* Gives a number from 1 for which `is_taken` is false: the first, if those taken have no gaps. The
 * number of tries grows with its logarithm. */
unsigned free_number(bool (*is_taken)(const char *path, unsigned number), const char *path);

#endif
