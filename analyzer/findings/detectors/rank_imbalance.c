/* The rank that the others wait for. Ranks that meet in MPI all run for about as long, so it is the
 * one that spends least time there. */
#include "common/base/allocate.h"
#include "common/call/call_text.h"
#include "findings/detector.h"
#include "model/balance.h"
#include "model/communication.h"
#include "model/coverage.h"
#include "source/call_source.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

#define LEAST_WAIT_NS 100000000
#define LEAST_SHARE 0.15 /* of the late rank's time since it joined the job */
/* A rank may be late only because it was kept from its core. So it must also have worked this much
 * longer than the others once such waiting is left out. */
#define LEAST_WORK_RATIO 1.2

static const struct finding_kind rank_imbalance = {.id = "rank-imbalance",
						   .severity = SEVERITY_WARNING};

struct rank_time {
	const struct process *process;
	uint64_t joined_ns;
	uint64_t last_call_end_ns;
	uint64_t waited_ns;
	uint64_t calls_ns; /* in level-1 calls, of any kind */
	uint64_t joining_ns;
	bool is_cut_short;
};

/* One MPI function, as reached from one place in the program. */
struct place {
	uint64_t key;
	uint64_t waited_ns; /* by all ranks */
	struct call_copy longest;
};

struct waits {
	struct rank_time current;
	struct rank_time *ranks;
	size_t count;
	struct hash_table places;
	struct hash_table by_process; /* a time for each place and process */
};

static const struct call *programs_call_of(const struct call *call)
{
	while (call_level(call) > 1 && call->caller)
		call = call->caller;
	return call;
}

/* Each process has its own record of a file, so files are compared by their interned paths. */
static uint64_t place_key(const struct call *call)
{
	const struct call *outer = programs_call_of(call);
	uint64_t key = hash_word(0, (uintptr_t)call->function->routine->name);
	key = hash_word(key, (uintptr_t)(outer->site_object ? outer->site_object->path : NULL));
	key = hash_word(key, outer->site_offset);
	return call->source ? hash_word(hash_word(key, (uintptr_t)call->source->file->path),
					call->source->line)
			    : key;
}

static uint64_t *wait_at(struct waits *waits, const struct place *place,
			 const struct process *process)
{
	return hash_table_obtain(&waits->by_process, hash_word(place->key, (uintptr_t)process),
				 sizeof(uint64_t));
}

static void add_wait(struct waits *waits, const struct call *call)
{
	uint64_t key = place_key(call);
	struct place *place = hash_table_obtain(&waits->places, key, sizeof *place);
	place->key = key;
	place->waited_ns += call->elapsed_ns;
	*wait_at(waits, place, call->thread->process) += call->elapsed_ns;
	if (!place->longest.call.function || call->elapsed_ns > place->longest.call.elapsed_ns)
		copy_call(&place->longest, call);
	waits->current.waited_ns += call->elapsed_ns;
}

static void add_call(void *state, const struct detector_context *context, const struct call *call)
{
	(void)context;
	struct waits *waits = state;
	struct rank_time *rank = &waits->current;
	if (call->thread->process->rank < 0 || call->count == 0)
		return;
	rank->calls_ns += call_level(call) == 1 ? call->elapsed_ns : 0;
	if (!is_outermost_communication(call))
		return;
	rank->process = call->thread->process;
	rank->is_cut_short |= call->ending != ENDED_BY_RETURN;
	uint64_t end_ns = call->totals ? call->totals->last_start_ns + call->totals->min_ns
				       : call->start_ns + call->elapsed_ns;
	rank->last_call_end_ns = MAX(rank->last_call_end_ns, end_ns);
	if (call->function->routine->catalog->flags & CATALOG_JOINS_JOB) {
		rank->joined_ns = end_ns;
		rank->joining_ns += call->elapsed_ns;
	} else {
		add_wait(waits, call);
	}
}

static void end_process(void *state, const struct detector_context *context,
			const struct process *process)
{
	(void)context;
	struct waits *waits = state;
	waits->current.joined_ns = MAX(waits->current.joined_ns, process->start_ns);
	if (waits->current.process)
		APPEND(waits->ranks, waits->count, waits->current);
	waits->current = (struct rank_time){0};
}

/* A rank whose waits are not all known would seem to be the late one. */
static bool can_be_judged(const struct waits *waits, const struct inputs *inputs)
{
	struct balance balance = balance_of(inputs);
	bool is_whole = waits->count > 1 && waits->count == balance.count &&
			waits->count == balance.job_size;
	balance_release(&balance);
	for (size_t i = 0; i < waits->count && is_whole; i++) {
		const struct process *process = waits->ranks[i].process;
		is_whole = !waits->ranks[i].is_cut_short && process->fate == PROCESS_EXITED &&
			   !process->incomplete && process->missed_calls == 0 &&
			   !process_was_paused(process);
	}
	return is_whole;
}

static uint64_t span_of(const struct rank_time *rank)
{
	return rank->last_call_end_ns - MIN(rank->joined_ns, rank->last_call_end_ns);
}

static uint64_t work_of(const struct rank_time *rank)
{
	return span_of(rank) - MIN(rank->waited_ns, span_of(rank));
}

static double work_on_a_core(const struct rank_time *rank)
{
	const struct process *process = rank->process;
	double wait_ns = process->knows_cpu_wait ? (double)process->cpu_wait_ns : 0;
	double whole_ns = MAX((double)process->cpu_ns + wait_ns, (double)span_of(rank) + 1);
	return (double)work_of(rank) * (1 - wait_ns / whole_ns);
}

static uint64_t numerical_ns(const struct rank_time *rank)
{
	return rank->calls_ns - MIN(rank->calls_ns, rank->waited_ns + rank->joining_ns);
}

static int least_waiting_first(const void *left, const void *right)
{
	const struct rank_time *a = left;
	const struct rank_time *b = right;
	return a->waited_ns != b->waited_ns ? (a->waited_ns > b->waited_ns ? 1 : -1)
					    : a->process->rank - b->process->rank;
}

/* Where the other ranks waited longest, on average, beyond what the late one did. */
static const struct place *worst_place(struct waits *waits, const struct process *late,
				       double *excess_ns)
{
	const struct place *worst = NULL;
	for (size_t i = 0; i < waits->places.capacity; i++) {
		const struct place *place = waits->places.entries[i].item;
		if (!place)
			continue;
		uint64_t own_ns = *wait_at(waits, place, late);
		double ns = (double)(place->waited_ns - own_ns) / (double)(waits->count - 1) -
			    (double)own_ns;
		if (!worst || ns > *excess_ns) {
			worst = place;
			*excess_ns = ns;
		}
	}
	return worst;
}

static char *fix_for(const struct rank_time *late, const struct rank_time *usual)
{
	double more_ns = (double)work_of(late) - (double)work_of(usual);
	bool is_numerical = (double)numerical_ns(late) - (double)numerical_ns(usual) > more_ns / 2;
	return format_text("Share the work out more evenly: rank %" PRId32
			   " worked for %s and rank "
			   "%" PRId32 " for %s. The difference is mostly %s.",
			   late->process->rank, duration_text(work_of(late)).text,
			   usual->process->rank, duration_text(work_of(usual)).text,
			   is_numerical ? "in numerical calls" : "outside the traced calls");
}

/* The late rank is compared with the median of the others, since one that only hands out work waits
 * all the time in a healthy job. */
static void judge(struct waits *waits, struct finding_list *list)
{
	qsort(waits->ranks, waits->count, sizeof *waits->ranks, least_waiting_first);
	const struct rank_time *late = &waits->ranks[0];
	const struct rank_time *usual = &waits->ranks[waits->count / 2];
	uint64_t cost_ns = usual->waited_ns - late->waited_ns;
	if (cost_ns < LEAST_WAIT_NS || (double)cost_ns < LEAST_SHARE * (double)span_of(late) ||
	    work_on_a_core(late) < LEAST_WORK_RATIO * work_on_a_core(usual))
		return;
	double excess_ns = 0;
	const struct call *call = &worst_place(waits, late->process, &excess_ns)->longest.call;
	const struct source_line *source = call_source(call);
	struct finding *finding =
		finding_add(list, &rank_imbalance, call,
			    format_text("%s %s for rank %" PRId32 ", %s in %s%s%s",
					waits->count == 2 ? "the other rank waited"
							  : "the other ranks each waited about",
					duration_text(cost_ns).text, late->process->rank,
					excess_ns > (double)cost_ns / 2 ? "mostly" : "partly",
					call->function->routine->name, source ? " from " : "",
					source ? source_label(source, false) : ""));
	finding->process = late->process;
	finding->cost_ns = cost_ns;
	finding->fix = fix_for(late, usual);
}

static void finish(void *state, const struct detector_context *context)
{
	struct waits *waits = state;
	if (waits->count > 1 && can_be_judged(waits, context->inputs))
		judge(waits, context->list);
	free(waits->ranks);
	hash_table_free(&waits->places, free);
	hash_table_free(&waits->by_process, free);
}

const struct detector rank_imbalance_detector = {
	.kinds = {&rank_imbalance},
	.state_size = sizeof(struct waits),
	.call_classes = PROGRAMS_CALLS | COMMUNICATING_CALLS,
	.add_call = add_call,
	.end_process = end_process,
	.finish = finish,
};
