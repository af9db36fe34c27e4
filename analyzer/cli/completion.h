/* What may come next on a command line of diag-analyze or diag-bench, for a shell's completion. */
#ifndef DIAGTRACE_CLI_COMPLETION_H
#define DIAGTRACE_CLI_COMPLETION_H

#include "cli/command.h"

/* `words` start with the program's name, and end with the word that is being typed. Prints a
 * heading, and then the choices, one on a line. The heading is "words" if there is nothing else to
 * offer, "files" if a file may come too, or "program N" if another program's command line starts at
 * word N. */
void print_next_words(const struct command *const *commands, char *const *words, size_t count);

#endif
