#include "bench/emit/emit.h"
#include "bench/results.h"
#include "bench/workers.h"
#include "common/allocate.h"
#include "input/notice.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static size_t list_jobs(const struct request *request, struct job **jobs)
{
	size_t count = 0;
	size_t columns = request->library_count ? request->library_count : 1;
	for (size_t column = 0; column < columns; column++) {
		for (size_t i = 0; i < request->line_count; i++) {
			struct job job = request->lines[i];
			if (request->library_count)
				job.options.library = request->libraries[column];
			APPEND(*jobs, count, job);
		}
	}
	return count;
}

static int emit_c(const struct job *jobs, size_t count)
{
	struct problem problem = {"--emit-c takes one line and one --lib"};
	if (count == 1 && emit_job(jobs, stdout, &problem) &&
	    (fflush(stdout) == 0 || FAIL(&problem, "cannot write the program")))
		return EXIT_SUCCESS;
	notice("%s", problem.text);
	return EXIT_USAGE;
}

int main(int argc, char **argv)
{
	static struct request request;
	static struct job *jobs;

	(void)argc;
	request_parse(&request, argv + 1);
	size_t count = list_jobs(&request, &jobs);
	if (request.emit_c)
		return emit_c(jobs, count);
	const struct outcome *outcomes = run_jobs(jobs, count);
	if (count == 1 && outcomes->state == JOB_REFUSED) {
		notice("%s", outcomes->problem.text);
		return EXIT_USAGE;
	}
	print_results(stdout, &request, jobs, outcomes, count);
	if (fflush(stdout) != 0 || ferror(stdout)) {
		notice("cannot write the results: %s", strerror(errno));
		return EXIT_USAGE;
	}
	if (request.has_bad_lines)
		return EXIT_USAGE;
	for (size_t i = 0; i < count; i++)
		if (outcomes[i].state != JOB_RAN || outcomes[i].verdict.kind == VERDICT_WRONG)
			return EXIT_FAILURE;
	return EXIT_SUCCESS;
}
