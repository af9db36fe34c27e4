/* The table of all commands. */
#ifndef DIAGTRACE_CLI_COMMANDS_H
#define DIAGTRACE_CLI_COMMANDS_H

#include "cli/command.h"

/* Ends with NULL. */
extern const struct command *const commands[];

#endif
