/* A rank that the others wait for in MPI, long enough to matter. */
#include "common/base/allocate.h"
#include "common/call/call_text.h"
#include "findings/detector.h"
#include "findings/late_rank.h"
#include "model/balance.h"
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

static void add_call(void *state, const struct detector_context *context, const struct call *call)
{
	(void)context;
	rank_waits_add(state, call);
}

static void end_process(void *state, const struct detector_context *context,
			const struct process *process)
{
	(void)context;
	rank_waits_end_process(state, process);
}

/* A rank whose waits are not all known would seem to be the late one. */
static bool can_be_judged(const struct rank_waits *waits, const struct inputs *inputs)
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

static double work_on_a_core(const struct rank_time *rank)
{
	const struct process *process = rank->process;
	double wait_ns = process->knows_cpu_wait ? (double)process->cpu_wait_ns : 0;
	double whole_ns = MAX((double)process->cpu_ns + wait_ns, (double)span_of_rank(rank) + 1);
	return (double)work_of_rank(rank) * (1 - wait_ns / whole_ns);
}

static char *fix_for(const struct rank_time *late, const struct rank_time *usual)
{
	double more_ns = (double)work_of_rank(late) - (double)work_of_rank(usual);
	bool is_numerical = (double)late->numerical_ns - (double)usual->numerical_ns > more_ns / 2;
	return format_text("Share the work out more evenly: rank %" PRId32
			   " worked for %s and rank "
			   "%" PRId32 " for %s. The difference is mostly %s.",
			   late->process->rank, duration_text(work_of_rank(late)).text,
			   usual->process->rank, duration_text(work_of_rank(usual)).text,
			   is_numerical ? "in numerical calls" : "outside the numerical calls");
}

static char *waiters_text(size_t waiters, size_t others)
{
	if (waiters < others)
		return format_text("%zu of the other ranks each waited about", waiters);
	return format_text(others == 1 ? "the other rank waited"
				       : "the other ranks each waited about");
}

static void judge(struct rank_waits *waits, struct finding_list *list)
{
	struct late_rank late = late_rank_of(waits);
	if (late.cost_ns < LEAST_WAIT_NS ||
	    (double)late.cost_ns < LEAST_SHARE * (double)span_of_rank(late.rank) ||
	    work_on_a_core(late.rank) < LEAST_WORK_RATIO * work_on_a_core(late.usual))
		return;
	const struct call *call = &late.place->longest.call;
	const struct source_line *source = call_source(call);
	char *waiters = waiters_text(late.waiters, waits->count - 1);
	struct finding *finding = finding_add(
		list, &rank_imbalance, call,
		format_text("%s %s for rank %" PRId32 ", %s in %s%s%s", waiters,
			    duration_text(late.cost_ns).text, late.rank->process->rank,
			    late.place_ns > (double)late.cost_ns / 2 ? "mostly" : "partly",
			    call->function->routine->name, source ? " from " : "",
			    source ? source_label(source, false) : ""));
	free(waiters);
	finding->process = late.rank->process;
	finding->cost_ns = late.cost_ns;
	finding->fix = fix_for(late.rank, late.usual);
}

static void finish(void *state, const struct detector_context *context)
{
	struct rank_waits *waits = state;
	if (waits->count > 1 && can_be_judged(waits, context->inputs))
		judge(waits, context->list);
	rank_waits_release(waits);
}

const struct detector rank_imbalance_detector = {
	.kinds = {&rank_imbalance},
	.state_size = sizeof(struct rank_waits),
	.call_classes = PROGRAMS_CALLS | OUTERMOST_CALLS | COMMUNICATING_CALLS,
	.add_call = add_call,
	.end_process = end_process,
	.finish = finish,
};
