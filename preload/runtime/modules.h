/* The files that are mapped into the process, for naming libraries and call sites. */
#ifndef DIAGTRACE_RUNTIME_MODULES_H
#define DIAGTRACE_RUNTIME_MODULES_H

#include "common/catalog/conventions.h"
#include "runtime/observer_slots.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define MAX_BUILD_ID_SIZE 32

struct module {
	uintptr_t start; /* of its code */
	uintptr_t end;
	uintptr_t base;
	const char *name;
	const char *soname;
	uint8_t build_id[MAX_BUILD_ID_SIZE];
	uint8_t build_id_size;
	bool is_hooked;
	bool wide_integers;
	bool is_linear_algebra; /* it has the soname of a BLAS or a LAPACK */
	enum fortran_results results;
	/* The rest is not for the caller of module_register to fill in. */
	uint32_t id;
	uint32_t defined_in; /* which trace file has its definition; see is_defined */
	uint64_t file_identity;
	struct module *older;
	union observer_slot slots[MOST_OBSERVERS];
};

/* Gives the record of a loaded object, which is never freed. A hooked file gets the same record
 * each time it is loaded, and any other does if it is loaded by the same path. Needs the critical
 * section, and gives NULL if memory runs out. */
struct module *module_register(const struct module *loaded);

/* These need no lock. To visit every module, follow `older` from the newest. */
struct module *module_containing(uintptr_t address);
const struct module *modules_newest(void);

#endif
