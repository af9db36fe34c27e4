#include "sampling/traced_samples.h"

#include "common/base/allocate.h"
#include "common/base/prefix.h"
#include "common/base/words.h"
#include "common/catalog/libraries.h"
#include "input/trace/decoder.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum place {
	OUTSIDE_CALLS,
	BESIDE_A_CALL, /* another thread was in one */
	INSIDE_A_CALL,
};

struct join {
	uint64_t start_ns;
	struct native_sample **samples;
	enum place *places;
	size_t count;
	uint64_t first_call_ns;
	struct hash_table callers; /* by thread id */
};

bool serves_only_traced_calls(const char *path)
{
	const char *name = basename(path);
	bool is_known = has_prefix(name, "libdiagtrace.so");
	for (uint32_t i = 0; i < catalog_family_count && !is_known; i++)
		is_known = !catalog_families[i].is_gpu &&
			   matches_any_glob(catalog_text(catalog_families[i].sonames), name);
	return is_known;
}

static size_t first_sample_from(const struct join *join, uint64_t time_ns)
{
	size_t low = 0;
	for (size_t high = join->count; low < high;) {
		size_t middle = low + (high - low) / 2;
		if (join->samples[middle]->time_ns < time_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Totals do not say when each of their calls ran. */
static void mark_samples(void *context, struct call *call)
{
	struct join *join = context;
	if (call->function->routine->is_region || call_level(call) != 1)
		return;
	uint64_t start_ns = join->start_ns + (call->totals ? 0 : call->start_ns);
	join->first_call_ns = MIN(join->first_call_ns, start_ns);
	hash_table_add_first(&join->callers, hash_word(0, call->thread->tid), call->thread);
	if (call->totals)
		return;
	for (size_t i = first_sample_from(join, start_ns);
	     i < join->count && join->samples[i]->time_ns <= start_ns + call->elapsed_ns; i++) {
		if (join->samples[i]->tid == call->thread->tid)
			join->places[i] = INSIDE_A_CALL;
		else if (join->places[i] == OUTSIDE_CALLS &&
			 join->samples[i]->pid == call->thread->process->pid)
			join->places[i] = BESIDE_A_CALL;
	}
}

static uint64_t key_of(const char *object)
{
	return hash_word(0, (uintptr_t)object);
}

/* Time alone cannot decide. A library's workers make no traced call of their own, and so are known
 * by running, during a call, in an object that such calls are seen to run in. And one file may hold
 * both a BLAS and other code, as PyTorch's does, so the object alone cannot decide either. */
uint64_t drop_traced_samples(struct trace *trace, uint64_t start_ns, struct native_sample **samples,
			     size_t count)
{
	struct join join = {start_ns, samples, allocate(count * sizeof *join.places), count,
			    .first_call_ns = UINT64_MAX};
	for (size_t i = 0; i < trace->thread_count; i++)
		decode_stream(trace, &trace->threads[i], SUM_CALLS_OF_A_SITE, mark_samples, &join);
	struct hash_table used_by_calls = {0};
	for (size_t i = 0; i < count; i++)
		if (join.places[i] == INSIDE_A_CALL && samples[i]->object)
			hash_table_add_first(&used_by_calls, key_of(samples[i]->object),
					     samples[i]->object);
	for (size_t i = 0; i < count; i++) {
		samples[i]->is_beside_a_call = join.places[i] == BESIDE_A_CALL;
		samples[i]->thread_makes_calls =
			hash_table_find(&join.callers, hash_word(0, samples[i]->tid), NULL, NULL);
		if (join.places[i] == INSIDE_A_CALL ||
		    (join.places[i] == BESIDE_A_CALL &&
		     hash_table_find(&used_by_calls, key_of(samples[i]->object), NULL, NULL)))
			samples[i]->object = NULL;
	}
	hash_table_free(&join.callers, NULL);
	hash_table_free(&used_by_calls, NULL);
	free(join.places);
	return join.first_call_ns;
}
