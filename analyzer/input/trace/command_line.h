/* The command line that a trace recorded: showing it, and hiding its arguments. */
#ifndef DIAGTRACE_INPUT_TRACE_COMMAND_LINE_H
#define DIAGTRACE_INPUT_TRACE_COMMAND_LINE_H

#include "base/process.h"
#include "common/base/secrets.h"

/* As it would be typed in a shell. The caller frees it. */
char *command_line_text(const struct fact *argv);

/* Replaces with stars each argument that the filter does not accept. */
void filter_command_line(struct process *process, struct argument_filter filter);

/* For format 1, whose writer kept the command line as it was typed. */
void hide_evident_secrets(struct process *process);

#endif
