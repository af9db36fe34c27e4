/* What DIAGTRACE_FUNCTIONS must not wrap. Each function gives the reason, or NULL. */
#ifndef DIAGTRACE_HOOK_NAMED_REFUSALS_H
#define DIAGTRACE_HOOK_NAMED_REFUSALS_H

#include "runtime/elf_object.h"

/* For all of an object's functions. */
const char *refusal_of_object(const struct elf_object *object);

/* For a symbol, and so for all of its aliases. */
const char *refusal_of_symbol(const struct elf_object *object, const Elf64_Sym *symbol,
			      const struct elf_object *preload);

#endif
