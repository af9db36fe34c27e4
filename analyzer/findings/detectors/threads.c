/* Trouble with threads, judged over all the processes that share a set of cores. Its several signs
 * often have one cause, so this chooses the finding that explains the others. */
#include "common/base/allocate.h"
#include "common/call/call_text.h"
#include "common/format/thread_use.h"
#include "findings/detector.h"
#include "findings/rerun_command.h"
#include "findings/thread_waste.h"
#include "model/communication.h"
#include "model/number_fact.h"
#include "sysinfo/thread_pools.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Of the time in which threads wanted a core. Healthy runs stay under 0.03. */
#define LEAST_WAITING_SHARE 0.2
/* A process with less of its life in traced calls is not slowed by their threads. */
#define LEAST_TRACED_SHARE 0.1
#define LEAST_TRACED_NS 250000000
/* With this many runnable threads for each core, a process is crowding itself. */
#define CROWDED 1.2
#define LEAST_THROTTLED_PERCENT 20

static const struct finding_kind oversubscription = {.id = "oversubscription",
						     .severity = SEVERITY_WARNING};
static const struct finding_kind thread_contention = {.id = "thread-contention",
						      .severity = SEVERITY_WARNING};

/* A process that spent real time in a library with several threads, or a rank that is bound to
 * some of its host's cores. */
struct threaded_process {
	const struct process *process;
	const char *core_list;
	uint64_t traced_ns;
	struct thread_pool pool; /* the one with the most threads */
	bool has_second_pool;
};

struct threaded_processes {
	struct threaded_process *items;
	size_t count;
	struct call_sizes sizes; /* of the process whose calls are being read */
	uint64_t mpi_ns;	 /* of the same */
	struct thread_waste worst_waste;
	struct finding *oversubscription;
};

static void add_call(void *state, const struct detector_context *context, const struct call *call)
{
	(void)context;
	struct threaded_processes *all = state;
	all->mpi_ns += is_outermost_communication(call) ? call->elapsed_ns : 0;
	call_sizes_add(&all->sizes, call);
}

/* Never 0, since it is a divisor. */
static uint64_t lifetime_of(const struct process *process)
{
	return MAX(process_lifetime_ns(process), 1);
}

static bool is_bound_rank(const struct process *process)
{
	long cores = number_fact(process, "hardware", "usable_cores");
	return process->rank >= 0 && cores > 0 &&
	       cores < number_fact(process, "hardware", "online_cores");
}

/* One finding stands for all the processes, and its cost is that of the worst. */
static void report_oversubscription(struct threaded_processes *all, struct finding_list *list,
				    const struct process *process, const struct thread_pool *pool)
{
	struct core_limit limit = core_limit_of(process);
	bool is_bound = limit.quota == 0 && is_bound_rank(process);
	if (all->oversubscription) {
		all->oversubscription->count++;
	} else {
		all->oversubscription = finding_add_for_process(
			list, &oversubscription, process,
			format_text("%s is set to %ld threads, but %s %g core%s",
				    pool->library->path, pool->threads,
				    limit.quota > 0 ? "the CPU quota is"
				    : is_bound	    ? "the rank is bound to"
						    : "the process may use",
				    limit.quota > 0 ? limit.quota : (double)limit.cores,
				    limit.cores == 1 && (limit.quota == 0 || limit.quota == 1)
					    ? ""
					    : "s"));
		finding_advise_setting(
			all->oversubscription, threads_setting(pool, limit.cores),
			is_bound ? " Or give each rank more cores, with mpirun --map-by "
				   "slot:PE=N or srun --cpus-per-task=N."
				 : "");
	}
	double share = process->knows_cpu_wait ? waiting_share_of(process)
					       : 1 - (double)limit.cores / (double)pool->threads;
	/* A cost of 0 would say that this is not advice, and so keep it whatever it is worth. */
	all->oversubscription->cost_ns = MAX(all->oversubscription->cost_ns,
					     1 + (uint64_t)(share * (double)all->sizes.total_ns));
}

static bool is_oversubscribed(const struct thread_pool *pool, struct core_limit limit)
{
	return pool->threads > limit.cores && !pool->is_assumed;
}

/* A library's count can overstate, as when PyTorch has told MKL to use one thread. */
static bool ran_several_threads(const struct process *process)
{
	return process->knows_cpu_time && process->knows_cpu_wait &&
	       (double)process->cpu_ns + (double)process->cpu_wait_ns >
		       CROWDED * (double)lifetime_of(process);
}

static void end_process(void *state, const struct detector_context *context,
			const struct process *process)
{
	struct threaded_processes *all = state;
	all->sizes.total_ns -= MIN(all->mpi_ns, all->sizes.total_ns);
	all->mpi_ns = 0;
	const struct fact *core_list = fact_of(process, "hardware", "usable_core_list");
	struct threaded_process one = {.process = process,
				       .core_list = core_list ? core_list->value : "",
				       .traced_ns = all->sizes.total_ns};
	struct core_limit limit = core_limit_of(process);
	size_t count;
	struct thread_pool *pools = thread_pools_of(process, &count);
	for (size_t i = 0; i < count && limit.cores > 0; i++) {
		one.has_second_pool |= pools[i].threads > 1 && one.pool.threads > 1;
		one.pool = pools[i].threads > one.pool.threads ? pools[i] : one.pool;
	}
	free(pools);
	struct thread_waste waste = thread_waste_of(process, &one.pool, &all->sizes);
	if (waste.kind && waste.cost_ns > all->worst_waste.cost_ns)
		all->worst_waste = waste;
	/* Oversubscription already explains the waiting. */
	if (one.pool.library && is_oversubscribed(&one.pool, limit))
		report_oversubscription(all, context->list, process, &one.pool);
	else if (one.pool.threads > 1 && ran_several_threads(process)
			 ? (double)one.traced_ns >=
				   LEAST_TRACED_SHARE * (double)lifetime_of(process)
			 : is_bound_rank(process) && process->knows_cpu_wait)
		APPEND(all->items, all->count, one);
	all->sizes = (struct call_sizes){0};
}

static int compare_cores(const struct threaded_process *a, const struct threaded_process *b)
{
	/* Under --redact all hosts have one name, but each keeps its own pointer. */
	if (a->process->host != b->process->host)
		return (uintptr_t)a->process->host < (uintptr_t)b->process->host ? -1 : 1;
	return strcmp(a->core_list, b->core_list);
}

static int by_cores(const void *left, const void *right)
{
	return compare_cores(left, right);
}

/* The sums of the processes that share one set of cores. */
struct group {
	const struct threaded_process *busiest;
	double cpu_ns;
	double wait_ns;
	double traced_ns;
	double lifetimes_ns;
	long at_once;
	bool has_only_bound_ranks;
};

static struct group group_of(const struct threaded_process *members, size_t count)
{
	struct group group = {.busiest = members, .has_only_bound_ranks = true};
	uint64_t start_ns = UINT64_MAX;
	uint64_t end_ns = 0;
	for (const struct threaded_process *each = members; each < members + count; each++) {
		group.busiest = each->traced_ns > group.busiest->traced_ns ? each : group.busiest;
		group.has_only_bound_ranks &= is_bound_rank(each->process);
		group.cpu_ns += (double)each->process->cpu_ns;
		group.wait_ns += (double)each->process->cpu_wait_ns;
		group.traced_ns += (double)each->traced_ns;
		group.lifetimes_ns += (double)lifetime_of(each->process);
		start_ns = MIN(start_ns, each->process->start_ns);
		end_ns = MAX(end_ns, each->process->start_ns + lifetime_of(each->process));
	}
	/* The mean, rounded up unless it is nearly whole, since processes end at different times.
	 */
	group.at_once = MAX(1, (long)(group.lifetimes_ns / (double)(end_ns - start_ns) + 0.75));
	return group;
}

static double waiting_share(const struct group *group)
{
	return group->wait_ns / MAX(group->cpu_ns + group->wait_ns, 1);
}

/* No thread count can help these. */
static bool has_more_ranks_than_cores(const struct group *group)
{
	return group->has_only_bound_ranks &&
	       group->at_once > number_fact(group->busiest->process, "hardware", "usable_cores");
}

/* The time that the waiting has made longer. */
static double slowed_ns(const struct group *group)
{
	return has_more_ranks_than_cores(group) ? group->lifetimes_ns : group->traced_ns;
}

static double cost_of(const struct group *group)
{
	return waiting_share(group) * slowed_ns(group) / (double)group->at_once;
}

static bool is_contended(const struct group *group)
{
	const struct threaded_process *busiest = group->busiest;
	return waiting_share(group) >= LEAST_WAITING_SHARE && slowed_ns(group) >= LEAST_TRACED_NS &&
	       (has_more_ranks_than_cores(group) ||
		(busiest->pool.threads > 1 && ran_several_threads(busiest->process)));
}

struct diagnosis {
	char *cause;
	const char *setting;  /* or NULL if the ranks' binding must change */
	bool is_in_the_setup; /* the job has more threads than cores, whatever they do */
};

static struct diagnosis diagnose(const struct group *group)
{
	const struct process *process = group->busiest->process;
	const struct thread_pool *pool = &group->busiest->pool;
	struct core_limit limit = core_limit_of(process);
	long cores = limit.cores;
	if (has_more_ranks_than_cores(group)) {
		bool is_one = number_fact(process, "hardware", "usable_cores") == 1;
		return (struct diagnosis){
			format_text("%ld ranks are all bound to core%s %s, of the host's %ld",
				    group->at_once, is_one ? "" : "s", group->busiest->core_list,
				    number_fact(process, "hardware", "online_cores")),
			NULL, true};
	}
	double quota = (double)number_fact(process, "hardware", "cpu_quota_millicores") / 1000;
	long throttled = number_fact(process, THREAD_USE_SECTION, THREAD_USE_THROTTLED);
	if (quota > 0 && throttled >= LEAST_THROTTLED_PERCENT) {
		long fitting = MIN((long)quota / group->at_once, pool->threads - 1);
		return (struct diagnosis){format_text("%ld threads share a CPU quota of %g core%s, "
						      "which ran out in %ld%% of its periods",
						      group->at_once * pool->threads, quota,
						      quota == 1 ? "" : "s", throttled),
					  threads_setting(pool, MAX(1, fitting)), true};
	}
	if (group->at_once * pool->threads > cores)
		return (struct diagnosis){
			group->at_once == 1
				? format_text("the library runs %ld threads, but the CPU quota "
					      "allows %ld",
					      pool->threads, cores)
				: format_text("%ld %s run %ld threads each on %s%ld core%s",
					      group->at_once,
					      process->rank >= 0 ? "ranks" : "processes",
					      pool->threads,
					      limit.quota > 0 ? "a CPU quota of " : "", cores,
					      cores == 1 ? "" : "s"),
			threads_setting(pool, MAX(1, cores / group->at_once)), true};
	double runnable = (group->cpu_ns + group->wait_ns) / group->lifetimes_ns;
	bool is_crowded = runnable * (double)group->at_once > CROWDED * (double)cores;
	if (is_crowded && group->busiest->has_second_pool && no_spinning_setting(process, pool))
		return (struct diagnosis){format_text("the process has two BLAS libraries, and the "
						      "idle threads of one spin "
						      "on the %ld cores while the other works",
						      cores),
					  no_spinning_setting(process, pool), true};
	long served = (long)((double)pool->threads * (1 - waiting_share(group)));
	return (struct diagnosis){
		is_crowded ? format_text(
				     "the program runs more threads than its %ld cores, beside the "
				     "library's %ld",
				     cores, pool->threads)
			   : format_text("other work took part of the %ld cores, so the library's "
					 "%ld threads kept "
					 "waiting for each other",
					 cores, pool->threads),
		threads_setting(pool, MAX(1, served)), false};
}

static void report_contention(struct finding_list *list, const struct group *group,
			      const struct diagnosis *diagnosis, const char *how_to_measure)
{
	struct finding *finding = finding_add(
		list, &thread_contention, NULL,
		format_text("threads waited for a core %.0f%% of the time, which cost about %s: %s",
			    100 * waiting_share(group),
			    duration_text((uint64_t)cost_of(group)).text, diagnosis->cause));
	finding->process = group->busiest->process;
	finding->cost_ns = (uint64_t)cost_of(group);
	if (diagnosis->setting)
		finding_advise_setting(finding, diagnosis->setting, how_to_measure);
	else
		finding->fix = format_text("Give each rank a core of its own: drop any taskset or "
					   "list of CPUs, and use "
					   "mpirun --bind-to core or srun --cpu-bind=cores.");
}

/* The hosts of a job share their settings, so the worst of them speaks for all. */
static struct group worst_group(struct threaded_processes *all)
{
	struct group worst = {0};
	if (all->count > 1)
		qsort(all->items, all->count, sizeof *all->items, by_cores);
	for (size_t first = 0, end = 0; first < all->count; first = end) {
		while (end < all->count && compare_cores(&all->items[first], &all->items[end]) == 0)
			end++;
		struct group group = group_of(&all->items[first], end - first);
		if (is_contended(&group) && (!worst.busiest || cost_of(&group) > cost_of(&worst)))
			worst = group;
	}
	return worst;
}

static void finish(void *state, const struct detector_context *context)
{
	struct threaded_processes *all = state;
	const struct thread_waste *waste = &all->worst_waste;
	struct group worst = worst_group(all);
	struct diagnosis diagnosis = worst.busiest ? diagnose(&worst) : (struct diagnosis){0};
	/* Threads that had nothing worth doing are the deeper cause, since they would be wasted on
	 * an idle machine too. */
	bool blames_waste = waste->kind && !all->oversubscription && !diagnosis.is_in_the_setup &&
			    (!worst.busiest || waste->seen_ns > (double)waste->sizes.large.ns);
	if (blames_waste)
		report_thread_waste(context->list, waste, how_to_try_setting(context->inputs));
	else if (worst.busiest)
		report_contention(context->list, &worst, &diagnosis,
				  how_to_try_setting(context->inputs));
	free(diagnosis.cause);
	free(all->items);
}

const struct detector threads_detector = {
	.kinds = {&oversubscription, &thread_contention, &threaded_tiny_calls, &spinning_threads},
	.state_size = sizeof(struct threaded_processes),
	.call_classes = OUTERMOST_CALLS | COMMUNICATING_CALLS,
	.add_call = add_call,
	.end_process = end_process,
	.finish = finish,
};
