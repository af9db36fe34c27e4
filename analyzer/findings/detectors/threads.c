/* More threads than cores: as a process was set up, or as the kernel's count of waiting shows. */
#include "common/base/allocate.h"
#include "common/call/call_text.h"
#include "findings/detector.h"
#include "model/facts.h"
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

static const struct finding_kind oversubscription = {.id = "oversubscription",
						     .severity = SEVERITY_WARNING};
static const struct finding_kind thread_contention = {.id = "thread-contention",
						      .severity = SEVERITY_WARNING};

/* A process that spent real time in a library with several threads. */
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
	uint64_t traced_ns; /* of the process whose calls are being read */
};

static void add_call(void *state, const struct detector_context *context, const struct call *call)
{
	(void)context;
	if (call_level(call) == 1 && is_library_call(call) && !call->function->routine->is_gpu)
		((struct threaded_processes *)state)->traced_ns += call->elapsed_ns;
}

/* Never 0, since it is a divisor. */
static uint64_t lifetime_of(const struct process *process)
{
	return MAX(process_lifetime_ns(process), 1);
}

static void report_oversubscription(struct finding_list *list, const struct process *process,
				    const struct thread_pool *pool, struct core_limit limit)
{
	struct finding *finding = finding_add_for_process(
		list, &oversubscription, process,
		format_text("%s is set to %ld threads, but %s %g core%s", pool->library->path,
			    pool->threads,
			    limit.quota > 0 ? "the CPU quota is" : "the process may use",
			    limit.quota > 0 ? limit.quota : (double)limit.cores,
			    limit.cores == 1 ? "" : "s"));
	if (finding)
		finding_advise_setting(finding, threads_setting(pool, limit.cores), "");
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
	const struct fact *core_list = fact_of(process, "hardware", "usable_core_list");
	struct threaded_process one = {.process = process,
				       .core_list = core_list ? core_list->value : "",
				       .traced_ns = all->traced_ns};
	struct core_limit limit = core_limit_of(process);
	size_t count;
	struct thread_pool *pools = thread_pools_of(process, &count);
	for (size_t i = 0; i < count && limit.cores > 0; i++) {
		if (is_oversubscribed(&pools[i], limit))
			report_oversubscription(context->list, process, &pools[i], limit);
		one.has_second_pool |= pools[i].threads > 1 && one.pool.threads > 1;
		one.pool = pools[i].threads > one.pool.threads ? pools[i] : one.pool;
	}
	free(pools);
	all->traced_ns = 0;
	/* Oversubscription already explains the waiting, and one cause gets one finding. */
	if (one.pool.threads > 1 && !is_oversubscribed(&one.pool, limit) &&
	    ran_several_threads(process) &&
	    (double)one.traced_ns >= LEAST_TRACED_SHARE * (double)lifetime_of(process))
		APPEND(all->items, all->count, one);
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
};

static struct group group_of(const struct threaded_process *members, size_t count)
{
	struct group group = {.busiest = members};
	uint64_t start_ns = UINT64_MAX;
	uint64_t end_ns = 0;
	for (const struct threaded_process *each = members; each < members + count; each++) {
		group.busiest = each->traced_ns > group.busiest->traced_ns ? each : group.busiest;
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

static double cost_of(const struct group *group)
{
	return waiting_share(group) * group->traced_ns / (double)group->at_once;
}

/* Gives the cause, which the caller frees, and the setting that removes it. */
static char *diagnose(const struct group *group, const char **setting)
{
	const struct thread_pool *pool = &group->busiest->pool;
	long cores = core_limit_of(group->busiest->process).cores;
	double runnable = (group->cpu_ns + group->wait_ns) / group->lifetimes_ns;
	if (group->at_once * pool->threads > cores) {
		*setting = threads_setting(pool, MAX(1, cores / group->at_once));
		if (group->at_once == 1)
			return format_text(
				"the library runs %ld threads, but the CPU quota allows %ld",
				pool->threads, cores);
		return format_text("%ld processes run %ld threads each on %ld cores",
				   group->at_once, pool->threads, cores);
	}
	bool is_crowded = runnable * (double)group->at_once > CROWDED * (double)cores;
	if (is_crowded && group->busiest->has_second_pool && no_spinning_setting(pool)) {
		*setting = no_spinning_setting(pool);
		return format_text(
			"the process has two BLAS libraries, and the idle threads of one spin "
			"on the %ld cores while the other works",
			cores);
	}
	long served = (long)((double)pool->threads * (1 - waiting_share(group)));
	*setting = threads_setting(pool, MAX(1, served));
	if (is_crowded)
		return format_text("the program runs more threads than its %ld cores, beside the "
				   "library's %ld",
				   cores, pool->threads);
	return format_text(
		"other work took part of the %ld cores, so the library's %ld threads kept "
		"waiting for each other",
		cores, pool->threads);
}

/* The hosts of a job share their settings, so the worst of them speaks for all. */
static void finish(void *state, const struct detector_context *context)
{
	struct threaded_processes *all = state;
	struct group worst = {0};
	if (all->count > 1)
		qsort(all->items, all->count, sizeof *all->items, by_cores);
	for (size_t first = 0, end = 0; first < all->count; first = end) {
		while (end < all->count && compare_cores(&all->items[first], &all->items[end]) == 0)
			end++;
		struct group group = group_of(&all->items[first], end - first);
		if (waiting_share(&group) >= LEAST_WAITING_SHARE &&
		    group.traced_ns >= LEAST_TRACED_NS &&
		    (!worst.busiest || cost_of(&group) > cost_of(&worst)))
			worst = group;
	}
	if (worst.busiest) {
		const char *setting;
		char *cause = diagnose(&worst, &setting);
		struct finding *finding = finding_add(
			context->list, &thread_contention, NULL,
			format_text("threads waited for a core %.0f%% of the time, which cost "
				    "about %s: %s",
				    100 * waiting_share(&worst),
				    duration_text((uint64_t)cost_of(&worst)).text, cause));
		finding->process = worst.busiest->process;
		finding->cost_ns = (uint64_t)cost_of(&worst);
		finding_advise_setting(finding, setting,
				       " To measure it: diag-analyze tune -- PROGRAM");
		free(cause);
	}
	free(all->items);
}

const struct detector threads_detector = {
	.kinds = {&oversubscription, &thread_contention},
	.state_size = sizeof(struct threaded_processes),
	.call_classes = TRACED_CALLS,
	.add_call = add_call,
	.end_process = end_process,
	.finish = finish,
};
