#include "bench/fft/run.h"

#include "bench/base/memory_limit.h"
#include "bench/base/shared_memory.h"
#include "bench/fft/planner.h"
#include "bench/fft/verify.h"
#include "bench/host/operand.h"
#include "bench/job/timing.h"

#include <zlib.h>

struct fft_run {
	struct fft_line line;
	struct fft_plan plan;
	struct operand input;
	struct operand output; /* not allocated for a transform in place */
	struct operand saved;
	void *arrays[TRANSFORM_SIDES];
};

static struct operand array_for(const struct fft_line *line, enum transform_side side,
				const char *name)
{
	return (struct operand){.name = name,
				.type = line->is_single ? CATALOG_F32 : CATALOG_F64,
				.count = (size_t)line->arrays[side].count};
}

static bool allocate_arrays(struct fft_run *run, bool guarded, struct problem *problem)
{
	bool is_in_place = run->line.transform.is_in_place;
	run->input = array_for(&run->line, TRANSFORM_INPUT, "the input");
	run->saved = array_for(&run->line, TRANSFORM_INPUT, "the input's copy");
	run->output = array_for(&run->line, TRANSFORM_OUTPUT, "the output");
	double bytes = 2 * (double)operand_size(&run->input) +
		       (is_in_place ? 0 : (double)operand_size(&run->output));
	if (bytes > available_memory())
		return FAIL(problem, "not enough memory: the arrays need %.3g GB", bytes / 1e9);
	if (!operand_allocate(&run->input, guarded, problem) ||
	    !operand_allocate(&run->saved, false, problem) ||
	    (!is_in_place && !operand_allocate(&run->output, guarded, problem)))
		return false;
	run->arrays[TRANSFORM_INPUT] = run->input.data;
	run->arrays[TRANSFORM_OUTPUT] = is_in_place ? run->input.data : run->output.data;
	return true;
}

/* The output is cleared of what planning left in its gaps, for the sake of the checksum. */
static void reset_arrays(struct fft_run *run)
{
	memset(run->arrays[TRANSFORM_OUTPUT], 0, operand_size(&run->output));
	memcpy(run->input.data, run->saved.data, operand_size(&run->input));
}

static enum job_state time_transform(void *context, uint64_t *ns, struct problem *problem)
{
	(void)problem;
	struct fft_run *run = context;
	if (fft_overwrites_input(&run->line))
		memcpy(run->input.data, run->saved.data, operand_size(&run->input));
	uint64_t start = now_ns();
	run->plan.execute(run->plan.plan);
	*ns = now_ns() - start;
	return JOB_RAN;
}

static void measure(struct fft_run *run, const struct job_options *options, struct outcome *outcome)
{
	fill_seed((uint64_t)options->seed);
	run->saved.fill = (struct fill){FILL_RANDOM, .scale = 1};
	operand_fill(&run->saved);
	reset_arrays(run);
	enum job_state state = job_repeat(time_transform, run, options, outcome);
	outcome->checksum =
		(uint32_t)crc32_z(0, run->arrays[TRANSFORM_OUTPUT], operand_size(&run->output));
	outcome->state = state;
	if (!options->verify)
		return;
	fft_make_input_valid(&run->line, run->saved.data);
	reset_arrays(run);
	run->plan.execute(run->plan.plan);
	fft_verify(&run->line, run->saved.data, run->arrays[TRANSFORM_OUTPUT], &outcome->verdict);
}

static bool prepare(struct fft_run *run, const struct job *job, struct outcome *outcome)
{
	struct problem *problem = &outcome->problem;
	struct fft_planner planner;
	bool is_sound = fft_line_read(&run->line, job, problem);
	memcpy(outcome->inputs, run->line.draft.inputs, sizeof outcome->inputs);
	memcpy(outcome->outputs, run->line.draft.outputs, sizeof outcome->outputs);
	outcome->defaulted = run->line.defaulted;
	if (!is_sound || !fft_planner_find(&planner, &run->line, problem))
		return false;
	outcome->served_by = share_text(planner.entry.path);
	outcome->is_fallback = planner.is_fallback;
	if (!allocate_arrays(run, job->options.guarded, problem))
		return false;
	run->plan = fft_plan(&planner, &run->line, run->arrays);
	return run->plan.plan || FAIL(problem, "%s of %s cannot plan this transform",
				      planner.entry.symbol, planner.entry.path);
}

void fft_job_run(const struct job *job, struct outcome *outcome)
{
	struct fft_run run = {0};
	if (prepare(&run, job, outcome)) {
		measure(&run, &job->options, outcome);
		run.plan.destroy(run.plan.plan);
	} else {
		outcome->state = JOB_REFUSED;
	}
	operand_free(&run.input);
	operand_free(&run.output);
	operand_free(&run.saved);
}
