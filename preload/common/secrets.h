/* Telling what looks like a password or a token. Nothing here allocates. */
#ifndef DIAGTRACE_SECRETS_H
#define DIAGTRACE_SECRETS_H

#include <stdbool.h>
#include <stddef.h>

/* Of a variable or an option. */
bool is_secret_name(const char *name, size_t length);

/* Puts up to three stars in place of each secret, and gives the new length. `words` may have zero
 * bytes between its words, and must have one at `length`. */
size_t hide_secrets(char *words, size_t length);

#endif
