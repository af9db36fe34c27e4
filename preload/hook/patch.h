/* Storing words in a loaded object, whatever its pages allow, and putting the protection back. */
#ifndef DIAGTRACE_HOOK_PATCH_H
#define DIAGTRACE_HOOK_PATCH_H

#include "runtime/elf_object.h"

struct patcher {
	const struct elf_object *object;
	/* The pages that are open now. */
	uintptr_t start;
	uintptr_t end;
	int protection;
	enum {
		PATCH_CLOSED,
		PATCH_WRITABLE,
		PATCH_UNPROTECTED,
		PATCH_THROUGH_KERNEL
	} access;
	int memory_file;
	bool failed;
};

void patch_word(struct patcher *patcher, void *address, uint64_t value);

/* Makes an IFUNC's symbol an ordinary function's, so that it can be pointed at a thunk. */
void make_plain_function(struct patcher *patcher, Elf64_Sym *symbol);

/* Warns if a word could not be stored. */
void patch_finish(struct patcher *patcher);

#endif
