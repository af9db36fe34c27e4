/* Running a program at each size of a problem, for `scale`. A deck is the program's input file. It
 * is made for each run from a template, with the size in place of {N}. */
#ifndef DIAGTRACE_CLI_SWEEP_H
#define DIAGTRACE_CLI_SWEEP_H

#include "model/growth.h"

#define SIZE_MARK "{N}"
#define DECK_MARK "{DECK}"

struct sweep {
	char *const *argv;
	const char *template_path; /* or NULL */
	const char *deck_path;	   /* where the program expects its deck, or NULL */
	const char *kept_folder;   /* for the traces, or NULL to remove them */
	uint64_t repeats;
	bool is_quiet;
	char *template;
	size_t template_size;
};

/* Reads the template, and checks that the size can reach the program. Gives false after saying
 * why. */
bool sweep_prepare(struct sweep *sweep);

/* A run of the program that fails is only noted in `growth`. False means that the sweep itself
 * could not go on, and comes after saying why. On a signal such as SIGINT, this removes its
 * temporary files and ends the process. */
bool sweep_run(const struct sweep *sweep, struct growth *growth);

/* Puts the size `n` in place of {N} in one word of the command. The caller frees the result. */
char *sweep_fill_in(const char *word, uint64_t n);

/* Warns of missing ranks and other caveats, once a run has been read. A run with missing ranks is
 * still fitted, since a rank that makes no call writes no trace. */
void mention_what_run_lacks(const struct inputs *inputs, uint64_t n);

#endif
