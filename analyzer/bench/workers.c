#include "bench/workers.h"

#include "bench/address_limit.h"
#include "bench/library.h"
#include "bench/rejection.h"
#include "bench/shared_memory.h"
#include "bench/verify/verify.h"
#include "common/count.h"
#include "common/safe_text.h"
#include "input/notice.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define SHOWN_PATH 36

bool become_worker(const struct job_options *options, struct problem *problem)
{
	static const char *const variables[] = {"OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS",
						"MKL_NUM_THREADS", "BLIS_NUM_THREADS"};
	char count[24];
	snprintf(count, sizeof count, "%" PRId64, options->threads);
	for (size_t i = 0; i < COUNT(variables) && options->threads; i++)
		setenv(variables[i], count, 1);
	return libraries_load(options->library, problem);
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

/* The cursor goes back to the margin, so that whatever a library prints starts there. */
static void show_progress(const struct job *job, const struct outcome *outcomes, size_t count)
{
	static size_t done;
	if (count == 1 || !takes_escapes(stderr))
		return;
	if (done++ == 0)
		for (size_t i = 0; i < count; i++)
			done += outcomes[i].state != JOB_WAITING;
	const char *library = job->options.library ? job->options.library : "";
	size_t length = strlen(library);
	fprintf(stderr, "\033[K[%zu/%zu] %.24s %s", done, count, job->line.function->routine->name,
		length > SHOWN_PATH ? "..." : "");
	print_plain(stderr, library + (length > SHOWN_PATH ? length - SHOWN_PATH : 0));
	fputc('\r', stderr);
}

static bool is_for_worker(const struct job *jobs, const struct outcome *outcomes, size_t first,
			  size_t index)
{
	return outcomes[index].state == JOB_WAITING &&
	       can_share_worker(&jobs[first].options, &jobs[index].options);
}

/* Whatever a library prints is kept out of the results. */
static _Noreturn void work(const struct job *jobs, struct outcome *outcomes, size_t first,
			   size_t count)
{
	struct problem problem;
	divert_library_output();
	if (jobs[first].options.verify)
		reference_start(jobs[first].options.reference);
	bool ready = become_worker(&jobs[first].options, &problem);
	for (size_t i = first; i < count; i++) {
		if (!is_for_worker(jobs, outcomes, first, i))
			continue;
		show_progress(&jobs[i], outcomes, count);
		if (ready) {
			job_run(&jobs[i], &outcomes[i]);
		} else {
			outcomes[i].problem = problem;
			outcomes[i].state = JOB_REFUSED;
		}
	}
	/* A library's threads may still be waiting for memory, and it would wait for them. */
	if (isfinite(address_space_left()))
		_exit(EXIT_SUCCESS);
	exit(EXIT_SUCCESS);
}

static void blame(struct outcome *outcome, int status)
{
	outcome->state = JOB_CRASHED;
	if (WIFSIGNALED(status))
		(void)FAIL(&outcome->problem, "killed by signal %d (%s)", WTERMSIG(status),
			   strsignal(WTERMSIG(status)));
	else
		(void)FAIL(&outcome->problem, "the library ended the process, with status %d",
			   WEXITSTATUS(status));
}

struct outcome *run_jobs(const struct job *jobs, size_t count)
{
	struct outcome *outcomes = allocate_shared(count * sizeof *outcomes);
	share_text(NULL);
	/* An ignored SIGCHLD is inherited, and would make waitpid fail. */
	signal(SIGCHLD, SIG_DFL);
	for (size_t i = 0; i < count; i++) {
		memcpy(outcomes[i].inputs, jobs[i].line.inputs, sizeof outcomes->inputs);
		memcpy(outcomes[i].outputs, jobs[i].line.outputs, sizeof outcomes->outputs);
	}
	for (size_t first = 0; first < count; first++) {
		if (outcomes[first].state != JOB_WAITING)
			continue;
		pid_t worker = fork_dependent();
		if (worker == 0)
			work(jobs, outcomes, first, count);
		int status = 0;
		if (worker < 0 || waitpid(worker, &status, 0) < 0) {
			outcomes[first].state = JOB_REFUSED;
			(void)FAIL(&outcomes[first].problem, "cannot start a process: %s",
				   strerror(errno));
			continue;
		}
		size_t unfinished = first;
		while (unfinished < count && !is_for_worker(jobs, outcomes, first, unfinished))
			unfinished++;
		if (unfinished < count)
			blame(&outcomes[unfinished], status);
	}
	if (count > 1 && takes_escapes(stderr))
		fputs("\033[K", stderr);
	return outcomes;
}
