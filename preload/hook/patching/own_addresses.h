/* Finding where a library takes the addresses of its own functions without the loader, as it does
 * if it was linked with -Bsymbolic. Pointing their symbols at thunks would give them two
 * addresses. */
#ifndef DIAGTRACE_HOOK_PATCHING_OWN_ADDRESSES_H
#define DIAGTRACE_HOOK_PATCHING_OWN_ADDRESSES_H

#include "hook/recognise.h"

/* A quick test, which rules out most libraries. */
bool may_compare_own_addresses(const struct elf_object *object,
			       const struct symbol_scan *symbol_scan);

/* Reads all the code and data, and reports each value that may be an address that is taken. */
void find_own_addresses(const struct elf_object *object,
			void (*found)(void *context, uintptr_t address), void *context);

#endif
