/* Redacting the private facts of a process, such as its user, host, paths and arguments. */
#ifndef DIAGTRACE_INPUT_PRIVATE_FACTS_H
#define DIAGTRACE_INPUT_PRIVATE_FACTS_H

#include "input/inputs.h"

/* Starts redaction, with the host, user and home names that the traces recorded. Call it before any
 * call is read. */
void inputs_redact(struct inputs *inputs);

/* Redacts the value of one fact, or one item of a list. Redaction must have started. */
const char *redacted_fact_text(const char *key, const char *text);

#endif
