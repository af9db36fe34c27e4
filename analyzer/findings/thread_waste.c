#include "findings/thread_waste.h"

#include "common/base/allocate.h"
#include "common/call/call_text.h"
#include "common/format/coverage.h"
#include "common/format/thread_use.h"
#include "model/facts.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/* Handing work to another thread takes longer than this, so a shorter call did not. */
#define SHORTEST_THREADED_NS 500
/* Smaller calls lose by threads. LAPACK's limit is higher, since its threads meet at each step. */
#define TINY_BLAS_FLOPS 1e5
#define TINY_LAPACK_FLOPS 3e6
#define TINY_NS 20000 /* for a function whose operations are not counted */

#define FEWEST_TINY_CALLS 100
#define LEAST_TINY_NS 1e7
#define LEAST_TINY_SHARE 0.1
/* What one thread saves of the tiny calls' time, if there are cores to spare. */
#define TINY_SAVING 0.3

/* A worker spins for about this long after it starts, and after each piece of work. */
#define SPIN_NS 1.5e8
#define LEAST_SPINNING_SHARE 0.4
/* Waking a worker that sleeps would cost a shorter call more than the worker saves it. */
#define SHORTEST_CALL_WORTH_WAKING_NS 200000

const struct finding_kind threaded_tiny_calls = {.id = "threaded-tiny-calls",
						 .severity = SEVERITY_WARNING};
const struct finding_kind spinning_threads = {.id = "spinning-threads",
					      .severity = SEVERITY_WARNING};

/* Size decides where it is known, since waiting for a core can make a tiny call take any time. */
static bool is_tiny(const struct call *call)
{
	const struct routine *routine = call->function->routine;
	bool knows_inputs = !call->totals || !call->totals->args_dropped;
	double flops = knows_inputs ? routine_flops(routine, call->inputs) : NAN;
	if (isnan(flops))
		return call->elapsed_ns / call->count < TINY_NS;
	return flops < (catalog_family_of(routine->catalog)->interface == INTERFACE_LAPACK
				? TINY_LAPACK_FLOPS
				: TINY_BLAS_FLOPS);
}

/* Boyer and Moore's majority vote, weighted by time. */
static void vote(struct call_sizes *sizes, const char *name, uint64_t ns)
{
	if (name == sizes->usual_tiny_name) {
		sizes->lead_ns += ns;
	} else if (ns > sizes->lead_ns) {
		sizes->usual_tiny_name = name;
		sizes->lead_ns = ns - sizes->lead_ns;
	} else {
		sizes->lead_ns -= ns;
	}
}

void call_sizes_add(struct call_sizes *sizes, const struct call *call)
{
	const struct routine *routine = call->function->routine;
	if (routine->is_gpu)
		return;
	if (call_level(call) == 1)
		sizes->total_ns += call->elapsed_ns;
	if (call->count == 0 || call->is_query || !routine->is_linear_algebra ||
	    call->elapsed_ns / call->count < SHORTEST_THREADED_NS)
		return;
	if (is_tiny(call)) {
		sizes->tiny.calls += call->count;
		sizes->tiny.ns += call->elapsed_ns;
		vote(sizes, routine->name, call->elapsed_ns);
	} else {
		sizes->large.calls += call->count;
		sizes->large.ns += call->elapsed_ns;
	}
}

double waiting_share_of(const struct process *process)
{
	double wait_ns = process->knows_cpu_wait ? (double)process->cpu_wait_ns : 0;
	return wait_ns / MAX((double)process->cpu_ns + wait_ns, 1);
}

static double thread_use(const struct process *process, const char *key)
{
	const struct fact *fact = fact_of(process, THREAD_USE_SECTION, key);
	return fact && fact->kind == FACT_NUMBER ? (double)strtoull(fact->value, NULL, 10) : 0;
}

/* Calls that the trace lacks may have given the workers their work. */
static bool has_every_call(const struct process *process)
{
	return !process->stop_cause && !process->missed_calls && !process->is_damaged &&
	       !fact_of(process, COVERAGE_SECTION, COVERAGE_PAUSED) &&
	       !fact_of(process, COVERAGE_SECTION, COVERAGE_FILTERED);
}

/* For how long each worker was awake, apart from its spin at the start. */
static double awake_ns_of(const struct thread_waste *waste)
{
	return (thread_use(waste->process, THREAD_USE_AWAKE) -
		thread_use(waste->process, THREAD_USE_WORKERS) * SPIN_NS) /
	       (double)(waste->pool.threads - 1);
}

/* Where the preload could not count the threaded calls, as in NumPy's wheels, the sign is that the
 * workers stayed awake for longer than the large calls explain. */
static double count_threaded_tiny_calls(const struct thread_waste *waste)
{
	const struct call_sizes *sizes = &waste->sizes;
	double counted = thread_use(waste->process, THREAD_USE_CALLS);
	if (counted > 0)
		return MIN((double)sizes->tiny.calls, counted - (double)sizes->large.calls);
	double explained_ns = (double)sizes->large.ns + (double)sizes->large.calls * SPIN_NS;
	return has_every_call(waste->process) && awake_ns_of(waste) - explained_ns >=
							 MAX(SPIN_NS, (double)sizes->tiny.ns / 2)
		       ? (double)sizes->tiny.calls
		       : 0;
}

struct thread_waste thread_waste_of(const struct process *process, const struct thread_pool *pool,
				    const struct call_sizes *sizes)
{
	struct thread_waste waste = {.process = process, .pool = *pool, .sizes = *sizes};
	double lifetime_ns = (double)process_lifetime_ns(process);
	if (pool->threads < 2)
		return waste;
	waste.calls = count_threaded_tiny_calls(&waste);
	waste.seen_ns = (double)sizes->tiny.ns * waste.calls / (double)MAX(sizes->tiny.calls, 1);
	if (waste.calls >= FEWEST_TINY_CALLS &&
	    waste.seen_ns >= MAX(LEAST_TINY_NS, LEAST_TINY_SHARE * lifetime_ns)) {
		waste.kind = &threaded_tiny_calls;
		waste.cost_ns = MIN(waste.seen_ns, lifetime_ns) *
				MAX(TINY_SAVING, waiting_share_of(process));
		return waste;
	}
	waste.seen_ns = MIN(awake_ns_of(&waste) - (double)sizes->total_ns, lifetime_ns);
	if (has_every_call(process) &&
	    waste.seen_ns >= MAX(SPIN_NS, LEAST_SPINNING_SHARE * lifetime_ns)) {
		waste.kind = &spinning_threads;
		/* What other work would lose, if it wanted all of the cores. */
		waste.cost_ns = waste.seen_ns * (1 - 1 / (double)pool->threads);
	}
	return waste;
}

static struct finding *report_tiny_calls(struct finding_list *list,
					 const struct thread_waste *waste,
					 const char *how_to_measure)
{
	const struct call_sizes *sizes = &waste->sizes;
	struct finding *finding = finding_add(
		list, waste->kind, NULL,
		format_text("calls too small to gain from threads, such as %s, ran on %ld threads "
			    "and took %s",
			    sizes->usual_tiny_name, waste->pool.threads,
			    duration_text((uint64_t)waste->seen_ns).text));
	double speedup = (double)waste->pool.threads * (1 - waiting_share_of(waste->process));
	if ((double)sizes->large.ns * (speedup - 1) < waste->cost_ns)
		finding_advise_setting(finding, threads_setting(&waste->pool, 1), how_to_measure);
	else
		finding->fix =
			format_text("The larger calls need their threads, so set the count to 1 "
				    "only around the "
				    "small ones, with %s.",
				    waste->process->has_interpreter
					    ? "a package such as threadpoolctl or RhpcBLASctl"
					    : "the library's set_num_threads function");
	return finding;
}

static struct finding *report_spinning(struct finding_list *list, const struct thread_waste *waste,
				       const char *how_to_measure)
{
	const struct call_sizes *sizes = &waste->sizes;
	struct finding *finding = finding_add(
		list, waste->kind, NULL,
		format_text("the library's idle threads spun between calls for %.0f%% of the run, "
			    "which took up to %s of CPU time from other work",
			    100 * waste->seen_ns / (double)process_lifetime_ns(waste->process),
			    duration_text(
				    (uint64_t)(waste->seen_ns * (double)(waste->pool.threads - 1)))
				    .text));
	const char *sleeping = no_spinning_setting(waste->process, &waste->pool);
	bool is_worth_waking =
		sizes->large.ns > (sizes->large.calls + (uint64_t)MAX(waste->calls, 0)) *
					  SHORTEST_CALL_WORTH_WAKING_NS;
	finding_advise_setting(
		finding, sleeping && is_worth_waking ? sleeping : threads_setting(&waste->pool, 1),
		how_to_measure);
	return finding;
}

void report_thread_waste(struct finding_list *list, const struct thread_waste *waste,
			 const char *how_to_measure)
{
	struct finding *finding = waste->kind == &threaded_tiny_calls
					  ? report_tiny_calls(list, waste, how_to_measure)
					  : report_spinning(list, waste, how_to_measure);
	finding->process = waste->process;
	finding->cost_ns = (uint64_t)waste->cost_ns;
}
