/* Noting the thread runtimes and the interpreter as they are loaded. */
#ifndef DIAGTRACE_FEATURES_SYSINFO_LOADED_SOFTWARE_H
#define DIAGTRACE_FEATURES_SYSINFO_LOADED_SOFTWARE_H

#include "runtime/elf_object.h"
#include "runtime/modules.h"

/* Calls nothing in the object. Needs the critical section. */
void note_loaded_software(const struct elf_object *object, const struct module *module);

#endif
