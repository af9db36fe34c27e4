/* What the tests of the readers share. */
#ifndef DIAGTRACE_TEST_TRACE_SUPPORT_H
#define DIAGTRACE_TEST_TRACE_SUPPORT_H

#include "input/inputs.h"
#include "trace_builder.h"

void discard_messages(void);
bool open_bytes(struct inputs *inputs, const uint8_t *bytes, size_t size);

/* Leaves the chunks without checksums, as a killed process leaves its last ones, so that records
 * which a test has changed reach the decoder. */
void remove_seals(struct builder *trace);

size_t random_used_byte(const struct builder *trace, uint64_t *seed);

#endif
