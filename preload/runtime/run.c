#include "runtime/run.h"

#include "common/format/trace_format.h"
#include "common/probe/launcher.h"
#include "runtime/clock.h"
#include "runtime/environment.h"
#include "runtime/hexadecimal.h"
#include "runtime/memory.h"

#include <pthread.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

struct run this_run = {.rank = TRACE_NO_RANK};

void run_note_rank(void)
{
	const struct launched *launched = launched_as();
	if (launched->size > 1) {
		this_run.rank = launched->rank;
		this_run.job = launched->job;
	}
}

void run_make_id(char id[sizeof this_run.id])
{
	put_hexadecimal(stpcpy(put_hexadecimal(id, clock_unix_ns()), "-"), (unsigned)getpid());
}

void run_join(void)
{
	const struct launched *launched = launched_as();
	const char *inherited = environment_get("DIAGTRACE_RUN");
	if (inherited) {
		memcpy(this_run.id, inherited, strnlen(inherited, sizeof this_run.id - 1));
		return;
	}
	if (launched->agent)
		put_hexadecimal(this_run.id, launched->agent);
	else
		run_make_id(this_run.id);
	environment_set("DIAGTRACE_RUN", this_run.id);
}

static pid_t *noted_pid; /* 0 after a fork that ran no handlers */

void run_note_process(void)
{
	noted_pid = noted_pid ? noted_pid : memory_map_for_this_process(sizeof *noted_pid);
	if (noted_pid)
		*noted_pid = getpid();
}

pid_t run_pid(void)
{
	return noted_pid && *noted_pid ? *noted_pid : getpid();
}

bool run_is_vfork_child(void)
{
	return run_pid() != getpid();
}

/* In a child of vfork, gettid would give the child's id. libc has the parent thread's id cached,
 * and the only way to get it is to decode the id of that thread's CPU clock. */
pid_t run_tid(void)
{
	const int clock_type_bits = 3;
	clockid_t clock;
	if (run_is_vfork_child() && pthread_getcpuclockid(pthread_self(), &clock) == 0)
		return ~clock >> clock_type_bits;
	return (pid_t)syscall(SYS_gettid);
}
