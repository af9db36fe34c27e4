/* What the fuzz targets share. */
#ifndef DIAGTRACE_FUZZ_H
#define DIAGTRACE_FUZZ_H

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The path of a file in memory that holds these bytes until the next call. */
char *fuzz_file(const void *data, size_t size);

/* Reports a broken promise as a finding, with the text that broke it. */
_Noreturn void fuzz_fail(const char *promise, const char *text);

#endif
