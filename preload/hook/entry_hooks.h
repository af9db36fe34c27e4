/* Hooks that run a function of ours and then jump to the real one. Nothing is recorded, and no
 * frame of ours stays on the stack, so they suit a function with any arguments. */
#ifndef DIAGTRACE_HOOK_ENTRY_HOOKS_H
#define DIAGTRACE_HOOK_ENTRY_HOOKS_H

#include "record/hook.h"
#include "runtime/elf_object.h"

/* Hooks each function of the object whose name passes the test, and gives false if some could not
 * be hooked. It may be called only while objects are being scanned. */
bool entry_hooks_add(const struct elf_object *object, bool (*is_wanted)(const char *name),
		     void (*on_entry)(void));

/* The thunk for the function at this address, or 0. */
uintptr_t entry_hook_thunk(uintptr_t address);

/* It grows with each hook, which tells the scan that slots need repair. */
unsigned entry_hook_count(void);

#endif
