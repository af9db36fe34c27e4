#include "bench/run/dispatch.h"

#include "bench/emit/gpu/program.h"
#include "bench/emit/host/program.h"
#include "bench/fft/program.h"
#include "bench/fft/run.h"
#include "bench/gpu/build.h"
#include "bench/gpu/run.h"
#include "bench/host/run.h"
#include "bench/scalapack/run.h"
#include "bench/verify/verify.h"
#include "common/base/words.h"
#include "common/catalog/libraries.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

static void set_thread_variables(int64_t threads)
{
	char count[24];
	snprintf(count, sizeof count, "%" PRId64, threads);
	setenv("OMP_NUM_THREADS", count, 1);
	unsetenv("OMP_THREAD_LIMIT");
	FOR_EACH_IMPLEMENTATION(known) {
		if (known->thread_variable)
			setenv(catalog_text(known->thread_variable), count, 1);
		const char *overriding = catalog_text(known->overriding_variables);
		for (char name[WORD_SIZE]; copy_next_word(&overriding, name);)
			unsetenv(name);
	}
}

bool job_load_libraries(const struct job_options *options, struct problem *problem)
{
	if (options->threads)
		set_thread_variables(options->threads);
	return libraries_load(options->library, problem);
}

/* The outcome is complete before verifying starts, so its times survive a check that crashes
 * or times out. */
void job_run(const struct job *job, struct outcome *outcome)
{
	if (is_gpu_job(job)) {
		gpu_job_run(job, outcome);
		return;
	}
	if (is_scalapack_job(job)) {
		scalapack_job_run(job, outcome);
		return;
	}
	if (is_fft_job(job)) {
		fft_job_run(job, outcome);
		return;
	}
	struct replay replay;
	host_job_run(job, &replay, outcome);
	if (outcome->state == JOB_RAN && job->options.verify)
		verify_call(job, &replay, &outcome->verdict);
	replay_free(&replay);
}

static bool scalars_fit(const struct replay *replay, struct problem *problem)
{
	for (size_t i = 0; i < replay->earlier_count; i++)
		if (!invocation_load(replay->earlier[i], problem))
			return false;
	return invocation_load(replay->call, problem);
}

/* A library may print as it loads or answers a query. That goes to stderr, not into the program. */
static bool emit_for_host(const struct job *job, FILE *out, struct problem *problem)
{
	struct replay replay = {0};
	int standard_output = dup(STDOUT_FILENO);
	dup2(STDERR_FILENO, STDOUT_FILENO);
	bool built = job_load_libraries(&job->options, problem) &&
		     host_job_build(job, &replay, problem) && scalars_fit(&replay, problem);
	fflush(stdout);
	if (standard_output >= 0) {
		dup2(standard_output, STDOUT_FILENO);
		close(standard_output);
	}
	if (built)
		print_host_program(out, &replay, &job->options);
	replay_free(&replay);
	return built;
}

static bool emit_for_gpu(const struct job *job, FILE *out, struct problem *problem)
{
	struct replay_program program;
	bool built = replay_program_build(&program, job, problem);
	if (built)
		print_gpu_program(out, &program, &job->options);
	replay_program_free(&program);
	return built;
}

bool job_emit(const struct job *job, FILE *out, struct problem *problem)
{
	if (is_scalapack_job(job))
		return FAIL(problem, "--emit-c does not work for ScaLAPACK");
	if (is_fft_job(job))
		return job_load_libraries(&job->options, problem) &&
		       print_fft_program(out, job, problem);
	return is_gpu_job(job) ? emit_for_gpu(job, out, problem) : emit_for_host(job, out, problem);
}
