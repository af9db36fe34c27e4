#include "bench/host/run.h"

#include "bench/base/rejection.h"
#include "bench/base/shared_memory.h"
#include "bench/host/build.h"
#include "bench/host/checksum.h"
#include "bench/host/data.h"
#include "bench/job/timing.h"
#include "common/call/call_text.h"

#include <inttypes.h>
#include <string.h>

/* `position` counts the arguments of the function that rejected one, which may be a function that
 * the timed call called. */
static void describe_rejection(const struct catalog_function *function, int64_t position,
			       struct problem *problem)
{
	bool is_named = function && position <= function->arg_count;
	(void)FAIL(problem, "%s rejected argument %" PRId64 "%s%s",
		   function ? catalog_text(function->name) : last_rejection.routine, position,
		   is_named ? ", " : "",
		   is_named ? catalog_text(catalog_args_of(function)[position - 1].name) : "");
}

static bool has_failed(const struct invocation *call, struct problem *problem)
{
	const struct routine *routine = call->draft.function->routine;
	int64_t status = invocation_status(call);
	if (last_rejection.position > 0) {
		describe_rejection(
			catalog_find(last_rejection.routine, strlen(last_rejection.routine)),
			last_rejection.position, problem);
	} else if (status < 0 && routine->status_kind == STATUS_INFO) {
		describe_rejection(routine->catalog, -status, problem);
	} else if (invocation_failed(call)) {
		struct short_text buffer;
		struct value value = field_value(routine, routine->status, call->draft.outputs);
		(void)FAIL(problem, "%s gave %s=%s", routine->name, routine->status->name,
			   value_text(&value, &buffer));
	}
	return last_rejection.position > 0 || invocation_failed(call);
}

static enum job_state time_on_host(void *context, uint64_t *ns, struct problem *problem)
{
	struct replay *replay = context;
	if (!replay_restore(replay, problem))
		return JOB_REFUSED;
	last_rejection.position = 0;
	uint64_t start = now_ns();
	invocation_call(replay->call);
	*ns = now_ns() - start;
	invocation_collect(replay->call);
	return has_failed(replay->call, problem) ? JOB_FAILED : JOB_RAN;
}

static enum job_state measure(struct replay *replay, const struct job_options *options,
			      struct outcome *outcome)
{
	enum job_state state = job_repeat(time_on_host, replay, options, outcome);
	outcome->checksum = output_checksum(replay->call);
	memcpy(outcome->outputs, replay->call->draft.outputs, sizeof outcome->outputs);
	return state;
}

bool host_job_build(const struct job *job, struct replay *replay, struct problem *problem)
{
	const struct job_options *options = &job->options;
	struct replay_settings settings = {(uint64_t)options->seed, options->guarded,
					   options->data != NULL};
	if (options->data)
		return replay_build_with_data(replay, &job->line, settings, options->data, problem);
	return replay_build(replay, &job->line, settings, problem);
}

void host_job_run(const struct job *job, struct replay *replay, struct outcome *outcome)
{
	const struct job_options *options = &job->options;
	struct problem *problem = &outcome->problem;
	bool built = host_job_build(job, replay, problem);
	/* Record these first, since the call may crash. */
	memcpy(outcome->inputs, replay->call->draft.inputs, sizeof outcome->inputs);
	outcome->defaulted = replay->defaulted;
	outcome->queried = replay->queried;
	outcome->served_by = share_text(replay->call->entry.path);
	outcome->blas =
		share_text(library_beneath(function_of(replay->call), &replay->call->entry));
	outcome->is_fallback = library_is_fallback(function_of(replay->call), &replay->call->entry);
	bool ready = built && replay_prepare(replay, problem) && replay_save(replay, problem);
	outcome->state = ready ? measure(replay, options, outcome) : JOB_REFUSED;
}
