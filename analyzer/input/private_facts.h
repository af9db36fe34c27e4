/* Which of a process's facts are private, and what stands in their place. */
#ifndef DIAGTRACE_INPUT_PRIVATE_FACTS_H
#define DIAGTRACE_INPUT_PRIVATE_FACTS_H

#include "input/inputs.h"

/* Starts redaction, with the names that these inputs know. No call may have been read yet. */
void inputs_redact(struct inputs *inputs);

/* The text of one fact, or of one item of a list, once redaction has started. */
const char *redacted_fact_text(const char *key, const char *text);

#endif
