/* Where the functions of a traced library begin and end, stripped or not. */
#ifndef DIAGTRACE_RUNTIME_FUNCTION_BOUNDS_H
#define DIAGTRACE_RUNTIME_FUNCTION_BOUNDS_H

#include "runtime/modules.h"

struct function_bounds {
	uintptr_t start;
	uintptr_t end;
	const uint8_t *description; /* its entry in .eh_frame, or NULL */
};

/* `index` is the library's .eh_frame_hdr section, or NULL. Needs the critical section. */
void function_bounds_note(const struct module *module, const void *index);

/* If the library has no usable index, the bounds hold just `address`. */
struct function_bounds function_bounds_around(const struct module *module, uintptr_t address);

#endif
