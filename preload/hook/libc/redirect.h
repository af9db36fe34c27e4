/* Redirecting the few functions of libc, and one of MPI, that would show the preload to the program
 * or change things without its knowing. Their symbols are rewritten as a traced library's are,
 * since RTLD_DEEPBIND would bypass exported wrappers. This happens only once there is something to
 * trace. */
#ifndef DIAGTRACE_HOOK_LIBC_REDIRECT_H
#define DIAGTRACE_HOOK_LIBC_REDIRECT_H

#include "runtime/elf_object.h"

/* A list of these ends with one that has no name. */
struct libc_hook {
	const char *name;
	void *replacement;
	void *original;	 /* NULL if this glibc lacks it */
	void *duplicate; /* before glibc 2.34, libpthread has its own copies of some */
};

/* Before anything else here. The lists end with NULL. */
void libc_hooks_use(struct libc_hook *const *all);

/* The first finds the originals, and the second redirects them. They do nothing unless the object
 * is part of libc. */
void libc_hooks_find(const struct elf_object *object);
void libc_hooks_install(const struct elf_object *object);

/* For a function that is not in libc. */
void libc_hook_set_original(struct libc_hook *hook, uintptr_t address);

/* Map a libc function's address to its replacement's, and back. Both give 0 for any other
 * address. */
uintptr_t libc_replacement_for(uintptr_t address);
uintptr_t libc_original_of(uintptr_t address);

bool is_part_of_libc(const struct elf_object *object);

/* Points each of the object's functions at its replacement, unless that is 0. */
void redirect_symbols(const struct elf_object *object, uintptr_t (*replacement_for)(uintptr_t));

#endif
