/* Taking user names, host names and home folders out of texts. Readers redact each field as they
 * read it, so no view can print a private name, and a view's own words are never touched. */
#ifndef DIAGTRACE_BASE_REDACTION_H
#define DIAGTRACE_BASE_REDACTION_H

#include <stdbool.h>

/* Each takes NULL. All the names must be added before redaction starts. */
void redaction_add_user(const char *user);
void redaction_add_host(const char *host);
void redaction_add_home(const char *home);

/* Starts redacting, and adds the current user, home folder and host to the private names. */
void redaction_start(void);
bool is_redacting(void);

/* These take an interned text or NULL, and until redaction starts they give it back. The results
 * are never freed, and can be compared as pointers: two hosts differ, though both read HOST. */
const char *redacted_host(const char *host);
/* For a path, a list of them, or a name that the user chose. */
const char *redacted_path(const char *path);
/* For prose or a command, of which only the paths are private. */
const char *redacted_text(const char *text);

/* The original of a text that was redacted, for opening a file. Any other text is given back. */
const char *unredacted(const char *text);

#endif
