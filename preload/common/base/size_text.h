/* Reading a number of bytes, such as 200M. */
#ifndef DIAGTRACE_COMMON_BASE_SIZE_TEXT_H
#define DIAGTRACE_COMMON_BASE_SIZE_TEXT_H

#include <stdbool.h>
#include <stdint.h>

/* Leaves `size` as it is, and gives false, unless the text is a size above 0. */
bool parse_size(const char *text, uint64_t *size);

#endif
