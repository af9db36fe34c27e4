#include "base/message.h"
#include "bench/cli/command_line.h"
#include "bench/cli/progress.h"
#include "bench/cli/ranks.h"
#include "bench/cli/sampled_run.h"
#include "bench/run/dispatch.h"
#include "bench/run/workers.h"
#include "common/base/allocate.h"
#include "common/base/safe_text.h"
#include "common/call/call_text.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* If a standard stream is closed, a worker's socket would get its descriptor. The stand-in is
 * read-only, so writing to the stream still fails. */
static void fill_closed_streams(void)
{
	for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
		if (fcntl(stream, F_GETFD) < 0)
			(void)open("/dev/null", O_RDONLY);
}

static size_t list_jobs(const struct request *request, struct job **jobs)
{
	size_t count = 0;
	for (size_t column = 0; column < request_columns(request); column++) {
		for (size_t i = 0; i < request->line_count; i++) {
			struct job job = request->lines[i];
			if (request->library_count)
				job.options.library = column_library(request, column);
			if (request->thread_count_count)
				job.options.threads = column_threads(request, column);
			APPEND(*jobs, count, job);
		}
	}
	return count;
}

static void give_up_emitting(int number)
{
	static const char text[] = OWN_CLIENT ": timed out; --timeout sets the limit\n";
	(void)number;
	(void)!write(STDERR_FILENO, text, sizeof text - 1);
	_exit(EXIT_FAILURE);
}

/* The program is printed only once it is whole. */
static int emit_c(const struct job *job)
{
	struct problem problem;
	struct memstream program;
	if (job->options.verify) {
		print_message("--emit-c makes no call for --verify to check");
		return EXIT_USAGE;
	}
	signal(SIGALRM, give_up_emitting);
	alarm((unsigned)fmin(ceil(job->options.timeout_s), INT32_MAX));
	FILE *stream = memstream_open(&program);
	bool emitted = job_emit(job, stream, &problem);
	alarm(0);
	char *text = memstream_close(&program);
	if (emitted && (fputs(text, stdout) < 0 || fflush(stdout) != 0))
		emitted = FAIL(&problem, "cannot write the program: %s", strerror(errno));
	free(text);
	if (!emitted)
		print_message("%s", problem.text);
	return emitted ? EXIT_SUCCESS : EXIT_USAGE;
}

/* A progress line would overwrite a table's unfinished row, unless the table goes to a file. */
static bool wants_progress(const struct results *results)
{
	struct stat output;
	return results->count > 1 && takes_escapes(stderr) &&
	       (!results_are_a_table(results) ||
		(fstat(STDOUT_FILENO, &output) == 0 && S_ISREG(output.st_mode)));
}

/* Gives false, after saying why, if there are no results or they cannot be written. */
static bool run_and_print(struct results *results)
{
	bool shows_progress = wants_progress(results);
	for (size_t position = 0; position < results->count; position++) {
		size_t index = results_job_at(results, position);
		struct short_text done;
		snprintf(done.text, sizeof done.text, "%zu/%zu", position + 1, results->count);
		if (shows_progress)
			show_progress(&results->jobs[index], done.text);
		bool finished = workers_run(index);
		if (shows_progress)
			clear_progress();
		if (!finished)
			break;
		if (results->count == 1 && results->outcomes->state == JOB_REFUSED) {
			print_message("%s", results->outcomes->problem.text);
			return false;
		}
		print_result(results, index);
		if (!flush_results(results))
			return false;
	}
	print_results_end(results);
	return flush_results(results);
}

static int status_of(const struct results *results)
{
	bool has_failure = false;
	size_t asked = 0;
	size_t unverified = 0;
	for (size_t i = 0; i < results->count; i++) {
		const struct outcome *outcome = &results->outcomes[i];
		has_failure |= outcome->state != JOB_RAN || outcome->verdict.kind == VERDICT_WRONG;
		if (outcome->state != JOB_RAN || !results->jobs[i].options.verify)
			continue;
		asked++;
		unverified += outcome->verdict.kind == VERDICT_NOT_VERIFIED;
	}
	if (unverified)
		print_message("%zu of %zu result%s could not be verified", unverified, asked,
			      plural(asked));
	if (results->request->has_bad_lines)
		return EXIT_USAGE;
	if (has_failure)
		return EXIT_FAILURE;
	return asked && unverified == asked ? EXIT_NOTHING_VERIFIED : EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
	static struct request request;
	static struct job *jobs;
	static struct results results;
	struct sample sample;

	(void)argc;
	fill_closed_streams();
	request_parse(&request, argv + 1);
	bool is_follower = ranks_prepare(&request);
	bool is_sampled = request_wants_sample(&request);
	if (is_sampled)
		sample_plan(&sample, &request);
	size_t count = list_jobs(&request, &jobs);
	if (request.emit_c && count == 1)
		return emit_c(jobs);
	if (request.emit_c) {
		print_message("--emit-c takes one line, one --lib and one --threads");
		return EXIT_USAGE;
	}
	results = (struct results){stdout, &request, jobs,
				   workers_start(jobs, count, request_columns(&request)),
				   .count = count};
	if (is_follower)
		return ranks_follow(&results);
	bool printed =
		is_sampled ? run_sample(&sample, &request, &results) : run_and_print(&results);
	int ending_signal = workers_finish();
	if (ending_signal) {
		signal(ending_signal, SIG_DFL);
		raise(ending_signal);
	}
	return printed ? status_of(&results) : EXIT_USAGE;
}
