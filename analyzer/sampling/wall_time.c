#include "sampling/wall_time.h"

#include "common/base/allocate.h"
#include "common/base/hash_table.h"
#include "common/probe/library_probe.h"

#include <stdlib.h>
#include <string.h>

/* Each moment is shared by the samples of the first of these kinds that has any. */
enum claim {
	IN_A_CALL,
	IN_OWN_CODE,
	IN_A_WORKER, /* which may only be spinning, while it waits for more work */
	NO_CLAIM,
};

struct claimant {
	struct native_sample *sample;
	enum claim claim;
	double earlier_ns; /* `each_ns` of its kind when it began */
};

static enum claim claim_of(const struct native_sample *sample, const struct hash_table *workers)
{
	if (!sample->object)
		return sample->thread_makes_calls ? IN_A_CALL : NO_CLAIM;
	if (sample->is_beside_a_call)
		return NO_CLAIM;
	return runtime_named(basename(sample->object)) == RUNTIME_OPENMP ||
			       hash_table_find(workers, hash_word(0, sample->tid), NULL, NULL)
		       ? IN_A_WORKER
		       : IN_OWN_CODE;
}

/* A library's worker helps with traced calls, but makes none. */
static size_t list_claimants(struct native_sample *const *samples, size_t count,
			     struct claimant *claimants)
{
	struct hash_table workers = {0};
	for (size_t i = 0; i < count; i++)
		if (!samples[i]->object && !samples[i]->thread_makes_calls &&
		    samples[i]->tid != samples[i]->pid)
			hash_table_add_first(&workers, hash_word(0, samples[i]->tid), samples[i]);
	size_t listed = 0;
	for (size_t i = 0; i < count; i++) {
		enum claim claim = claim_of(samples[i], &workers);
		if (claim != NO_CLAIM && !samples[i]->has_wall_time)
			claimants[listed++] = (struct claimant){samples[i], .claim = claim};
		samples[i]->has_wall_time = true;
	}
	hash_table_free(&workers, NULL);
	return listed;
}

/* Each sample is taken to last `sample_ns` from its time, so they end in the order of their starts.
 */
void share_wall_time(struct native_sample *const *samples, size_t count, uint64_t sample_ns)
{
	struct claimant *claimants = allocate(count * sizeof *claimants);
	count = list_claimants(samples, count, claimants);
	size_t running[NO_CLAIM] = {0};
	double each_ns[NO_CLAIM] = {0}; /* what one that had always been running would have got */
	uint64_t reached_ns = 0;
	for (size_t begun = 0, ended = 0; ended < count;) {
		uint64_t end_ns = claimants[ended].sample->time_ns + sample_ns;
		bool begins = begun < count && claimants[begun].sample->time_ns < end_ns;
		struct claimant *next = &claimants[begins ? begun++ : ended++];
		uint64_t now_ns = begins ? next->sample->time_ns : end_ns;
		unsigned first = 0;
		while (first < NO_CLAIM && running[first] == 0)
			first++;
		if (first < NO_CLAIM)
			each_ns[first] += (double)(now_ns - reached_ns) / (double)running[first];
		reached_ns = now_ns;
		if (begins) {
			running[next->claim]++;
			next->earlier_ns = each_ns[next->claim];
		} else {
			running[next->claim]--;
			next->sample->wall_ns = (float)(each_ns[next->claim] - next->earlier_ns);
		}
	}
	free(claimants);
}
