/* The tests of linking also run on other builds and other architectures, which tests/platforms.mk
 * describes in environment variables. The analyzer is always this build's. */
#ifndef DIAGTRACE_TEST_PLATFORM_H
#define DIAGTRACE_TEST_PLATFORM_H

#include <stdbool.h>
#include <stddef.h>

const char *platform_tracer(void);
const char *platform_programs(void);
const char *platform_libraries(void); /* in place of SYSTEM_LIBDIR */
const char *platform_emulator(void);  /* or NULL */
bool platform_is_aarch64(void);
size_t platform_page_size(void);

/* The text with the platform's folder wherever it has SYSTEM_LIBDIR. */
const char *on_platform(const char *text);

#endif
