#include "findings/rank_waits.h"

#include "common/base/allocate.h"
#include "model/communication.h"

#include <stdlib.h>
#include <sys/param.h>

static const struct call *programs_call_of(const struct call *call)
{
	while (call_level(call) > 1 && call->caller)
		call = call->caller;
	return call;
}

/* Each process has its own record of a file, so files are compared by their interned paths. */
static uint64_t site_key(const struct call *call)
{
	const struct call *outer = programs_call_of(call);
	uint64_t key = hash_word(0, (uintptr_t)call->function->routine->name);
	key = hash_word(key, (uintptr_t)(outer->site_object ? outer->site_object->path : NULL));
	key = hash_word(key, outer->site_offset);
	return call->source ? hash_word(hash_word(key, (uintptr_t)call->source->file->path),
					call->source->line)
			    : key;
}

static void add_wait(struct rank_waits *waits, const struct call *call)
{
	uint64_t comm_size = mpi_communicator_size(call);
	uint64_t key = hash_word(site_key(call), comm_size);
	struct wait *wait = hash_table_obtain(&waits->current.waits, key, sizeof *wait);
	if (!wait->place) {
		wait->place = hash_table_obtain(&waits->places, key, sizeof *wait->place);
		wait->place->key = key;
		wait->place->comm_size = comm_size;
		wait->place->is_collective = mpi_is_collective(call->function->routine);
		wait->place->callers++;
	}
	struct call_copy *longest = &wait->place->longest;
	if (!longest->call.function || call->elapsed_ns > longest->call.elapsed_ns)
		copy_call(longest, call);
	wait->ns += call->elapsed_ns;
	wait->place->waited_ns += call->elapsed_ns;
	waits->current.waited_ns += call->elapsed_ns;
}

void rank_waits_add(struct rank_waits *waits, const struct call *call)
{
	struct rank_time *rank = &waits->current;
	if (call->thread->process->rank < 0 || call->count == 0)
		return;
	numerical_time_add(&waits->numerical, call);
	if (routine_joins_job(call->function->routine))
		rank->joined_ns = call_end_ns(call);
	if (!is_outermost_communication(call))
		return;
	if (waits_in_background(call)) {
		if (mpi_is_collective(call->function->routine))
			rank->background_ns += call->elapsed_ns;
		return;
	}
	rank->process = call->thread->process;
	rank->is_cut_short |= call->ending != ENDED_BY_RETURN;
	rank->last_call_end_ns = MAX(rank->last_call_end_ns, call_end_ns(call));
	/* This leaves out MPI_Init, and a named binding around it. */
	if (call->start_ns >= rank->joined_ns)
		add_wait(waits, call);
}

void rank_waits_end_process(struct rank_waits *waits, const struct process *process)
{
	waits->current.joined_ns = MAX(waits->current.joined_ns, process->start_ns);
	waits->current.numerical_ns = numerical_time_take(&waits->numerical);
	if (waits->current.process)
		APPEND(waits->ranks, waits->count, waits->current);
	waits->current = (struct rank_time){0};
}

void rank_waits_release(struct rank_waits *waits)
{
	for (size_t i = 0; i < waits->count; i++)
		hash_table_free(&waits->ranks[i].waits, free);
	free(waits->ranks);
	hash_table_free(&waits->places, free);
}

uint64_t span_of_rank(const struct rank_time *rank)
{
	return rank->last_call_end_ns - MIN(rank->joined_ns, rank->last_call_end_ns);
}

/* Other threads may compute while the lead thread waits. */
uint64_t work_of_rank(const struct rank_time *rank)
{
	uint64_t span_ns = span_of_rank(rank);
	uint64_t outside_ns = span_ns - MIN(rank->waited_ns, span_ns);
	return rank->process->lead_thread ? MAX(outside_ns, MIN(rank->numerical_ns, span_ns))
					  : outside_ns;
}
