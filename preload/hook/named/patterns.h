/* The patterns of DIAGTRACE_FUNCTIONS, and the warnings about them. All of this needs the critical
 * section. */
#ifndef DIAGTRACE_HOOK_NAMED_PATTERNS_H
#define DIAGTRACE_HOOK_NAMED_PATTERNS_H

#include <stdbool.h>
#include <stddef.h>

struct pattern {
	struct pattern *next;
	const char *text;
	size_t literal_length; /* of the part before its first wildcard */
	bool has_matched;
	bool has_warned;
};

/* NULL unless the variable is set. */
extern struct pattern *named_patterns __attribute__((visibility("hidden")));

/* `is_first_process` is false if a parent had the same settings, and so has given the warnings that
 * every process would. */
void named_patterns_parse(const char *list, bool is_first_process);

/* Gives a pattern that matches the symbol, an exact name if there is one, or else NULL. In the C
 * library, patterns that start with a wildcard match nothing. */
struct pattern *named_patterns_match(const char *symbol, bool is_in_libc);

static inline bool pattern_is_exact(const struct pattern *pattern)
{
	return pattern->text[pattern->literal_length] == '\0';
}

/* Warns once for each pattern, and gives any further refusals as information. */
void named_patterns_refuse(struct pattern *pattern, const char *symbol, const char *reason,
			   bool is_in_libc);

/* At exit, since a library may be loaded at any time. */
void named_patterns_warn_of_unmatched(void);

#endif
