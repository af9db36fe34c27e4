/* The values of the recorder's own DIAGTRACE_ variables. Observers keep theirs themselves. */
#ifndef DIAGTRACE_RUNTIME_SETTINGS_H
#define DIAGTRACE_RUNTIME_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

#define TRACE_DEFAULT_NAME "trace.bin"

struct settings {
	const char *output;
	const char *include;
	const char *exclude;
	const char *start_directory; /* NULL if it has been deleted */
	uint64_t max_size;
	uint32_t levels;
	bool is_span; /* `output` is that of diagtrace_start, here or in a leader */
	bool patches;
	bool summarises;
	bool records_all; /* no call is only counted */
};

extern struct settings settings __attribute__((visibility("hidden")));

/* A list of these ends with one that has no name. */
struct variable {
	const char *name;
	/* Gives NULL, or a message that says what is wrong and what happens instead. The parser may
	 * keep `value`, which is never freed. */
	const char *(*parse)(const char *value);
};

/* Parses a comma-separated list of names. Each adds the bits of its index in `names` to `flags`. */
bool settings_parse_flags(const char *list, const char *const *names, unsigned *flags);

#endif
