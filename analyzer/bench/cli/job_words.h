/* The words of one diag-bench command, from the command line or from a file. */
#ifndef DIAGTRACE_BENCH_CLI_JOB_WORDS_H
#define DIAGTRACE_BENCH_CLI_JOB_WORDS_H

#include "bench/cli/request.h"

/* `word` is the arguments after the program's name, and ends with NULL. */
bool parse_words(struct request *request, struct job *job, char *const *word,
		 struct problem *problem);

#endif
