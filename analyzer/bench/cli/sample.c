#include "bench/cli/sample.h"

#include "bench/job/expected_time.h"
#include "common/base/allocate.h"

#include <math.h>
#include <stdlib.h>

#define MOST_UNSAMPLED_LINES 200
#define MOST_LINES 1000 /* of a stratum */
#define MOST_NESTED_LINES 200
#define MOST_FUNCTIONS_FIRST 100

#define SLOW_CALL_NS 2e6
#define WHOLE_NS (SAMPLE_SECONDS * UINT64_C(1000000000))
#define QUICK_STRATUM_NS UINT64_C(3000000000)
#define SHORTEST_BUDGET_NS UINT64_C(3000000)
#define LONGEST_BUDGET_NS UINT64_C(20000000)
#define SHORTEST_PATIENCE_NS 250e6

bool request_wants_sample(const struct request *request)
{
	for (size_t i = 0; i < request->line_count; i++)
		if (request->lines[i].options.verify)
			return false;
	return request->line_count > MOST_UNSAMPLED_LINES && !request->replays_all &&
	       !request->emit_c;
}

static double calls_of(const struct job *job)
{
	return fmax((double)job->traced.calls, 1);
}

static double traced_ns_of(const struct job *job)
{
	return (double)cost_ns(job->traced.total_ns, job->traced.device_ns);
}

/* A line's size is the mean of its traced time and its expected time, scaled to the same sum. The
 * traced time alone suits only the library that was traced, and a pre-empted call inflates it. */
static void fill_strata(struct sample *sample, const struct request *request)
{
	double *expected_ns = allocate(request->line_count * sizeof *expected_ns);
	double traced_sum = 0;
	double expected_sum = 0;
	for (size_t i = 0; i < request->line_count; i++) {
		const struct job *job = &request->lines[i];
		expected_ns[i] = calls_of(job) * expected_call_ns(job);
		traced_sum += traced_ns_of(job);
		expected_sum += traced_ns_of(job) > 0 ? expected_ns[i] : 0;
	}
	for (size_t i = 0; i < request->line_count; i++) {
		const struct job *job = &request->lines[i];
		double size = expected_ns[i];
		if (traced_ns_of(job) > 0)
			size = (size * traced_sum / expected_sum + traced_ns_of(job)) / 2;
		double call_ns = size / calls_of(job);
		struct stratum *stratum =
			&sample->strata[job->traced.level > 1	  ? STRATUM_NESTED
					: call_ns >= SLOW_CALL_NS ? STRATUM_SLOW
								  : STRATUM_QUICK];
		struct sample_item item = {.id = i,
					   .kind = (uint32_t)(job->line.function->routine->catalog -
							      catalog_functions),
					   .size = size,
					   .cost = SHORTEST_BUDGET_NS + 4 * call_ns};
		APPEND(stratum->items, stratum->count, item);
	}
	free(expected_ns);
}

static double size_of(const struct stratum *stratum)
{
	double size = 0;
	for (size_t i = 0; i < stratum->count; i++)
		size += stratum->items[i].size;
	return size;
}

/* A large call may be timed just once, the sooner the less it counts. A small call may not, nor one
 * on a GPU: if their first call is slow, it is the library that is starting up. */
static void limit_time(struct job *job, size_t planned, double share)
{
	uint64_t budget_ns = QUICK_STRATUM_NS / planned;
	job->options.budget_ns = budget_ns < LONGEST_BUDGET_NS ? budget_ns : LONGEST_BUDGET_NS;
	if (!is_gpu_job(job) && (expected_call_ns(job) >= SLOW_CALL_NS ||
				 traced_ns_of(job) >= calls_of(job) * SHORTEST_PATIENCE_NS))
		job->options.patience_ns =
			(uint64_t)fmax(SHORTEST_PATIENCE_NS, share * (WHOLE_NS - QUICK_STRATUM_NS));
}

void sample_plan(struct sample *sample, struct request *request)
{
	struct job *lines = NULL;
	size_t count = 0;
	*sample = (struct sample){0};
	fill_strata(sample, request);
	for (enum stratum_kind kind = 0; kind < STRATUM_COUNT; kind++) {
		struct stratum *stratum = &sample->strata[kind];
		size_t most = kind == STRATUM_NESTED ? MOST_NESTED_LINES : MOST_LINES;
		double size = size_of(stratum);
		/* One quick line of each function shows a library that lacks or fails it. */
		sample_order(stratum->items, stratum->count, (uint64_t)request->lines->options.seed,
			     kind == STRATUM_QUICK ? MOST_FUNCTIONS_FIRST : 0);
		stratum->first_row = count;
		stratum->planned = stratum->count < most ? stratum->count : most;
		for (size_t i = 0; i < stratum->planned; i++) {
			struct job job = request->lines[stratum->items[i].id];
			limit_time(&job, stratum->planned,
				   kind == STRATUM_SLOW ? stratum->items[i].size / size : 0);
			APPEND(lines, count, job);
		}
	}
	free(request->lines);
	request->sampled_from = request->line_count;
	request->lines = lines;
	request->line_count = count;
	sample->deadline_ns = WHOLE_NS - sample->strata[STRATUM_QUICK].planned * SHORTEST_BUDGET_NS;
}

/* The quick lines get their share even if a slow one has overrun. */
static uint64_t deadline_of(enum stratum_kind kind, uint64_t spent_ns)
{
	if (kind == STRATUM_NESTED)
		return WHOLE_NS - QUICK_STRATUM_NS;
	return spent_ns + QUICK_STRATUM_NS > WHOLE_NS ? spent_ns + QUICK_STRATUM_NS : WHOLE_NS;
}

bool sample_next(struct sample *sample, uint64_t spent_ns, size_t *row)
{
	for (;;) {
		const struct stratum *stratum = &sample->strata[sample->current];
		*row = stratum->first_row + stratum->taken;
		if (stratum->taken < stratum->planned && spent_ns < sample->deadline_ns)
			return true;
		if (sample->current == STRATUM_NESTED)
			return false;
		sample->deadline_ns = deadline_of(++sample->current, spent_ns);
	}
}

void sample_finish(struct sample *sample, struct request *request)
{
	for (enum stratum_kind kind = 0; kind < STRATUM_COUNT; kind++) {
		struct stratum *stratum = &sample->strata[kind];
		sample_weigh(stratum->items, stratum->count, stratum->taken);
		for (size_t i = 0; i < stratum->planned; i++)
			request->lines[stratum->first_row + i].weight =
				i < stratum->taken ? stratum->items[i].weight : 0;
		if (kind == STRATUM_NESTED)
			request->unsampled_nested = stratum->count - stratum->taken;
		else if (stratum->taken > 0)
			request->projected_lines += stratum->count - stratum->taken;
		free(stratum->items);
	}
}
