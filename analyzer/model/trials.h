/* The timed runs of a command under several settings, and what can be concluded from them. */
#ifndef DIAGTRACE_MODEL_TRIALS_H
#define DIAGTRACE_MODEL_TRIALS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define FEWEST_RUNS_TO_JUDGE 3

struct timed_run {
	uint64_t wall_ns;
	uint64_t output_hash;
	int status; /* as from wait */
	bool timed_out;
};

struct trial {
	const char *setting;	/* NAME=VALUE, or NULL for the command as given */
	struct timed_run *runs; /* fastest first */
	size_t run_count;
	bool is_dropped;
};

/* The first is the command as given. */
struct trials {
	struct trial *items;
	size_t count;
};

enum sameness {
	SAME,
	DIFFERENT,
	CANNOT_TELL,
};

/* Does nothing if there is already a trial with this interned setting. */
void trials_add(struct trials *trials, const char *setting);
void trial_add_run(struct trial *trial, struct timed_run run);

/* Call it after each round. The command as given is never dropped. */
void trials_drop_losers(struct trials *trials);

/* Whether any setting is still to be compared with the command as given. */
bool trials_have_rival(const struct trials *trials);

/* 0 if it has no runs. */
uint64_t trial_median_ns(const struct trial *trial);
bool trial_timed_out(const struct trial *trial);

/* The rest compare a trial with the command as given. The speed-up is NaN if it is not known. */
double trial_speedup(const struct trials *trials, const struct trial *trial);
bool trial_has_same_status(const struct trials *trials, const struct trial *trial);
enum sameness trial_output(const struct trials *trials, const struct trial *trial);
bool trial_wins(const struct trials *trials, const struct trial *trial);

/* The fastest that wins, or NULL. */
const struct trial *trials_best(const struct trials *trials);

void trials_release(struct trials *trials);

#endif
