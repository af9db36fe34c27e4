/* Choosing which lines of a long file to replay, and what each of them stands for. */
#ifndef DIAGTRACE_BENCH_CLI_SAMPLE_H
#define DIAGTRACE_BENCH_CLI_SAMPLE_H

#include "base/priority_sample.h"
#include "bench/cli/request.h"

#define SAMPLE_SECONDS 10 /* for each column */

/* Each stratum has its own share of the time and is projected apart. A few slow calls then cannot
 * crowd out the quick ones, on which libraries compare quite differently. */
enum stratum_kind {
	STRATUM_SLOW,
	STRATUM_QUICK,
	STRATUM_NESTED, /* these are in no total, and get the time that is left over */
	STRATUM_COUNT,
};

struct stratum {
	struct sample_item *items;
	size_t count;
	size_t first_row; /* among the request's lines */
	size_t planned;
	size_t taken;
};

struct sample {
	struct stratum strata[STRATUM_COUNT];
	enum stratum_kind current;
	uint64_t deadline_ns; /* of the current stratum */
};

bool request_wants_sample(const struct request *request);

/* Keeps only the request's lines that may be replayed, in the order in which they will be. */
void sample_plan(struct sample *sample, struct request *request);

/* Gives the next line to replay, or false at the end. `spent_ns` is the time that the slowest
 * column has taken so far. */
bool sample_next(struct sample *sample, uint64_t spent_ns, size_t *row);

/* Says that the line from sample_next has been tried in every column. */
static inline void sample_take(struct sample *sample, bool ran_everywhere)
{
	struct stratum *stratum = &sample->strata[sample->current];
	stratum->items[stratum->taken++].has_failed = !ran_everywhere;
}

/* Sets each line's weight, which is 0 unless it was taken, and frees the sample. */
void sample_finish(struct sample *sample, struct request *request);

#endif
