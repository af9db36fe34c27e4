/* Telling which libraries may take the addresses of their own functions without the loader, as they
 * do if they were linked with -Bsymbolic. Pointing their symbols at thunks would give them two
 * addresses. */
#ifndef DIAGTRACE_HOOK_PATCHING_OWN_ADDRESSES_H
#define DIAGTRACE_HOOK_PATCHING_OWN_ADDRESSES_H

#include "hook/recognise.h"

/* A quick test, which rules out most libraries. */
bool may_compare_own_addresses(const struct elf_object *object,
			       const struct symbol_scan *symbol_scan);

#endif
