#include "sampling/sampler.h"

#include "common/base/allocate.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define SAMPLE_INTERVAL_NS 10000000
#define SEARCH_INTERVAL_NS 100000000

/* Launchers and scripts start most of their processes early, so searches may at first take more
 * than their share, by this much CPU time. It is also the most that they can save up. */
#define SEARCH_ALLOWANCE_NS 2000000

/* On a busy machine our CPU time is the program's loss. So each kind of work waits at least this
 * many times as long as it took, which keeps the two together near 0.5% of one core. The
 * kernel's own sampling takes some of the rest of 1%. */
#define SAMPLE_WAIT_FACTOR 300
#define SEARCH_WAIT_FACTOR 800

/* The kernel's buffers must be emptied even when samples of lines have become rare. */
#define LONGEST_SLEEP_NS 50000000

static uint64_t read_clock(clockid_t clock)
{
	struct timespec time;
	clock_gettime(clock, &time);
	return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

void sampler_start(struct sampler *sampler)
{
	*sampler = (struct sampler){0};
	process_tree_update(&sampler->tree);
	perf_events_start(&sampler->native);
	sampler->start_ns = read_clock(CLOCK_MONOTONIC);
	sampler->start_unix_ns = read_clock(CLOCK_REALTIME);
}

static bool has_python_parent(const struct sampler *sampler, const struct descendant *member)
{
	for (size_t i = 0; i < sampler->living_count; i++)
		if (sampler->living[i]->member->pid == member->parent)
			return sampler->living[i]->python.state == PYTHON_READABLE;
	return false;
}

static void update_waits(struct sampler *sampler, struct sampled_process *process)
{
	if (!process->waits)
		process->waits = allocate(sizeof *process->waits);
	char *folder = format_text("/proc/%d/task", (int)process->member->pid);
	process->waits->total_ns = 0;
	sampler->knows_cpu_wait |= thread_waits_update(process->waits, folder);
	sampler->cpu_wait_ns += process->waits->total_ns;
	free(folder);
}

static void check_process(struct sampler *sampler, struct sampled_process *process, uint64_t now_ns)
{
	pid_t parent;
	char state = thread_state(process->member->pid, process->member->pid, &parent);
	if (state && state != 'Z')
		process->last_seen_ns = now_ns;
	python_process_check(&process->python);
	update_waits(sampler, process);
}

static void search(struct sampler *sampler, uint64_t now_ns)
{
	process_tree_update(&sampler->tree);
	size_t kept = 0;
	for (size_t i = 0; i < sampler->living_count; i++) {
		struct sampled_process *process = sampler->living[i];
		if (process->member->is_alive) {
			check_process(sampler, process, now_ns);
			sampler->living[kept++] = process;
		} else {
			free(process->waits);
			process->waits = NULL;
		}
	}
	sampler->living_count = kept;
	while (sampler->process_count < sampler->tree.count) {
		struct sampled_process *added = allocate(sizeof *added);
		added->member = sampler->tree.members[sampler->process_count];
		added->python.pid = added->member->pid;
		added->python.is_worker = has_python_parent(sampler, added->member);
		APPEND(sampler->processes, sampler->process_count, added);
		APPEND(sampler->living, sampler->living_count, added);
		check_process(sampler, added, now_ns);
	}
}

struct search_schedule {
	uint64_t allowed_ns; /* the budget permits a search from this time on */
	uint64_t due_ns;
	uint64_t change_ns; /* when a new pid was last noticed */
	uint64_t cpu_ns;    /* that all searches have taken */
	pid_t newest_pid;
};

/* A new process may soon call exec, so the searches after it are frequent and then thin out. */
static void search_if_due(struct sampler *sampler, struct search_schedule *schedule,
			  uint64_t now_ns)
{
	if (now_ns < schedule->allowed_ns)
		return;
	pid_t newest = newest_pid();
	if (newest != schedule->newest_pid)
		schedule->due_ns = schedule->change_ns = now_ns;
	schedule->newest_pid = newest;
	if (now_ns < schedule->due_ns)
		return;
	uint64_t cpu_ns = read_clock(CLOCK_THREAD_CPUTIME_ID);
	search(sampler, now_ns);
	uint64_t cost_ns = read_clock(CLOCK_THREAD_CPUTIME_ID) - cpu_ns;
	uint64_t saved_ns = MIN(now_ns, (uint64_t)SEARCH_WAIT_FACTOR * SEARCH_ALLOWANCE_NS);
	schedule->allowed_ns =
		MAX(schedule->allowed_ns, now_ns - saved_ns) + SEARCH_WAIT_FACTOR * cost_ns;
	schedule->cpu_ns += cost_ns;
	schedule->due_ns = now_ns + MIN(now_ns - schedule->change_ns, SEARCH_INTERVAL_NS);
}

static void sample_lines(struct sampler *sampler, uint64_t ns)
{
	for (size_t i = 0; i < sampler->living_count; i++)
		python_process_sample(&sampler->living[i]->python, ns, sampler->start_unix_ns);
}

static bool has_ended(pid_t child)
{
	siginfo_t state = {0};
	return waitid(P_PID, (id_t)child, &state, WEXITED | WNOWAIT | WNOHANG) != 0 ||
	       state.si_pid != 0;
}

/* The cost is smoothed, so that one slow reading leaves no long hole among the samples. The
 * interval varies at random, so that it does not keep step with a loop of the program's. */
static uint64_t next_sample_interval(uint64_t *mean_cost_ns, uint64_t cost_ns)
{
	*mean_cost_ns = (*mean_cost_ns * 15 + cost_ns) / 16;
	uint64_t interval_ns = MAX(SAMPLE_INTERVAL_NS, SAMPLE_WAIT_FACTOR * *mean_cost_ns);
	return interval_ns * 3 / 4 + hash_word(0, read_clock(CLOCK_MONOTONIC)) % (interval_ns / 2);
}

void sampler_watch(struct sampler *sampler, pid_t child)
{
	sigset_t child_ended;
	sigset_t earlier;
	sigemptyset(&child_ended);
	sigaddset(&child_ended, SIGCHLD);
	sigprocmask(SIG_BLOCK, &child_ended, &earlier);
	process_tree_add(&sampler->tree, child, getpid());
	uint64_t last_sample_ns = sampler->start_ns;
	uint64_t sample_due_ns = last_sample_ns + SAMPLE_INTERVAL_NS;
	uint64_t sample_cost_ns = 0;
	/* All our CPU time but the searches', since waking up costs as much as a sample. */
	uint64_t spent_ns = read_clock(CLOCK_THREAD_CPUTIME_ID);
	struct search_schedule searches = {.change_ns = sampler->start_ns};
	while (!has_ended(child)) {
		uint64_t now_ns = read_clock(CLOCK_MONOTONIC);
		perf_events_collect(&sampler->native);
		if (now_ns >= sample_due_ns) {
			search_if_due(sampler, &searches, now_ns);
			sample_lines(sampler, now_ns - last_sample_ns);
			last_sample_ns = now_ns;
			uint64_t cost_ns =
				read_clock(CLOCK_THREAD_CPUTIME_ID) - searches.cpu_ns - spent_ns;
			spent_ns += cost_ns;
			sample_due_ns = now_ns + next_sample_interval(&sample_cost_ns, cost_ns);
		}
		sigtimedwait(
			&child_ended, NULL,
			&(struct timespec){0, (long)MIN(sample_due_ns - now_ns, LONGEST_SLEEP_NS)});
	}
	sampler->end_ns = read_clock(CLOCK_MONOTONIC);
	sigprocmask(SIG_SETMASK, &earlier, NULL);
	search(sampler, sampler->end_ns);
	sampler->processes[0]->last_seen_ns = sampler->end_ns;
	perf_events_finish(&sampler->native);
}

void sampler_free(struct sampler *sampler)
{
	for (size_t i = 0; i < sampler->process_count; i++) {
		python_process_free(&sampler->processes[i]->python);
		free(sampler->processes[i]->waits);
		free(sampler->processes[i]);
	}
	free(sampler->processes);
	free(sampler->living);
	process_tree_free(&sampler->tree);
	perf_events_free(&sampler->native);
}
