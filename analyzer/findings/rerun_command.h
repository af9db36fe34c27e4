/* The end of a fix that asks the user to run the program again. */
#ifndef DIAGTRACE_FINDINGS_RERUN_COMMAND_H
#define DIAGTRACE_FINDINGS_RERUN_COMMAND_H

#include "input/inputs.h"

/* The user's own command, as interned shell text. It is the word COMMAND if the traces do not hold
 * all of the command, so that a pasted line never runs something else. It is NULL if they hold only
 * a span of the program, such as a notebook's cell, which no command repeats. */
const char *rerun_command(const struct inputs *inputs);

/* The sentence that follows advice to set a variable, after a space. It is interned. */
const char *how_to_try_setting(const struct inputs *inputs);

#endif
