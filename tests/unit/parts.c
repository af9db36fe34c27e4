/* Reading in parts, which gives the same results as reading whole and so cannot be seen outside. */
#include "../e2e/support/skip.h"
#include "common/base/allocate.h"
#include "input/inputs.h"
#include "trace_builder.h"

#include <criterion/criterion.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

struct sums {
	uint64_t calls;
	uint64_t elapsed_ns;
	uint64_t nested_ns;
	uint64_t parts;
};

static void *start_part(const void *context)
{
	(void)context;
	struct sums *sums = allocate(sizeof *sums);
	sums->parts = 1;
	return sums;
}

static void add(void *part, struct call *call)
{
	struct sums *sums = part;
	sums->calls += call->count;
	sums->elapsed_ns += call->elapsed_ns;
	sums->nested_ns += call->nested_ns;
}

static void merge(void *totals, void *part)
{
	struct sums *sums = totals;
	const struct sums *later = part;
	sums->calls += later->calls;
	sums->elapsed_ns += later->elapsed_ns;
	sums->nested_ns += later->nested_ns;
	sums->parts += later->parts;
}

/* Random calls up to six deep, all inside one. */
static struct sums write_calls(struct builder *trace)
{
	unsigned seed = 1;
	struct sums sums = {0};
	uint64_t now = 0;
	start_thread(trace, 1);
	do {
		now += (uint64_t)rand_r(&seed) % 300;
		bool may_enter = trace->size < (9 << 20) && trace->depth < 6;
		if (may_enter && (trace->depth < 2 || rand_r(&seed) % 2)) {
			enter(trace, now, DGESV + (unsigned)rand_r(&seed) % 3,
			      INTEGERS(rand_r(&seed), rand_r(&seed)));
			continue;
		}
		uint64_t ns = now - trace->stack[trace->depth - 1].start;
		sums.calls++;
		sums.elapsed_ns += ns;
		sums.nested_ns += trace->depth > 1 ? ns : 0;
		(rand_r(&seed) % 10 ? leave : unwind)(trace, now);
	} while (trace->depth > 0);
	finish_trace(trace, now);
	return sums;
}

Test(parts, a_thread_is_cut_inside_its_calls_and_nothing_is_lost)
{
	cpu_set_t usable;
	if (sched_getaffinity(0, sizeof usable, &usable) != 0 || CPU_COUNT(&usable) < 2)
		skip_as_expected(OTHER_PROCESSOR, "only one core may be used");
	struct builder *trace = new_trace(1);
	struct sums written = write_calls(trace);
	int file = memfd_create("trace", 0);
	cr_assert_eq(write(file, trace->bytes, trace->size), (ssize_t)trace->size);
	char *path = format_text("/proc/self/fd/%d", file);
	struct inputs inputs;
	cr_assert(inputs_open_share(&inputs, &path, 1));

	struct sums sums = {0};
	inputs_reduce(&inputs, &(struct reducer){SUM_EQUAL_CALLS, start_part, add, merge, free},
		      &sums);
	cr_assert_geq(sums.parts, 4);
	cr_assert_eq(sums.calls, written.calls);
	cr_assert_eq(sums.elapsed_ns, written.elapsed_ns);
	cr_assert_eq(sums.nested_ns, written.nested_ns);
	inputs_close(&inputs);
	free(path);
	free_trace(trace);
	close(file);
}
