#include "sampling/sampler.h"

#include "common/base/allocate.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define SAMPLE_INTERVAL_NS 10000000
#define SEARCH_INTERVAL_NS 100000000

/* A process may be seen before its exec, or before it has loaded its interpreter. So for this long
 * it is checked at every sample. */
#define YOUNG_PROCESS_NS 300000000

/* On a busy machine our CPU time is the program's loss. So each kind of work waits at least this
 * many times as long as it took, which keeps the two together near 0.5% of one core. The
 * kernel's own sampling takes some of the rest of 1%. */
#define SAMPLE_WAIT_FACTOR 300
#define SEARCH_WAIT_FACTOR 800

/* The kernel's buffers must be emptied even when samples of lines have become rare. */
#define LONGEST_SLEEP_NS 50000000

/* An idle worker, or multiprocessing's resource tracker, uses less CPU time than this. */
#define LEAST_WORK_NS 5000000

static uint64_t read_clock(clockid_t clock)
{
	struct timespec time = {0};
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

static const struct sampled_process *parent_of(const struct sampler *sampler,
					       const struct descendant *member)
{
	for (size_t i = 0; i < sampler->living_count; i++)
		if (sampler->living[i]->member->pid == member->parent)
			return sampler->living[i];
	return NULL;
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

/* 0 if the process has gone. */
static uint64_t cpu_time_of(pid_t pid)
{
	clockid_t clock;
	return clock_getcpuclockid(pid, &clock) == 0 ? read_clock(clock) : 0;
}

/* We cannot reap a process that we joined, so its CPU time is read while it lives. */
static void follow(struct sampler *sampler, struct sampled_process *process)
{
	perf_events_follow(&sampler->native, process->member->pid);
	uint64_t cpu_ns = cpu_time_of(process->member->pid);
	if (cpu_ns > process->cpu_ns) {
		sampler->cpu_ns += cpu_ns - process->cpu_ns;
		process->cpu_ns = cpu_ns;
	}
}

static void check_process(struct sampler *sampler, struct sampled_process *process, uint64_t now_ns)
{
	pid_t parent;
	char state = thread_state(process->member->pid, process->member->pid, &parent);
	if (state && state != 'Z')
		process->last_seen_ns = now_ns;
	python_process_check(&process->python);
	update_waits(sampler, process);
	if (sampler->has_joined)
		follow(sampler, process);
}

static void add_new_members(struct sampler *sampler, uint64_t now_ns)
{
	while (sampler->process_count < sampler->tree.count) {
		struct sampled_process *added = allocate(sizeof *added);
		added->member = sampler->tree.members[sampler->process_count];
		added->first_seen_ns = now_ns;
		added->python.pid = added->member->pid;
		const struct sampled_process *parent = parent_of(sampler, added->member);
		added->python.is_worker = parent && parent->python.state == PYTHON_READABLE;
		added->python.needs_users_frame = parent && parent->python.needs_users_frame;
		added->lacks_preload = parent && parent->lacks_preload;
		APPEND(sampler->processes, sampler->process_count, added);
		APPEND(sampler->living, sampler->living_count, added);
	}
}

static void search(struct sampler *sampler, uint64_t now_ns)
{
	process_tree_update(&sampler->tree);
	add_new_members(sampler, now_ns);
	size_t kept = 0;
	for (size_t i = 0; i < sampler->living_count; i++) {
		struct sampled_process *process = sampler->living[i];
		if (process->member->is_alive) {
			check_process(sampler, process, now_ns);
			sampler->living[kept++] = process;
		} else {
			if (sampler->has_joined)
				follow(sampler, process);
			free(process->waits);
			process->waits = NULL;
		}
	}
	sampler->living_count = kept;
}

static void sample_lines(struct sampler *sampler, uint64_t now_ns, uint64_t ns)
{
	process_tree_add_newest(&sampler->tree);
	add_new_members(sampler, now_ns);
	for (size_t i = 0; i < sampler->living_count; i++) {
		struct sampled_process *process = sampler->living[i];
		if (now_ns - process->first_seen_ns < YOUNG_PROCESS_NS)
			python_process_check(&process->python);
		python_process_sample(&process->python, ns, sampler->start_unix_ns);
	}
}

static bool has_ended(pid_t child)
{
	siginfo_t state = {0};
	return waitid(P_PID, (id_t)child, &state, WEXITED | WNOWAIT | WNOHANG) != 0 ||
	       state.si_pid != 0;
}

/* The cost is capped and smoothed, so that one slow sample, such as the one that finds an
 * interpreter, does not thin out those that follow. The interval varies at random, so that it does
 * not keep step with a loop of the program's. */
static uint64_t next_sample_interval(uint64_t *mean_cost_ns, uint64_t cost_ns)
{
	cost_ns = MIN(cost_ns, 4 * MAX(*mean_cost_ns, SAMPLE_INTERVAL_NS / SAMPLE_WAIT_FACTOR));
	*mean_cost_ns = (*mean_cost_ns * 15 + cost_ns) / 16;
	uint64_t interval_ns = MAX(SAMPLE_INTERVAL_NS, SAMPLE_WAIT_FACTOR * *mean_cost_ns);
	return interval_ns * 3 / 4 + hash_word(0, read_clock(CLOCK_MONOTONIC)) % (interval_ns / 2);
}

/* Also moves `reading_ns` up to now. */
static uint64_t cpu_time_since(uint64_t *reading_ns)
{
	uint64_t earlier_ns = *reading_ns;
	*reading_ns = read_clock(CLOCK_THREAD_CPUTIME_ID);
	return *reading_ns - earlier_ns;
}

struct schedule {
	uint64_t last_sample_ns;
	uint64_t sample_due_ns;
	uint64_t sample_cost_ns;
	uint64_t search_due_ns;
	uint64_t cpu_ns;
};

static struct schedule first_schedule(const struct sampler *sampler)
{
	return (struct schedule){.last_sample_ns = sampler->start_ns,
				 .sample_due_ns = sampler->start_ns + SAMPLE_INTERVAL_NS,
				 .search_due_ns = sampler->start_ns + SEARCH_INTERVAL_NS,
				 .cpu_ns = read_clock(CLOCK_THREAD_CPUTIME_ID)};
}

/* Gives how long to sleep. */
static struct timespec do_what_is_due(struct sampler *sampler, struct schedule *schedule)
{
	uint64_t now_ns = read_clock(CLOCK_MONOTONIC);
	perf_events_collect(&sampler->native);
	/* A sample's cost includes that of waking up, which can be the larger part. */
	if (now_ns >= schedule->sample_due_ns) {
		sample_lines(sampler, now_ns, now_ns - schedule->last_sample_ns);
		schedule->last_sample_ns = now_ns;
		schedule->sample_due_ns =
			now_ns + next_sample_interval(&schedule->sample_cost_ns,
						      cpu_time_since(&schedule->cpu_ns));
	}
	if (now_ns >= schedule->search_due_ns) {
		search(sampler, now_ns);
		uint64_t cost_ns = cpu_time_since(&schedule->cpu_ns);
		schedule->search_due_ns =
			now_ns + MAX(SEARCH_INTERVAL_NS, SEARCH_WAIT_FACTOR * cost_ns);
	}
	return (struct timespec){0, (long)MIN(schedule->sample_due_ns - now_ns, LONGEST_SLEEP_NS)};
}

static void finish(struct sampler *sampler)
{
	sampler->end_ns = read_clock(CLOCK_MONOTONIC);
	search(sampler, sampler->end_ns);
	sampler->processes[0]->last_seen_ns = sampler->end_ns;
	perf_events_finish(&sampler->native);
}

void sampler_watch(struct sampler *sampler, pid_t child)
{
	sigset_t child_ended;
	sigset_t earlier;
	sigemptyset(&child_ended);
	sigaddset(&child_ended, SIGCHLD);
	sigprocmask(SIG_BLOCK, &child_ended, &earlier);
	process_tree_add(&sampler->tree, child, getpid());
	for (struct schedule schedule = first_schedule(sampler); !has_ended(child);) {
		struct timespec sleep = do_what_is_due(sampler, &schedule);
		sigtimedwait(&child_ended, NULL, &sleep);
	}
	sigprocmask(SIG_SETMASK, &earlier, NULL);
	finish(sampler);
}

static bool has_preload(pid_t pid)
{
	char *path = format_text("/proc/%d/maps", (int)pid);
	FILE *maps = fopen(path, "re");
	free(path);
	if (!maps)
		return false;
	bool is_found = false;
	char *line = NULL;
	for (size_t size = 0; !is_found && getline(&line, &size, maps) > 0;)
		is_found = strstr(line, "/libdiagtrace.so");
	free(line);
	fclose(maps);
	return is_found;
}

void sampler_join(struct sampler *sampler, pid_t pid)
{
	*sampler = (struct sampler){.has_joined = true};
	process_tree_add(&sampler->tree, pid, 0);
	add_new_members(sampler, 0);
	python_process_check(&sampler->processes[0]->python);
	perf_events_start_empty(&sampler->native);
	search(sampler, read_clock(CLOCK_MONOTONIC));
	for (size_t i = 1; i < sampler->process_count; i++) {
		struct sampled_process *child = sampler->processes[i];
		child->cpu_at_join_ns = child->cpu_ns;
		child->lacks_preload = !has_preload(child->member->pid);
	}
	/* What the processes used before now is no part of the run. */
	sampler->cpu_ns = 0;
	sampler->cpu_wait_ns = 0;
	sampler->start_ns = read_clock(CLOCK_MONOTONIC);
	sampler->start_unix_ns = read_clock(CLOCK_REALTIME);
}

void sampler_watch_until(struct sampler *sampler, int descriptor, uint64_t limit_ns)
{
	struct schedule schedule = first_schedule(sampler);
	while (process_is_alive(sampler->tree.members[0]->pid) &&
	       (!limit_ns || read_clock(CLOCK_MONOTONIC) - sampler->start_ns < limit_ns)) {
		struct timespec sleep = do_what_is_due(sampler, &schedule);
		if (ppoll(&(struct pollfd){descriptor, POLLIN, 0}, 1, &sleep, NULL) > 0)
			break;
	}
	finish(sampler);
}

/* One that started later, as from a fork server, may have ended before its CPU time was read. */
size_t sampler_untraced_children(const struct sampler *sampler)
{
	size_t count = 0;
	for (size_t i = 0; i < sampler->process_count; i++) {
		const struct sampled_process *process = sampler->processes[i];
		count += process->lacks_preload &&
			 (process->first_seen_ns > sampler->start_ns ||
			  process->cpu_ns - process->cpu_at_join_ns >= LEAST_WORK_NS);
	}
	return count;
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
