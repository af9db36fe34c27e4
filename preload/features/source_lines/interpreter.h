/* What is needed to find the user's line in one language. */
#ifndef DIAGTRACE_FEATURES_SOURCE_LINES_INTERPRETER_H
#define DIAGTRACE_FEATURES_SOURCE_LINES_INTERPRETER_H

#include "runtime/elf_object.h"
#include "writer/sources.h"

struct interpreter {
	/* A symbol that shows an object to be this interpreter. */
	const char *marker;

	/* Looks up what it needs with interpreter_symbol, and says whether this version can be
	 * read. It runs in the critical section, and again if the interpreter is reloaded. */
	bool (*prepare)(void);

	/* If given, it is then shown each object, in the critical section. */
	void (*object_loaded)(const struct elf_object *object);

	/* Gives the calling thread's line, or NULL. `state` is the thread's own, and starts as
	 * zeros. */
	struct source *(*find_line)(void *state);
	size_t state_size;
	bool runs_its_code; /* see source_reader.h */

	/* If given, it counts the frames that the last find_line passed on its way to the user's.
	 */
	unsigned (*library_frames)(const void *state);
};

/* The address of a symbol of the interpreter or of its libraries, or 0. Only for `prepare`. */
uintptr_t interpreter_symbol(const char *name);

/* Says where that looks: in the object that has the marker, and then in all the others. */
void interpreter_symbols_use(const struct elf_object *home, struct elf_object *objects,
			     size_t count);

extern const struct interpreter python_interpreter;
extern const struct interpreter r_interpreter;
extern const struct interpreter julia_interpreter;
extern const struct interpreter octave_interpreter;

#endif
