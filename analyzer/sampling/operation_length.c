#include "sampling/operation_length.h"

#include "sampling/process_tree.h"

#include <sched.h>
#include <sys/param.h>
#include <time.h>

#define MOST_ATTEMPTS 128
#define LEAST_STANDS 3
#define ENOUGH_STANDS 6
#define STANDS_FOR_EACH_MOVE 3 /* that a line with long operations may show by chance */

/* Even a loop of 3x3 products is at the product for most of its time. So it takes many reads to be
 * sure of seeing it anywhere else. */
#define READS_IN_A_CHECK 96
#define NAPS_IN_A_CHECK 48
#define NAP_NS 20000
#define POLL_NS 1000000
#define PAUSE_NS 350000
#define LONGEST_CHECK_NS 30000000

struct watched {
	const struct python *python;
	pid_t pid;
	pid_t tid;
	uintptr_t frame;
	uint64_t deadline_ns;
};

struct sighting {
	bool has_moved;
	double stands; /* from 0, if the thread may not have run, to 1 */
};

static uint64_t now_ns(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void sleep_for(long ns)
{
	nanosleep(&(struct timespec){.tv_nsec = ns}, NULL);
}

/* 0 if the frame cannot be read. */
static uintptr_t instruction_of(const struct watched *thread)
{
	const struct python *python = thread->python;
	char bytes[128];
	return python->read(python, bytes, thread->frame, PYTHON_FRAME_SIZE(&python->layout))
		       ? python_frame_at(&python->layout, bytes).instruction
		       : 0;
}

/* A thread on our own core runs only while we sleep, and its CPU time shows whether it did. */
static struct sighting watch_with_naps(const struct watched *thread, uintptr_t instruction)
{
	uint64_t cpu_ns = thread_turns(thread->pid, thread->tid).cpu_ns;
	double naps_with_work = 0;
	while (naps_with_work < NAPS_IN_A_CHECK && now_ns() < thread->deadline_ns) {
		sleep_for(NAP_NS);
		if (instruction_of(thread) != instruction)
			return (struct sighting){.has_moved = true};
		uint64_t earlier_ns = cpu_ns;
		cpu_ns = thread_turns(thread->pid, thread->tid).cpu_ns;
		if (cpu_ns > earlier_ns)
			naps_with_work++;
		else
			sleep_for(POLL_NS);
	}
	return (struct sighting){.stands = naps_with_work / NAPS_IN_A_CHECK};
}

/* Returns false if we may use no other. */
static bool leave_core(int core)
{
	cpu_set_t allowed;
	if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
		return false;
	cpu_set_t others = allowed;
	CPU_CLR(core, &others);
	return sched_setaffinity(0, sizeof others, &others) == 0 &&
	       sched_setaffinity(0, sizeof allowed, &allowed) == 0;
}

/* Linux does not say whether a thread has a core just now. But it had one if its CPU time later
 * grows without its being given another turn. That shows at the next tick of the timer. */
static bool was_running(const struct watched *thread, struct thread_turns then)
{
	struct thread_turns now = then;
	while (now.cpu_ns == then.cpu_ns && now.count == then.count &&
	       now_ns() < thread->deadline_ns) {
		sleep_for(POLL_NS);
		now = thread_turns(thread->pid, thread->tid);
	}
	return now.cpu_ns > then.cpu_ns && now.count == then.count;
}

static struct sighting watch(const struct watched *thread, uintptr_t instruction)
{
	while (now_ns() < thread->deadline_ns && instruction &&
	       instruction_of(thread) == instruction) {
		int core = thread_core(thread->pid, thread->tid);
		if (core == sched_getcpu() && !leave_core(core))
			return watch_with_naps(thread, instruction);
		struct thread_turns turns = thread_turns(thread->pid, thread->tid);
		for (int i = 0; i < READS_IN_A_CHECK; i++)
			if (instruction_of(thread) != instruction)
				return (struct sighting){.has_moved = true};
		if (was_running(thread, turns))
			return (struct sighting){.stands = 1};
	}
	return (struct sighting){0};
}

bool needs_operation_check(const struct operation_checks *checks)
{
	return checks->attempts < MOST_ATTEMPTS && checks->stands < ENOUGH_STANDS &&
	       checks->moves * STANDS_FOR_EACH_MOVE <= ENOUGH_STANDS;
}

void check_operation(struct operation_checks *checks, const struct python *python, pid_t pid,
		     pid_t tid, uintptr_t frame)
{
	/* However many threads there are, checks hold up the sampler for at most half of its time.
	 */
	static uint64_t resting_until_ns;

	uint64_t start_ns = now_ns();
	if (start_ns < resting_until_ns)
		return;
	checks->attempts++;
	pid_t parent;
	if (thread_state(pid, tid, &parent) != 'R' || thread_turns(pid, tid).count == 0)
		return;
	const struct watched thread = {python, pid, tid, frame, start_ns + LONGEST_CHECK_NS};
	uintptr_t instruction = instruction_of(&thread);
	struct sighting sighting = {.stands = 1};
	for (int i = 0; i < LEAST_STANDS && sighting.stands == 1; i++) {
		sighting = watch(&thread, instruction);
		checks->stands += sighting.stands;
	}
	/* The end of a large product is a move too, but the next does not end so soon. */
	if (sighting.has_moved) {
		sleep_for(PAUSE_NS);
		checks->moves += watch(&thread, instruction_of(&thread)).has_moved;
	}
	resting_until_ns = 2 * now_ns() - start_ns;
}

bool operations_were_long(const struct operation_checks *checks)
{
	return checks->stands >= MAX(LEAST_STANDS, STANDS_FOR_EACH_MOVE * checks->moves);
}
