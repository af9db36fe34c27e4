/* What `tune` concludes from set times. */
#include "model/trials.h"

#include <criterion/criterion.h>

#define TIMES(...) ((const uint64_t[]){__VA_ARGS__, 0})

static struct trial *add(struct trials *trials, const char *setting, const uint64_t *times,
			 struct timed_run rest)
{
	trials_add(trials, setting);

	struct trial *trial = &trials->items[trials->count - 1];

	for (; *times; times++) {
		rest.wall_ns = *times;
		trial_add_run(trial, rest);
	}
	return trial;
}

Test(trials, a_gain_counts_only_beyond_the_noise)
{
	struct trials trials = {0};

	add(&trials, NULL, TIMES(1200, 1000, 1100), (struct timed_run){0});
	add(&trials, "OVERLAPS=1", TIMES(700, 1010, 800), (struct timed_run){0});
	add(&trials, "BARELY=1", TIMES(990, 995, 999), (struct timed_run){0});
	add(&trials, "FEW=1", TIMES(100, 100), (struct timed_run){0});
	add(&trials, "FAILS=1", TIMES(1, 1, 1), (struct timed_run){.status = 256});
	add(&trials, "HANGS=1", TIMES(1, 1, 1), (struct timed_run){.timed_out = true});
	cr_assert_null(trials_best(&trials));

	add(&trials, "GOOD=1", TIMES(900, 800, 850), (struct timed_run){0});

	const struct trial *best =
		add(&trials, "BEST=1", TIMES(600, 500, 400, 700), (struct timed_run){0});

	cr_assert_eq(trials_best(&trials), best);
	cr_assert_float_eq(trial_speedup(&trials, best), 2, 1e-9);
	trials_release(&trials);
}

Test(trials, losers_are_dropped_but_not_the_command_as_given)
{
	struct trials trials = {0};

	add(&trials, NULL, TIMES(9000, 9000), (struct timed_run){0});
	add(&trials, "LEADS=1", TIMES(900, 1000), (struct timed_run){0});
	add(&trials, "CLOSE=1", TIMES(1050, 2000), (struct timed_run){0});
	add(&trials, "ONCE=1", TIMES(2000), (struct timed_run){0});
	add(&trials, "LOSES=1", TIMES(1200, 1300), (struct timed_run){0});
	add(&trials, "HOPELESS=1", TIMES(4000), (struct timed_run){0});
	add(&trials, "FAILS=1", TIMES(1, 1), (struct timed_run){.status = 11});
	trials_drop_losers(&trials);
	for (size_t i = 0; i < trials.count; i++)
		cr_assert_eq(trials.items[i].is_dropped, i >= 4, "trial %zu", i);
	trials_release(&trials);
}
