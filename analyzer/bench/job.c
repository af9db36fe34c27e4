#include "bench/job.h"

#include "bench/base/rejection.h"
#include "bench/base/shared_memory.h"
#include "bench/gpu/gpu.h"
#include "bench/host/checksum.h"
#include "bench/host/data.h"
#include "bench/host/replay.h"
#include "bench/verify/verify.h"
#include "common/base/allocate.h"
#include "common/call/call_text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define FEWEST_ITERATIONS 3
#define MOST_ITERATIONS 10000

static uint64_t now_ns(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* A library counts its arguments as the function that rejects them declares them. */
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
	} else if (status < 0 && routine->status->type == FIELD_SIGNED) {
		describe_rejection(routine->catalog, -status, problem);
	} else if (status != 0) {
		struct short_text buffer;
		struct value value = field_value(routine, routine->status, call->draft.outputs);
		(void)FAIL(problem, "%s gave %s=%s", routine->name, routine->status->name,
			   value_text(&value, &buffer));
	}
	return last_rejection.position > 0 || status != 0;
}

static int ascending(const void *left, const void *right)
{
	uint64_t a = *(const uint64_t *)left;
	uint64_t b = *(const uint64_t *)right;
	return (a > b) - (a < b);
}

static void summarise(uint64_t *times, size_t count, struct outcome *outcome)
{
	qsort(times, count, sizeof *times, ascending);
	outcome->iterations = count;
	outcome->min_ns = times[0];
	outcome->median_ns = (times[(count - 1) / 2] + times[count / 2]) / 2;
	uint64_t middle_half = times[count - 1 - count / 4] - times[count / 4];
	outcome->spread = outcome->median_ns ? (double)middle_half / (double)outcome->median_ns : 0;
}

static bool wants_another(const struct job_options *options, size_t done, uint64_t start)
{
	if (options->iterations)
		return done < (size_t)options->iterations;
	return done < FEWEST_ITERATIONS ||
	       (done < MOST_ITERATIONS && now_ns() - start < options->budget_ns);
}

/* A slow call is better timed once than given up. */
static bool is_short_of_time(const struct job_options *options, uint64_t start, uint64_t last_ns)
{
	return !options->iterations &&
	       (double)(now_ns() - start + 2 * last_ns) > 1e9 * options->timeout_s / 2;
}

enum job_state job_repeat(timed_call *time_call, void *context, const struct job_options *options,
			  struct outcome *outcome)
{
	uint64_t *times = NULL;
	size_t count = 0;
	uint64_t start = now_ns();
	enum job_state state = JOB_RAN;
	for (int64_t made = 0; state == JOB_RAN && wants_another(options, count, start); made++) {
		uint64_t ns = 0;
		state = time_call(context, &ns, &outcome->problem);
		bool is_last = is_short_of_time(options, start, ns);
		if (state == JOB_RAN && (made >= options->warmups || is_last))
			APPEND(times, count, ns);
		if (is_last)
			break;
	}
	if (state == JOB_RAN && count > 0)
		summarise(times, count, outcome);
	free(times);
	return state;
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

bool job_plan(const struct job *job, struct replay *replay, struct problem *problem)
{
	const struct job_options *options = &job->options;
	struct replay_settings settings = {(uint64_t)options->seed, options->guarded,
					   options->data != NULL};
	if (options->data)
		return replay_plan_with_data(replay, &job->line, settings, options->data, problem);
	return replay_plan(replay, &job->line, settings, problem);
}

void job_run(const struct job *job, struct outcome *outcome)
{
	if (is_gpu_job(job)) {
		gpu_job_run(job, outcome);
		return;
	}
	const struct job_options *options = &job->options;
	struct problem *problem = &outcome->problem;
	struct replay replay;
	bool planned = job_plan(job, &replay, problem);
	/* Before the call, which may crash. */
	memcpy(outcome->inputs, replay.call->draft.inputs, sizeof outcome->inputs);
	outcome->defaulted = replay.defaulted;
	outcome->queried = replay.queried;
	outcome->served_by = share_text(replay.call->entry.path);
	outcome->blas = share_text(library_beneath(function_of(replay.call), &replay.call->entry));
	outcome->is_fallback = library_is_fallback(function_of(replay.call), &replay.call->entry);
	bool ready = planned && replay_prepare(&replay, problem) && replay_save(&replay, problem);
	/* Before the check, so that the times are kept even if that is given up. */
	outcome->state = ready ? measure(&replay, options, outcome) : JOB_REFUSED;
	if (outcome->state == JOB_RAN && options->verify)
		verify_call(job, &replay, &outcome->verdict);
	replay_free(&replay);
}
