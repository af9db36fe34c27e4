/* Running a program at each size of a problem. */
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

/* A run that fails is noted in `growth`; false is for trouble here, and comes after saying why. If
 * this process is told to end, it removes its files and does so. */
bool sweep_run(const struct sweep *sweep, struct growth *growth);

/* A word of the command, as the run at size `n` gets it. The caller frees it. */
char *sweep_fill_in(const char *word, uint64_t n);

/* For a run that has been read. A rank with no trace may have made no call, so it is still fitted.
 */
void mention_what_run_lacks(const struct inputs *inputs, uint64_t n);

#endif
