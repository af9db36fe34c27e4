#include "record/counting/ranges.h"

#include "record/counting/rule.h"
#include "runtime/clock.h"

#include <sys/param.h>

/* Recording a call of this length adds about 1% to it. */
#define TINY_US 4
#define LONG_US 32
#define MOST_DOUBLINGS 7
/* For the product of a call's three largest sizes. */
#define MOST_WORK 16384

uint64_t long_call_ticks(void)
{
	return clock_ticks_in_us(LONG_US);
}

void ranges_forget(struct path_site *site)
{
	site->path = NULL;
	site->calls_until_trial = FREQUENT_CALLS;
	site->failed_trials = 0;
}

bool ranges_include(const struct path_site *site, const int64_t *sizes)
{
	if (!site->path)
		return false;
	for (unsigned i = 0; i < site->spec->counting.size_count; i++)
		if ((uint64_t)sizes[i] - site->ranges[i].low > site->ranges[i].span)
			return false;
	return true;
}

bool sizes_are_small(const struct arg_spec *spec, const int64_t *sizes)
{
	int64_t largest[3] = {1, 1, 1};
	unsigned count = 0;
	for (unsigned i = 0; i < spec->counting.size_count; i++) {
		int64_t size = sizes[i];
		if (size_marks_query(spec, i)) {
			if (size <= -LEAST_PLAIN_SIZE)
				return false;
			continue;
		}
		if (size > MOST_WORK || size < -MOST_WORK)
			return false;
		count++;
		for (unsigned j = 0; j < 3; j++) {
			int64_t smaller = MIN(size, largest[j]);
			largest[j] = MAX(size, largest[j]);
			size = smaller;
		}
	}
	if (count == 1 && spec->counting.takes_matrix)
		largest[1] = largest[0];
	return largest[0] * largest[1] * largest[2] <= MOST_WORK;
}

/* A call at the upper end of every range may never have been seen. So its time is predicted, as if
 * time grew in proportion to each size. */
static bool corner_is_short(const struct arg_spec *spec, const int64_t *sizes,
			    const int64_t *corner, uint64_t ticks)
{
	uint64_t most_ticks = long_call_ticks();
	if (!sizes_are_small(spec, corner))
		return false;
	for (unsigned i = 0; i < spec->counting.size_count && ticks <= most_ticks; i++)
		if (!size_marks_query(spec, i))
			ticks = ticks * (uint64_t)(MAX(corner[i], 0) + 1) /
				(uint64_t)(MAX(sizes[i], 0) + 1);
	return ticks <= most_ticks;
}

static struct size_range range_with(const struct path_site *site, unsigned i, int64_t size,
				    bool extends)
{
	const struct arg_spec *spec = site->spec;
	const struct size_range *old = &site->ranges[i];
	int64_t low = MIN(size, extends ? (int64_t)old->low : 0);
	int64_t high = MAX(size, extends ? (int64_t)(old->low + old->span) : 0);
	if (size_marks_query(spec, i)) {
		low = MIN(size, LEAST_PLAIN_SIZE);
		high = size < LEAST_PLAIN_SIZE ? size : INT64_MAX;
	}
	return (struct size_range){(uint64_t)low, (uint64_t)(high - low)};
}

/* Ranges that have refused many tiny calls in a row no longer suit the program, and are replaced.
 */
bool ranges_widen(struct path_site *site, struct call_path *path, const int64_t *sizes,
		  uint64_t ticks)
{
	const struct arg_spec *spec = site->spec;
	bool extends = site->path == path && site->failed_trials < 2 * MOST_DOUBLINGS;
	struct size_range wider[MOST_SIZES];
	int64_t corner[MOST_SIZES];
	if (ticks > clock_ticks_in_us(TINY_US) || !sizes_are_small(spec, sizes))
		return false;
	for (unsigned i = 0; i < spec->counting.size_count; i++) {
		wider[i] = range_with(site, i, sizes[i], extends);
		corner[i] = (int64_t)(wider[i].low + wider[i].span);
	}
	if (!corner_is_short(spec, sizes, corner, ticks))
		return false;
	/* A signal handler may jump away, and must not leave one path with another's ranges. */
	__atomic_store_n(&site->path, NULL, __ATOMIC_RELAXED);
	__atomic_signal_fence(__ATOMIC_SEQ_CST);
	memcpy(site->ranges, wider, spec->counting.size_count * sizeof *wider);
	site->counter = path->counter;
	__atomic_store_n(&site->path, path, __ATOMIC_RELEASE);
	site->calls_until_trial = 0;
	site->failed_trials = 0;
	return true;
}

void ranges_note_failed_trial(struct path_site *site)
{
	site->failed_trials += site->failed_trials < UINT16_MAX;
	site->calls_until_trial = 1 << MIN(site->failed_trials, MOST_DOUBLINGS);
}
