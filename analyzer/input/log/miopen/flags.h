/* The words of a MIOpenDriver command, sorted into the flags that we know and the rest. */
#ifndef DIAGTRACE_INPUT_LOG_MIOPEN_FLAGS_H
#define DIAGTRACE_INPUT_LOG_MIOPEN_FLAGS_H

#include "input/log/miopen/shape.h"
#include "input/log/parse/command_text.h"

struct miopen_setting {
	const struct miopen_flag *flag;
	const char *word; /* checked, so that it means nothing to a shell */
	int64_t integer;
};

struct miopen_flags {
	const struct miopen_operation *operation;
	const struct miopen_type *type;
	struct miopen_setting settings[MAX_COMMAND_WORDS / 2];
	size_t count;
	struct miopen_tensor tensor; /* a pooling's --input */
	bool has_slip;
	struct command_text unknown;
};

/* The operation's type with that first word, or NULL. */
const struct miopen_type *miopen_type_named(const struct miopen_operation *operation,
					    const char *word);

/* NULL for a mode that we do not know. */
const char *miopen_mode_enumerator(const struct miopen_operation *operation, const char *word);

/* Reads the words after the first into `flags`, which has only its operation and type so far. Fails
 * on a word that is no flag, and on a known flag with a value that it cannot have. */
bool miopen_read_flags(struct miopen_flags *flags, char *const *words);

/* The last of several counts, as in the driver. NULL if the flag is absent. */
struct miopen_setting *miopen_setting_of(struct miopen_flags *flags, char letter);
int64_t miopen_integer_of(struct miopen_flags *flags, char letter, int64_t fallback);

/* Says whether the command has every flag whose `use` includes those bits. */
bool miopen_has_flags(struct miopen_flags *flags, unsigned use);

/* Each of these starts with a space. */
void miopen_print_setting(FILE *out, const struct miopen_setting *setting);
void miopen_print_unknown_flags(FILE *out, const struct miopen_flags *flags);

#endif
