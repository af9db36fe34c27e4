/* The line of the user's code that a call comes from, in any language. */
#ifndef DIAGTRACE_SOURCE_CALL_SOURCE_H
#define DIAGTRACE_SOURCE_CALL_SOURCE_H

#include "common/call/call.h"

/* The script's line if the trace has one. Otherwise it is the place in compiled code that made the
 * level-1 call: a file and a line, or without debug information just a function. NULL for a call
 * from a log. */
const struct source_line *call_source(const struct call *call);

/* The same, but NULL where compiled code is only an interpreter's or its packages'. */
const struct source_line *call_users_source(const struct call *call);

/* Whether compiled code that the user could edit made the call, and not an installed program, a
 * library or an interpreter. */
bool call_is_from_users_code(const struct call *call);

/* As JSON spells it, or NULL for a language that this build does not know. */
const char *source_language_name(const struct source_line *source);

/* As in fit.py:42 in train. It is interned, and not yet escaped. The file loses its folder unless
 * `whole_path`. */
const char *source_label(const struct source_line *source, bool whole_path);

#endif
