/* Taking the names of users and hosts, and home folders, out of texts. Readers do it to each field
 * as they read it, so no view can print a private name, and a view's own words are never touched.
 */
#ifndef DIAGTRACE_BASE_REDACTION_H
#define DIAGTRACE_BASE_REDACTION_H

#include <stdbool.h>

/* Each takes NULL. All the names must be added before redaction starts. */
void redaction_add_user(const char *user);
void redaction_add_host(const char *host);
void redaction_add_home(const char *home);

/* Adds this session's own names too. */
void redaction_start(void);
bool is_redacting(void);

/* These take an interned text or NULL, and until redaction starts they give it back. The results
 * last, and can be compared as pointers: two hosts stay two, though both read HOST. */
const char *redacted_host(const char *host);
/* For a path, a list of them, or a name that the user chose. */
const char *redacted_path(const char *path);
/* For prose or a command, of which only the paths are private. */
const char *redacted_text(const char *text);

/* The text that one of those was given, for opening a file. Any other text is given back. */
const char *unredacted(const char *text);

#endif
