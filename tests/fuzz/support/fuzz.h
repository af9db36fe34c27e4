/* What the fuzz targets share. */
#ifndef DIAGTRACE_FUZZ_H
#define DIAGTRACE_FUZZ_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The path of a file in memory that holds these bytes until the next call. */
char *fuzz_file(const void *data, size_t size);

/* Fails unless the text is fit for a terminal and, if JSON, parses. Frees it. */
void fuzz_check_output(char *text, const char *allowed_controls, bool is_json);

/* Reports a broken promise as a finding, with the text that broke it. */
_Noreturn void fuzz_fail(const char *promise, const char *text);

#endif
