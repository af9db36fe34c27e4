/* Finding where a library takes its own functions' addresses without the loader's help, as under
 * -Bsymbolic. If such a function's symbol pointed at a thunk, it would have two addresses, and a
 * comparison of them would change its answer. */
#ifndef DIAGTRACE_HOOK_OWN_ADDRESSES_H
#define DIAGTRACE_HOOK_OWN_ADDRESSES_H

#include "runtime/elf_object.h"

typedef void address_counter(void *context, uintptr_t address, int change);

/* Calls `count` with 1 for each address in its code that the object computes or stores, and with -1
 * for each that the loader stored for a symbol. A positive sum shows a use of the object's own. */
void own_addresses_count(const struct elf_object *object, address_counter *count, void *context);

#endif
