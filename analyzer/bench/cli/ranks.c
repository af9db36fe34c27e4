#include "bench/cli/ranks.h"

#include "base/message.h"
#include "bench/run/workers.h"
#include "bench/scalapack/grid.h"
#include "bench/scalapack/run.h"
#include "common/probe/launcher.h"

#include <inttypes.h>
#include <stdlib.h>

static void leave_out_distributed_lines(struct request *request)
{
	size_t kept = 0;
	for (size_t i = 0; i < request->line_count; i++)
		if (!is_scalapack_job(&request->lines[i]))
			request->lines[kept++] = request->lines[i];
	print_message("%s: left out ScaLAPACK's lines (%zu), which need mpirun", request->file,
		      request->line_count - kept);
	request->line_count = kept;
}

bool ranks_prepare(struct request *request)
{
	size_t distributed = 0;
	for (size_t i = 0; i < request->line_count; i++)
		distributed += is_scalapack_job(&request->lines[i]);
	if (distributed == 0)
		return false;
	/* A trace's lines include the BLAS calls beneath ScaLAPACK's, and those can be compared
	 * with no launcher. */
	if (distributed < request->line_count && launched_as()->size == 0) {
		leave_out_distributed_lines(request);
		return false;
	}
	grid_prepare_workers();
	/* A sample ends by the clock, so each rank would choose other lines. */
	request->replays_all |= launched_as()->size > 1;
	return launched_as()->rank > 0;
}

/* A launcher kills the job when one rank fails. So the status is rank 0's to give, once it has
 * printed, unless this rank has dropped out of a call that the others still wait in. */
int ranks_follow(const struct results *results)
{
	int status = EXIT_SUCCESS;
	for (size_t position = 0; position < results->count && status == EXIT_SUCCESS; position++) {
		size_t index = results_job_at(results, position);
		const struct outcome *outcome = &results->outcomes[index];
		if (!workers_run(index))
			break;
		if (is_scalapack_job(&results->jobs[index]) &&
		    (outcome->state == JOB_CRASHED || outcome->state == JOB_TIMED_OUT)) {
			print_message("rank %" PRId32 ": %s: %s", launched_as()->rank,
				      results->jobs[index].line.function->routine->name,
				      outcome->problem.text);
			status = EXIT_FAILURE;
		}
	}
	workers_finish();
	return status;
}
