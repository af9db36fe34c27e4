/* The libraries that are hooked, and their hooks by real address. Changing them needs the critical
 * section; looking up does not. */
#ifndef DIAGTRACE_HOOK_LIBRARIES_H
#define DIAGTRACE_HOOK_LIBRARIES_H

#include "hook/patching/linked.h"
#include "hook/recognise.h"
#include "record/hook.h"

/* Points the library's catalogued symbols at thunks. From then on the loader itself hands those to
 * lazy binding, later loads and dlsym. The linked functions can only be patched. */
void library_hook(const struct elf_object *object, const struct symbol_scan *symbol_scan,
		  const struct linked_functions *linked, struct module *module);

/* Gives consecutive unused hooks for DIAGTRACE_FUNCTIONS, or NULL if too few are left. */
struct hook *hooks_take_for_named(uint32_t count);

/* Updates every hook's entry after recording has been paused or resumed. It needs no lock. */
void hooks_follow_pause(void);

/* For an observer that is switched on late: makes it observe every function that has already been
 * called. */
void hooks_add_observer(unsigned slot);

/* Says whether this very load of the object has been hooked. */
bool library_is_hooked(const struct elf_object *object);

/* The same, if it was for the functions that it exports as a numerical library. */
bool library_exports_hooks(const struct elf_object *object);

/* Forgets the addresses of libraries that are no longer among the objects. */
void libraries_drop_unloaded(struct elf_object *objects, size_t count);

/* The hook whose thunk stands for the function at this address, or NULL. */
struct hook *hook_for_target(uintptr_t address);

/* The real address of a function in a hooked library, for a call that the trace should not show;
 * or NULL. */
void *library_function(const struct module *module, const char *name);

/* The same for a catalogued function that is linked into the object, which need not export it. */
void *library_linked_function(const struct module *module, const char *name);

bool library_imports(const struct module *module, const char *name);

/* The symbol of the hooked function whose code includes this address, or NULL. */
const Elf64_Sym *hooked_symbol_containing(uintptr_t address, const char **name, uintptr_t *start);
const Elf64_Sym *hooked_symbol_among(const struct elf_symbols *symbols, uintptr_t base,
				     uintptr_t address, const char **name, uintptr_t *start);

#endif
