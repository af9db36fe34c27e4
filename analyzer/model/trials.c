#include "model/trials.h"

#include "common/base/allocate.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#define LEAST_GAIN 1.02
#define CLEAR_LOSS 1.1
#define HOPELESS_LOSS 3.0

void trials_add(struct trials *trials, const char *setting)
{
	for (size_t i = 0; i < trials->count; i++)
		if (trials->items[i].setting == setting)
			return;
	APPEND(trials->items, trials->count, ((struct trial){.setting = setting}));
}

void trial_add_run(struct trial *trial, struct timed_run run)
{
	APPEND(trial->runs, trial->run_count, run);
	size_t at = trial->run_count - 1;
	for (; at > 0 && trial->runs[at - 1].wall_ns > run.wall_ns; at--)
		trial->runs[at] = trial->runs[at - 1];
	trial->runs[at] = run;
}

static double fastest_ns(const struct trial *trial)
{
	return (double)trial->runs[0].wall_ns;
}

static double slowest_ns(const struct trial *trial)
{
	return (double)trial->runs[trial->run_count - 1].wall_ns;
}

uint64_t trial_median_ns(const struct trial *trial)
{
	size_t count = trial->run_count;
	return count ? (trial->runs[(count - 1) / 2].wall_ns + trial->runs[count / 2].wall_ns) / 2
		     : 0;
}

bool trial_timed_out(const struct trial *trial)
{
	bool timed_out = false;
	for (size_t i = 0; i < trial->run_count; i++)
		timed_out |= trial->runs[i].timed_out;
	return timed_out;
}

/* Where the command as given never finished, success is taken to be what it would have given. */
bool trial_has_same_status(const struct trials *trials, const struct trial *trial)
{
	const struct trial *given = trials->items;
	int usual = given->run_count && !given->runs[0].timed_out ? given->runs[0].status : 0;
	bool is_same = true;
	for (size_t i = 0; i < trial->run_count; i++)
		is_same &= trial->runs[i].timed_out || trial->runs[i].status == usual;
	return is_same;
}

static bool is_sound(const struct trials *trials, const struct trial *trial)
{
	return trial->run_count > 0 && !trial_timed_out(trial) &&
	       trial_has_same_status(trials, trial);
}

void trials_drop_losers(struct trials *trials)
{
	double leader_ns = INFINITY;
	for (size_t i = 0; i < trials->count; i++)
		if (is_sound(trials, &trials->items[i]))
			leader_ns = MIN(leader_ns, slowest_ns(&trials->items[i]));
	for (size_t i = 1; i < trials->count; i++) {
		struct trial *trial = &trials->items[i];
		double margin = trial->run_count > 1 ? CLEAR_LOSS : HOPELESS_LOSS;
		trial->is_dropped |=
			!is_sound(trials, trial) || fastest_ns(trial) > margin * leader_ns;
	}
}

bool trials_have_rival(const struct trials *trials)
{
	for (size_t i = 1; i < trials->count; i++)
		if (!trials->items[i].is_dropped)
			return true;
	return false;
}

double trial_speedup(const struct trials *trials, const struct trial *trial)
{
	return trials->items->run_count > 0 && is_sound(trials, trial)
		       ? (double)trial_median_ns(trials->items) / (double)trial_median_ns(trial)
		       : NAN;
}

static bool always_prints(const struct trial *trial, uint64_t output_hash)
{
	bool does = true;
	for (size_t i = 0; i < trial->run_count; i++)
		does &= trial->runs[i].output_hash == output_hash;
	return does;
}

/* A program that prints its own timings differs from itself. */
enum sameness trial_output(const struct trials *trials, const struct trial *trial)
{
	const struct trial *given = trials->items;
	if (given->run_count == 0 || trial->run_count == 0 || trial_timed_out(given) ||
	    trial_timed_out(trial) || !always_prints(given, given->runs[0].output_hash))
		return CANNOT_TELL;
	if (always_prints(trial, given->runs[0].output_hash))
		return SAME;
	return given->run_count > 1 ? DIFFERENT : CANNOT_TELL;
}

/* Each of its runs must beat each run of the command as given. With five of each, a setting that
 * does nothing has one chance in 252 of that. */
bool trial_wins(const struct trials *trials, const struct trial *trial)
{
	const struct trial *given = trials->items;
	return trial != given && trial->run_count >= FEWEST_RUNS_TO_JUDGE &&
	       given->run_count >= FEWEST_RUNS_TO_JUDGE && is_sound(trials, trial) &&
	       LEAST_GAIN * slowest_ns(trial) < fastest_ns(given);
}

const struct trial *trials_best(const struct trials *trials)
{
	const struct trial *best = NULL;
	for (const struct trial *each = trials->items; each < trials->items + trials->count; each++)
		if (trial_wins(trials, each) &&
		    (!best || trial_median_ns(each) < trial_median_ns(best)))
			best = each;
	return best;
}

void trials_release(struct trials *trials)
{
	for (size_t i = 0; i < trials->count; i++)
		free(trials->items[i].runs);
	free(trials->items);
}
