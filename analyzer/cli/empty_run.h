/* Saying why a program that the analyzer started wrote no trace. */
#ifndef DIAGTRACE_CLI_EMPTY_RUN_H
#define DIAGTRACE_CLI_EMPTY_RUN_H

#include <stdbool.h>
#include <sys/types.h>

/* For mkstemp or mkdtemp, under TMPDIR. The caller frees it. */
char *temporary_name(void);

/* Makes the file in which untraced processes leave word, and names it in the environment. */
void empty_run_prepare(void);

/* For a child that has ended and is not yet reaped. A launcher or a script has had children. */
bool has_reaped_children(pid_t process);

void empty_run_explain(char *const *argv, int wait_status, bool had_children);
void empty_run_clean_up(void);

#endif
