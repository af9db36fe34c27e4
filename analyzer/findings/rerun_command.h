/* The user's own command, for a fix that asks them to run it again. */
#ifndef DIAGTRACE_FINDINGS_RERUN_COMMAND_H
#define DIAGTRACE_FINDINGS_RERUN_COMMAND_H

#include "input/inputs.h"

/* As interned shell text. It is the word COMMAND if the traces do not hold all of the command, so
 * that a pasted line never runs something else. */
const char *rerun_command(const struct inputs *inputs);

#endif
