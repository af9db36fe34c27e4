#include "features/matrices/budget.h"

#include "runtime/clock.h"

#include <string.h>
#include <sys/param.h>

/* The process must run this many times as long as the work took. */
static const uint64_t sampling_ratios[] = {[FOR_NEW_SITES] = 400, [FOR_KNOWN_SITES] = 1000};
#define READING_RATIO 200

#define BURST_US 120
#define FIRST_BURST_US 400
#define LONGEST_BURST_US 2000
#define SLOW_PATH_US 1 /* what a sampled call costs outside this feature, rounded up */

/* The first guess, for probing and hashing memory that is not in the cache. */
#define BYTES_IN_A_US 7000
#define READING_SET_UP_US 2

/* Work that took longer than this many times its estimate was pre-empted. */
#define MOST_OVERRUN 4
#define LONGEST_SAMPLE_US 100

/* A long run learns little from each further reading, so each costs it a little more. */
#define READINGS_TO_HALVE_THE_SHARE 32

/* The ages, in ticks, that the process must reach to have paid for the work so far. */
static uint64_t samples_paid_at[SAMPLING_SHARE_COUNT];
static uint64_t readings_paid_at;

static bool is_in_burst[SAMPLING_SHARE_COUNT];
static uint64_t readings;
static uint64_t uncharged_reading_ticks;

/* A process may sample its first sites at once. */
static uint64_t age_for(enum sampling_share share, uint64_t now)
{
	uint64_t grant = share == FOR_NEW_SITES ? clock_ticks_in_us(FIRST_BURST_US) : 0;
	return now - clock_start_ticks() + sampling_ratios[share] * grant;
}

bool budget_allows_sample(enum sampling_share share, uint64_t now)
{
	uint64_t needed =
		is_in_burst[share] ? 0 : sampling_ratios[share] * clock_ticks_in_us(BURST_US);
	is_in_burst[share] = age_for(share, now) >= samples_paid_at[share] + needed;
	return is_in_burst[share];
}

void budget_charge_sample(enum sampling_share share, uint64_t start)
{
	uint64_t now = clock_ticks();
	uint64_t ticks =
		MIN(now - start - uncharged_reading_ticks, clock_ticks_in_us(LONGEST_SAMPLE_US));
	uncharged_reading_ticks = 0;
	uint64_t most_saved = sampling_ratios[share] * clock_ticks_in_us(LONGEST_BURST_US);
	uint64_t earliest = MAX(age_for(share, now), most_saved) - most_saved;
	samples_paid_at[share] = MAX(samples_paid_at[share], earliest) +
				 sampling_ratios[share] * (ticks + clock_ticks_in_us(SLOW_PATH_US));
}

static uint64_t estimate(uint64_t bytes)
{
	return clock_ticks_in_us(READING_SET_UP_US + bytes / BYTES_IN_A_US);
}

bool budget_allows_reading(uint64_t bytes)
{
	uint64_t age = clock_ticks() - clock_start_ticks();
	return age > readings_paid_at &&
	       (age - readings_paid_at) / READING_RATIO >= estimate(bytes);
}

void budget_charge_reading(uint64_t start, uint64_t bytes)
{
	uint64_t ticks = clock_ticks() - start;
	uncharged_reading_ticks += ticks;
	readings_paid_at += READING_RATIO * MIN(ticks, MOST_OVERRUN * estimate(bytes)) *
			    (1 + readings++ / READINGS_TO_HALVE_THE_SHARE);
}

void budget_after_fork(void)
{
	memset(samples_paid_at, 0, sizeof samples_paid_at);
	readings_paid_at = readings = uncharged_reading_ticks = 0;
}
