/* Looking at the objects that have been loaded since the last time. These functions need the
 * critical section. */
#ifndef DIAGTRACE_HOOK_SCAN_H
#define DIAGTRACE_HOOK_SCAN_H

#include "runtime/elf_object.h"

/* Only safe at start-up and inside dlopen: at other times an object may be half relocated. */
void scan_new_objects(void);

/* Prepares the recorder although no library has been hooked, as regions and live text need. It is
 * safe at any time, and takes the critical section itself. */
void scan_prepare_to_record(void);

/* The object that holds this address, if it was loaded at start-up; otherwise NULL. */
const struct elf_object *scan_startup_object(uintptr_t address);

/* The address that the loader gives this name among the objects from start-up, or 0. Those objects
 * are never unloaded, so it stays valid. */
uintptr_t scan_startup_symbol(const char *name);

/* The path of this library if dlopen loaded it, and NULL if it was there from start-up. */
const char *scan_late_path(void);

/* The loader's count of loads, at the last scan. */
unsigned long long scan_loads_seen(void);

#endif
