/* Finding the catalogued functions that are linked into an object, whether it exports them or not.
 * These functions need the critical section. */
#ifndef DIAGTRACE_HOOK_PATCHING_LINKED_H
#define DIAGTRACE_HOOK_PATCHING_LINKED_H

#include "hook/elf_file.h"
#include "hook/recognise.h"

struct linked_functions {
	struct elf_file file;
	struct elf_symbols symbols; /* the file's full table, or else the dynamic one */
	struct recognised *found;
	uint32_t count;
	size_t mapped_size;
	bool has_hidden_blas; /* or LAPACK */
};

/* It spoils the last symbol scan's list of functions. */
void linked_functions_find(const struct elf_object *object, struct linked_functions *linked);

/* The names and symbols go too. */
void linked_functions_release(struct linked_functions *linked);

#endif
