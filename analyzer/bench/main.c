#include "bench/results.h"
#include "bench/workers.h"
#include "common/allocate.h"
#include "input/notice.h"

#include <stdlib.h>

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

int main(int argc, char **argv)
{
	static struct request request;
	static struct job *jobs;

	(void)argc;
	request_parse(&request, argv + 1);
	size_t count = list_jobs(&request, &jobs);
	const struct outcome *outcomes = run_jobs(jobs, count);
	if (count == 1 && outcomes->state == JOB_REFUSED) {
		notice("%s", outcomes->problem.text);
		return EXIT_USAGE;
	}
	print_results(stdout, &request, jobs, outcomes, count);
	for (size_t i = 0; i < count; i++)
		if (outcomes[i].state != JOB_RAN)
			return EXIT_FAILURE;
	return EXIT_SUCCESS;
}
