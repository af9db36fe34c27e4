/* Finding an interpreter among the loaded objects. */
#ifndef DIAGTRACE_FEATURES_SOURCE_LINES_CHOICE_H
#define DIAGTRACE_FEATURES_SOURCE_LINES_CHOICE_H

#include "features/source_lines/interpreter.h"

/* Gives the first readable interpreter in the objects from `first_new` on, and sets `home` to its
 * object; or gives NULL. It needs the critical section. */
const struct interpreter *choose_interpreter(struct elf_object *objects, size_t first_new,
					     size_t count, const struct elf_object **home);

#endif
