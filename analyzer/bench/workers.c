#include "bench/workers.h"

#include "bench/library.h"
#include "common/allocate.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

bool become_worker(const struct job_options *options, struct problem *problem)
{
	static const char *const variables[] = {"OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS",
						"MKL_NUM_THREADS", "BLIS_NUM_THREADS"};
	char count[24];
	snprintf(count, sizeof count, "%" PRId64, options->threads);
	for (size_t i = 0; i < sizeof variables / sizeof *variables && options->threads; i++)
		setenv(variables[i], count, 1);
	return libraries_load(options->library, problem);
}

static bool can_share_worker(const struct job_options *a, const struct job_options *b)
{
	return a->threads == b->threads &&
	       strcmp(a->library ? a->library : "", b->library ? b->library : "") == 0;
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
	dup2(STDERR_FILENO, STDOUT_FILENO);
	bool ready = become_worker(&jobs[first].options, &problem);
	for (size_t i = first; i < count; i++) {
		if (!is_for_worker(jobs, outcomes, first, i))
			continue;
		if (ready) {
			job_run(&jobs[i], &outcomes[i]);
		} else {
			outcomes[i].problem = problem;
			outcomes[i].state = JOB_REFUSED;
		}
	}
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
	struct outcome *outcomes = mmap(NULL, count * sizeof *outcomes, PROT_READ | PROT_WRITE,
					MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	checked(outcomes == MAP_FAILED ? NULL : outcomes);
	for (size_t i = 0; i < count; i++) {
		memcpy(outcomes[i].inputs, jobs[i].line.inputs, sizeof outcomes->inputs);
		memcpy(outcomes[i].outputs, jobs[i].line.outputs, sizeof outcomes->outputs);
	}
	for (size_t first = 0; first < count; first++) {
		if (outcomes[first].state != JOB_WAITING)
			continue;
		fflush(NULL);
		pid_t worker = fork();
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
	return outcomes;
}
