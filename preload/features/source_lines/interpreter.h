/* What is needed to find the user's line in one language. */
#ifndef DIAGTRACE_FEATURES_SOURCE_LINES_INTERPRETER_H
#define DIAGTRACE_FEATURES_SOURCE_LINES_INTERPRETER_H

#include "runtime/elf_object.h"
#include "writer/sources.h"

struct interpreter {
	/* Says whether the program is this interpreter, or has it linked in. One that is loaded
	 * later is not read, since it could be unloaded again. It runs once, in the critical
	 * section. */
	bool (*is_present)(void);

	/* If given, it is then shown each object, in the critical section. */
	void (*object_loaded)(const struct elf_object *object);

	/* Gives the calling thread's line, or NULL. `state` is the thread's own, and starts as
	 * zeros. */
	struct source *(*find_line)(void *state);
	size_t state_size;

	/* If given, it counts the frames that the last find_line passed on its way to the user's.
	 */
	unsigned (*library_frames)(const void *state);
};

extern const struct interpreter python_interpreter;
extern const struct interpreter r_interpreter;
extern const struct interpreter julia_interpreter;
extern const struct interpreter octave_interpreter;

#endif
