/* Where calls were made from, as far as the files on this machine tell. A file that is not the one
 * which ran gets one notice, and is not read. */
#ifndef DIAGTRACE_MODEL_SITES_H
#define DIAGTRACE_MODEL_SITES_H

#include "common/call/call.h"

/* Its texts are interned. Only `text` is never NULL. */
struct source_place {
	const char *function;
	const char *file;
	int line;
	const char *text; /* function (file:line), function (object+0x10) or object+0x10 */
};

/* `call` is any call of the process that the address is from. */
const struct source_place *source_place_of(const struct call *call, struct code_address address);

/* NULL for a call from a log. */
const char *call_site_text(const struct call *call);

#endif
