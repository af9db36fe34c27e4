/* Explaining why a program that diag-analyze started wrote no trace. */
#ifndef DIAGTRACE_CLI_EMPTY_RUN_H
#define DIAGTRACE_CLI_EMPTY_RUN_H

#include <stdbool.h>
#include <sys/types.h>

/* A template for mkstemp or mkdtemp, under TMPDIR. The caller frees it. */
char *temporary_name(void);

/* Creates a temporary file, and puts its path in the environment. A process that exits without a
 * trace appends one letter to it, which gives the reason. */
void empty_run_prepare(void);

/* Whether a process has waited for children of its own, as a launcher or a script does. Call it
 * after the process has ended, but before reaping it. */
bool has_reaped_children(pid_t process);

void empty_run_explain(char *const *argv, int wait_status, bool had_children);
void empty_run_clean_up(void);

#endif
