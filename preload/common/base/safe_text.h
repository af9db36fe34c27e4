/* Writing text that came from a trace or a log, so that it stays text wherever it goes. */
#ifndef DIAGTRACE_COMMON_BASE_SAFE_TEXT_H
#define DIAGTRACE_COMMON_BASE_SAFE_TEXT_H

#include <stdio.h>

/* Control characters and stray bytes become \xNN. */
void print_plain(FILE *out, const char *text);

/* The same, with dots in place of what lies past `limit` bytes. */
void print_shortened(FILE *out, const char *text, size_t limit);

/* For JSON with no white space outside its strings. Control characters become \uNNNN, and stray
 * bytes U+FFFD. */
void print_json_safely(FILE *out, const char *json);

/* As one word of a shell command, quoted only if it has to be. */
void print_shell_word(FILE *out, const char *text);

/* The same, but a leading ~ stays outside the quotes, so that it stands for the home folder. */
void print_shell_path(FILE *out, const char *path);

/* Text that a spreadsheet would take for a formula gets an apostrophe in front. */
void print_csv_cell(FILE *out, const char *text);

/* The same after a comma. NULL gives an empty cell. */
void print_next_csv_cell(FILE *out, const char *text);

#endif
