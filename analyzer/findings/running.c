#include "findings/running.h"

#include "common/base/allocate.h"
#include "common/base/memstream.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#define NS_PER_SECOND 1000000000U

uint64_t running_call_age_ns(const struct call *call)
{
	const struct process *process = call->thread->process;
	struct timespec clock;
	clock_gettime(CLOCK_REALTIME, &clock);
	uint64_t now = (uint64_t)clock.tv_sec * NS_PER_SECOND + (uint64_t)clock.tv_nsec;
	uint64_t start = process->start_unix_ns + (call->start_ns - process->start_ns);
	return now > start + call->elapsed_ns ? now - start : call->elapsed_ns;
}

void rank_list_add(struct rank_list *list, int32_t rank)
{
	APPEND(list->ranks, list->count, rank);
}

static int lowest_first(const void *left, const void *right)
{
	return *(const int32_t *)left - *(const int32_t *)right;
}

char *rank_list_text(struct rank_list *list)
{
	int32_t *ranks = list->ranks;
	size_t kept = 0;
	qsort(ranks, list->count, sizeof *ranks, lowest_first);
	for (size_t i = 0; i < list->count; i++)
		if (kept == 0 || ranks[i] != ranks[kept - 1])
			ranks[kept++] = ranks[i];
	list->count = kept;

	struct memstream text;
	FILE *out = memstream_open(&text);
	fputs(kept == 1 ? "rank " : "ranks ", out);
	for (size_t first = 0, last = 0; last < kept; last++) {
		if (last + 1 < kept && ranks[last + 1] - 1 == ranks[last])
			continue;
		fprintf(out, "%s%" PRId32, first ? "," : "", ranks[first]);
		if (last > first)
			fprintf(out, "-%" PRId32, ranks[last]);
		first = last + 1;
	}
	return memstream_close(&text);
}
