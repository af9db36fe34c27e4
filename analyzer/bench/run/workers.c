#include "bench/run/workers.h"

#include "bench/base/address_limit.h"
#include "bench/base/rejection.h"
#include "bench/base/shared_memory.h"
#include "bench/run/dispatch.h"
#include "bench/verify/reference.h"
#include "common/base/allocate.h"
#include "common/base/count.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define FEWEST_KEPT 8
#define SLICE_MS 50
#define SECONDS_TO_END 5

struct worker {
	pid_t pid; /* 0 for none */
	int channel;
	const struct job_options *options;
	int status; /* from waitpid */
};

enum answer {
	ANSWER_DONE,
	ANSWER_ENDED,
	ANSWER_TOO_LATE,
	ANSWER_INTERRUPTED
};

static const struct job *jobs;
static struct outcome *outcomes;
static struct worker *workers;
static size_t worker_count;
static struct worker *awake;

static const int ending_signals[] = {SIGHUP, SIGINT, SIGTERM};
static volatile sig_atomic_t ending_signal;

/* If we are blocked in writing output, the alarm ends the process instead. */
static void note_ending(int number)
{
	if (!ending_signal)
		alarm(SECONDS_TO_END);
	ending_signal = number;
}

/* A signal that is ignored, as SIGHUP is under nohup, stays ignored. */
static void handle_ending_signals(void (*handler)(int))
{
	for (size_t i = 0; i < COUNT(ending_signals); i++)
		if (signal(ending_signals[i], handler) == SIG_IGN)
			signal(ending_signals[i], SIG_IGN);
}

static bool same_list(const char *a, const char *b)
{
	return strcmp(a ? a : "", b ? b : "") == 0;
}

static bool can_share_worker(const struct job_options *a, const struct job_options *b)
{
	return a->threads == b->threads && a->verify == b->verify &&
	       same_list(a->library, b->library) && same_list(a->reference, b->reference);
}

/* A worker's main loop: read a job's index, run the job, and answer with one byte. */
static _Noreturn void work(const struct job_options *options, int channel)
{
	struct problem problem;
	handle_ending_signals(SIG_DFL);
	for (size_t i = 0; i < worker_count; i++)
		if (workers[i].pid)
			close(workers[i].channel);
	divert_library_output();
	if (options->verify)
		reference_start(options->reference);
	bool ready = job_load_libraries(options, &problem);
	for (size_t i; TEMP_FAILURE_RETRY(read(channel, &i, sizeof i)) == sizeof i;) {
		if (ready) {
			job_run(&jobs[i], &outcomes[i]);
		} else {
			outcomes[i].problem = problem;
			outcomes[i].state = JOB_REFUSED;
		}
		send(channel, "", 1, MSG_NOSIGNAL);
	}
	/* Under `ulimit -v`, a library's threads may be stuck waiting for memory, and exit() would
	 * wait for them. */
	if (isfinite(address_space_left()))
		_exit(EXIT_SUCCESS);
	exit(EXIT_SUCCESS);
}

/* An idle library's threads go on spinning, and would slow the next worker, so all but one worker
 * are stopped. Each stopped worker gets a process group of its own. If our group had a stopped
 * member when its shell exited, the kernel would send SIGHUP to the whole group. */
static void wake(struct worker *worker)
{
	if (awake == worker)
		return;
	if (awake) {
		setpgid(awake->pid, awake->pid);
		kill(awake->pid, SIGSTOP);
	}
	awake = worker;
	setpgid(worker->pid, getpgrp());
	kill(worker->pid, SIGCONT);
}

/* Waits for the worker to answer or end. It counts poll's timeouts and not the clock, so that time
 * spent suspended is not held against a job. */
static enum answer await(struct worker *worker, double seconds)
{
	bool is_closed = false;
	for (double left_ms = 1e3 * seconds; !ending_signal;) {
		char token;
		int slice_ms = is_closed ? 1 : SLICE_MS;
		struct pollfd channel = {is_closed ? -1 : worker->channel, .events = POLLIN};
		if (poll(&channel, 1, slice_ms) <= 0)
			left_ms -= slice_ms;
		else if (read(worker->channel, &token, 1) == 1)
			return ANSWER_DONE;
		else
			is_closed = true;
		if (waitpid(worker->pid, &worker->status, WNOHANG) != 0)
			return ANSWER_ENDED;
		if (left_ms <= 0)
			return ANSWER_TOO_LATE;
	}
	return ANSWER_INTERRUPTED;
}

static void forget(struct worker *worker)
{
	close(worker->channel);
	worker->pid = 0;
	awake = awake == worker ? NULL : awake;
}

/* A process that is stuck in a driver may never end, so the wait has a limit. */
static void kill_worker(struct worker *worker)
{
	kill(worker->pid, SIGKILL);
	for (int ms = 0; ms < 1000 * SECONDS_TO_END && !waitpid(worker->pid, NULL, WNOHANG); ms++)
		poll(NULL, 0, 1);
	forget(worker);
}

/* The worker is allowed to exit by itself, so that a tracer or profiler inside it can finish. */
static void dismiss(struct worker *worker)
{
	if (!worker->pid)
		return;
	wake(worker);
	shutdown(worker->channel, SHUT_WR);
	if (await(worker, worker->options->timeout_s) == ANSWER_ENDED)
		forget(worker);
	else
		kill_worker(worker);
}

static bool start(struct worker *worker, const struct job_options *options)
{
	int ends[2];
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
		return false;
	pid_t pid = fork_dependent();
	if (pid == 0) {
		close(ends[0]);
		work(options, ends[1]);
	}
	close(ends[1]);
	if (pid > 0)
		*worker = (struct worker){pid, ends[0], .options = options};
	else
		close(ends[0]);
	return pid > 0;
}

static struct worker *worker_for(const struct job_options *options)
{
	static size_t dismissed;
	struct worker *vacant = NULL;
	for (struct worker *worker = workers; worker < workers + worker_count; worker++) {
		if (!worker->pid)
			vacant = worker;
		else if (can_share_worker(worker->options, options))
			return worker;
	}
	if (!vacant) {
		vacant = &workers[dismissed++ % worker_count];
		dismiss(vacant);
	}
	return start(vacant, options) ? vacant : NULL;
}

static void record_lost_worker(size_t index, enum answer answer, int status)
{
	struct outcome *outcome = &outcomes[index];
	struct problem cause;
	if (answer == ANSWER_TOO_LATE)
		(void)FAIL(&cause, "timed out after %g s; --timeout sets the limit",
			   jobs[index].options.timeout_s);
	else if (WIFSIGNALED(status))
		(void)FAIL(&cause, "killed by signal %d (%s)", WTERMSIG(status),
			   strsignal(WTERMSIG(status)));
	else
		(void)FAIL(&cause, "the library ended the process, with status %d",
			   WEXITSTATUS(status));
	if (outcome->state == JOB_RAN) {
		outcome->verdict.kind = VERDICT_NOT_VERIFIED;
		(void)FAIL(&outcome->verdict, "the check did not finish: %.200s", cause.text);
	} else {
		outcome->state = answer == ANSWER_TOO_LATE ? JOB_TIMED_OUT : JOB_CRASHED;
		outcome->problem = cause;
	}
}

struct outcome *workers_start(const struct job *all_jobs, size_t count, size_t kept)
{
	jobs = all_jobs;
	outcomes = allocate_shared(count * sizeof *outcomes);
	worker_count = kept > FEWEST_KEPT ? kept : FEWEST_KEPT;
	workers = allocate(worker_count * sizeof *workers);
	share_text(NULL);
	/* An ignored SIGCHLD is inherited, and would make waitpid fail. */
	signal(SIGCHLD, SIG_DFL);
	handle_ending_signals(note_ending);
	for (size_t i = 0; i < count; i++) {
		memcpy(outcomes[i].inputs, jobs[i].line.inputs, sizeof outcomes->inputs);
		memcpy(outcomes[i].outputs, jobs[i].line.outputs, sizeof outcomes->outputs);
	}
	return outcomes;
}

bool workers_run(size_t index)
{
	struct worker *worker = worker_for(&jobs[index].options);
	if (!worker) {
		outcomes[index].state = JOB_REFUSED;
		(void)FAIL(&outcomes[index].problem, "cannot start a process: %s", strerror(errno));
		return true;
	}
	wake(worker);
	send(worker->channel, &index, sizeof index, MSG_NOSIGNAL);
	enum answer answer = await(worker, jobs[index].options.timeout_s);
	if (answer == ANSWER_DONE)
		return true;
	if (answer == ANSWER_ENDED)
		forget(worker);
	else
		kill_worker(worker);
	/* A terminal's interrupt reaches the worker too, which is no fault of its library. */
	if (ending_signal)
		outcomes[index].state = JOB_WAITING;
	else
		record_lost_worker(index, answer, worker->status);
	return !ending_signal;
}

int workers_finish(void)
{
	for (size_t i = 0; i < worker_count; i++)
		dismiss(&workers[i]);
	return ending_signal;
}
