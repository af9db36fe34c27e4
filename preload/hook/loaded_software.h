/* Noting the thread runtimes, the interpreter and untraced libraries, as they are loaded. */
#ifndef DIAGTRACE_LOADED_SOFTWARE_H
#define DIAGTRACE_LOADED_SOFTWARE_H

#include "hook/elf_object.h"
#include "record/modules.h"

/* Calls nothing in the object. Needs the critical section. `module` may be NULL. */
void note_loaded_software(const struct elf_object *object, const struct module *module);

#endif
