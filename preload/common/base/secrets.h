/* Keeping secrets out of a command line. A secret can look like anything, so only what is plainly
 * harmless is kept. Nothing here allocates. */
#ifndef DIAGTRACE_COMMON_BASE_SECRETS_H
#define DIAGTRACE_COMMON_BASE_SECRETS_H

#include <stdbool.h>
#include <stddef.h>

#define STARS "***"

/* The fact in the section "run" that says what was kept: "safe" or "all". Formats 1 and 2 lack
 * it. */
#define KEPT_ARGUMENTS_FACT "args_kept"

/* Takes the value of DIAGTRACE_ARGS. Gives NULL, or what is wrong with it. */
const char *secrets_parse_setting(const char *value);
bool keeps_all_arguments(void);

/* Whether the name of a variable or an option suggests that its value is a secret. */
bool is_secret_name(const char *name, size_t length);

/* Whether the text is a decimal number, as C or Fortran writes one. */
bool is_plain_number(const char *text);

/* A relative path is looked for in `folder` alone, or in the current folder if that is NULL. */
bool path_exists(const char *path, const char *folder);

struct argument_filter {
	/* Whether a value other than a number is kept; above all, whether it is an existing path.
	 */
	bool (*is_harmless)(const char *value, const void *context);
	const void *context;
};

/* Copies a command line, with stars for all that is not plainly harmless. Its words end in zero
 * bytes, and there must be one at `length` too. Words that do not fit in `capacity` are left out;
 * SAFE_ARGUMENTS_ROOM is always enough. Gives the length of the copy. */
size_t safe_arguments(const struct argument_filter *filter, const char *words, size_t length,
		      char *copy, size_t capacity);

#define SAFE_ARGUMENTS_ROOM(length) (sizeof STARS * ((length) + 1))

#endif
