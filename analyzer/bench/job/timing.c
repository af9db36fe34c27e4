#include "bench/job/timing.h"

#include "common/base/allocate.h"

#include <stdlib.h>
#include <time.h>

#define FEWEST_ITERATIONS 3
#define MOST_ITERATIONS 10000

uint64_t now_ns(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static int ascending(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left;
	uint64_t b = *(const uint64_t *)right;
	return (a > b) - (a < b);
}

static void summarise(uint64_t *times, size_t count, struct outcome *outcome)
{
	qsort(times, count, sizeof *times, ascending);
	outcome->iterations = count;
	outcome->min_ns = times[0];
	outcome->median_ns = (times[(count - 1) / 2] + times[count / 2]) / 2;
	uint64_t middle_half = times[count - 1 - count / 4] - times[count / 4];
	outcome->spread = outcome->median_ns ? (double)middle_half / (double)outcome->median_ns : 0;
}

static bool wants_another(const struct job_options *options, size_t done, uint64_t start)
{
	if (options->iterations)
		return done < (size_t)options->iterations;
	return done < FEWEST_ITERATIONS ||
	       (done < MOST_ITERATIONS && now_ns() - start < options->budget_ns);
}

/* Whether two more calls would take the job past its patience or half its timeout. It is better to
 * time a slow call once, even as a warm-up, than to time out. */
static bool is_short_of_time(const struct job_options *options, uint64_t start, uint64_t last_ns)
{
	uint64_t end_ns = now_ns() - start + 2 * last_ns;
	return !options->iterations && ((double)end_ns > 1e9 * options->timeout_s / 2 ||
					(options->patience_ns && end_ns > options->patience_ns));
}

enum job_state job_repeat(timed_call *time_call, void *context, const struct job_options *options,
			  struct outcome *outcome)
{
	uint64_t *times = NULL;
	size_t count = 0;
	uint64_t start = now_ns();
	enum job_state state = JOB_RAN;
	for (int64_t made = 0; state == JOB_RAN && wants_another(options, count, start); made++) {
		uint64_t ns = 0;
		state = time_call(context, &ns, &outcome->problem);
		bool is_last = is_short_of_time(options, start, ns);
		if (state == JOB_RAN && (made >= options->warmups || is_last))
			APPEND(times, count, ns);
		if (is_last)
			break;
	}
	if (state == JOB_RAN && count > 0)
		summarise(times, count, outcome);
	free(times);
	return state;
}
