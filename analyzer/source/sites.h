/* The source lines of call sites, from the files on this machine. A file that has changed since the
 * run gets one warning, and is not read. */
#ifndef DIAGTRACE_SOURCE_SITES_H
#define DIAGTRACE_SOURCE_SITES_H

#include "common/call/call.h"

/* The texts are interned. `function` and `file` may be NULL. */
struct source_place {
	const char *function;
	const char *file;
	int line;
	const char *folder; /* that `file` is relative to, if it is; or NULL */
	const char *text;   /* function (file:line), function (object+0x10) or object+0x10 */
};

/* `call` is any call of the process that the address is from. */
const struct source_place *source_place_of(const struct call *call, struct code_address address);

/* The symbol that holds an address in the file as it is now: interned and mangled, or NULL. */
const char *symbol_in_file(const char *path, uint64_t address);

/* NULL for a call from a log. */
const char *call_site_text(const struct call *call);

#endif
