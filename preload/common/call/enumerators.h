/* An enumeration's values as names, and back. A set of bits is written A|B, and the bits that have
 * no name follow as one number. */
#ifndef DIAGTRACE_COMMON_CALL_ENUMERATORS_H
#define DIAGTRACE_COMMON_CALL_ENUMERATORS_H

#include "common/base/span.h"
#include "common/call/call.h"

/* NULL if the number has no name. */
const char *enumerator_text(const struct routine *routine, const struct field *field,
			    int64_t number);

/* Names may be in any case. */
bool enumerator_parse(const struct routine *routine, const struct field *field, struct span text,
		      int64_t *number);

#endif
