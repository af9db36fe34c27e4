#include "input/lead_thread.h"

#include "base/mpi_call.h"
#include "input/trace/decoder.h"

/* This reading comes before every command's own, so it takes only the start of a long thread. */
#define MOST_CHUNKS 8

struct thread_use {
	uint64_t collectives;
	uint64_t calls;
	bool joins;
	bool sends;
	bool takes_turns;
};

static void add_call(void *context, struct call *call)
{
	struct thread_use *use = context;
	const struct routine *routine = call->function->routine;
	if (!routine_communicates(routine))
		return;
	use->calls += call->count;
	use->collectives += mpi_is_collective(routine) ? call->count : 0;
	use->joins |= routine_joins_job(routine);
	use->sends |= mpi_sends(routine);
	use->takes_turns |= routine_joins_job(routine) && mpi_threads_take_turns(call);
}

/* A thread that only starts and ends MPI may have left the work to another. It comes after a thread
 * that sends, but before one that only receives. */
static uint64_t claim_of(const struct thread_use *use)
{
	if (use->joins && use->calls <= 2)
		return 1;
	return use->collectives > 0 ? 2 + use->collectives : use->sends ? 2 : 0;
}

static bool uses_mpi(const struct process *process)
{
	for (size_t i = 0; i < process->function_count; i++)
		if (routine_communicates(process->functions[i]->routine))
			return true;
	return false;
}

void trace_find_lead_thread(struct trace *trace)
{
	if (trace->thread_count < 2 || !uses_mpi(&trace->process))
		return;
	/* Decoding adds to the trace's counts, and notes damage. */
	struct trace copy = *trace;
	copy.is_copy = true;
	uint64_t most = 0;
	for (size_t i = 0; i < trace->thread_count; i++) {
		const struct trace_stream *stream = &trace->threads[i];
		bool is_long = stream->calls.chunk_count > MOST_CHUNKS;
		struct stream_range start = {stream,
					     .end_chunk = is_long ? MOST_CHUNKS : END_OF_STREAM};
		struct thread_use use = {0};
		decode_range(&copy, &start, SUM_CALLS_OF_A_SITE, add_call, &use);
		trace->process.threads_take_turns |= use.takes_turns;
		if (claim_of(&use) > most) {
			most = claim_of(&use);
			trace->process.lead_thread = &stream->thread;
		}
	}
}
