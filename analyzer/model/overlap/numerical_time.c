#include "model/overlap/numerical_time.h"

#include "base/mpi_call.h"
#include "base/process.h"
#include "common/base/allocate.h"
#include "common/format/named_functions.h"

#include <stdlib.h>
#include <sys/param.h>

struct numerical_thread {
	const struct thread_identity *thread;
	uint64_t start_ns;
	uint64_t end_ns;
	uint64_t calls_ns;
	uint64_t mpi_ns;    /* inside those calls */
	uint64_t series_ns; /* of the longest series that has ended by `end_ns` */
};

static bool may_be_anything(const struct routine *routine)
{
	return routine->is_region ||
	       (!routine->catalog && strcmp(routine->family, TRACE_NAMED_FAMILY) == 0);
}

static bool is_inside_a_library(const struct call *call)
{
	for (const struct call *caller = call->caller; caller; caller = caller->caller)
		if (!may_be_anything(caller->function->routine))
			return true;
	return false;
}

static void add_thread(struct numerical_time *time, struct numerical_thread more)
{
	struct numerical_thread *last = time->count ? &time->threads[time->count - 1] : NULL;
	if (!last || last->thread != more.thread) {
		APPEND(time->threads, time->count, more);
		return;
	}
	last->start_ns = MIN(last->start_ns, more.start_ns);
	last->end_ns = MAX(last->end_ns, more.end_ns);
	last->calls_ns += more.calls_ns;
	last->mpi_ns += more.mpi_ns;
}

void numerical_time_add(struct numerical_time *time, const struct call *call)
{
	bool is_nested = is_inside_a_library(call);
	if (is_nested ? !is_outermost_communication(call)
		      : call_communicates(call) || may_be_anything(call->function->routine))
		return;
	add_thread(time, (struct numerical_thread){call->thread, call->start_ns, call_end_ns(call),
						   .calls_ns = is_nested ? 0 : call->elapsed_ns,
						   .mpi_ns = is_nested ? call->elapsed_ns : 0});
}

void numerical_time_merge(struct numerical_time *time, const struct numerical_time *later)
{
	for (size_t i = 0; i < later->count; i++)
		add_thread(time, later->threads[i]);
}

static int by_end(const void *left, const void *right)
{
	const struct numerical_thread *a = left;
	const struct numerical_thread *b = right;
	return (a->end_ns > b->end_ns) - (a->end_ns < b->end_ns);
}

uint64_t numerical_time_take(struct numerical_time *time)
{
	struct numerical_thread *threads = time->threads;
	if (time->count > 1)
		qsort(threads, time->count, sizeof *threads, by_end);
	uint64_t longest_ns = 0;
	for (size_t i = 0; i < time->count; i++) {
		size_t earlier = i;
		while (earlier > 0 && threads[earlier - 1].end_ns > threads[i].start_ns)
			earlier--;
		uint64_t ns = threads[i].calls_ns - MIN(threads[i].mpi_ns, threads[i].calls_ns);
		ns += earlier > 0 ? threads[earlier - 1].series_ns : 0;
		threads[i].series_ns = longest_ns = MAX(longest_ns, ns);
	}
	free(threads);
	*time = (struct numerical_time){0};
	return longest_ns;
}
