/* The DIAGTRACE_ variables, read once at start-up. */
#ifndef DIAGTRACE_SETTINGS_H
#define DIAGTRACE_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

struct settings {
	const char *output;
	const char *include;
	const char *exclude;
	const char *start_directory; /* NULL if it has been deleted */
	uint64_t max_size;
	uint32_t levels;
	uint32_t backtrace_frames;
	bool summarises;
	bool gpu_time;
	bool check_nan;
};

extern struct settings settings __attribute__((visibility("hidden")));

void settings_load(void);

/* For a parser: a comma-separated list of names, each standing for the bits of its index. */
bool settings_parse_flags(const char *list, const char *const *names, unsigned *flags);

#endif
