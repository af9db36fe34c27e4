/* Saying why a program that the analyzer started wrote no trace. */
#ifndef DIAGTRACE_EMPTY_RUN_H
#define DIAGTRACE_EMPTY_RUN_H

/* For mkstemp or mkdtemp, under TMPDIR. The caller frees it. */
char *temporary_name(void);

/* Makes the file in which untraced processes leave word, and names it in the environment. */
void empty_run_prepare(void);

void empty_run_explain(const char *program, int wait_status);
void empty_run_clean_up(void);

#endif
