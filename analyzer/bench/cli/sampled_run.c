#include "bench/cli/sampled_run.h"

#include "base/message.h"
#include "bench/cli/progress.h"
#include "bench/job/timing.h"
#include "bench/run/workers.h"
#include "common/base/allocate.h"
#include "common/base/text_style.h"
#include "common/call/call_text.h"

#include <stdlib.h>

#define MESSAGE_INTERVAL_NS UINT64_C(5000000000)
/* A line that hangs until its timeout must not use up the time of all the others. */
#define MOST_CHARGED_FOR_FAILURE_NS 500000000

struct sampled_run {
	const struct results *results;
	uint64_t *column_ns;
	uint64_t spent_ns; /* by the slowest column */
	uint64_t next_message_ns;
	size_t lines;
	bool is_on_terminal;
};

/* Gives false if a signal has asked diag-bench to end. */
static bool run_row(struct sampled_run *run, size_t row)
{
	const struct request *request = run->results->request;
	struct short_text position;
	snprintf(position.text, sizeof position.text, "%zu sampled, %.0f/%d s", run->lines,
		 (double)run->spent_ns / 1e9, SAMPLE_SECONDS);
	if (!run->is_on_terminal && now_ns() >= run->next_message_ns) {
		print_message("%zu line%s sampled, in %.0f of about %d s%s", run->lines,
			      plural(run->lines), (double)run->spent_ns / 1e9, SAMPLE_SECONDS,
			      request_columns(request) > 1 ? " for the slowest" : "");
		run->next_message_ns = now_ns() + MESSAGE_INTERVAL_NS;
	}
	for (size_t column = 0; column < request_columns(request); column++) {
		size_t index = column * request->line_count + row;
		if (run->is_on_terminal)
			show_progress(&run->results->jobs[index], position.text);
		uint64_t start = now_ns();
		bool finished = workers_run(index);
		uint64_t ns = now_ns() - start;
		if (run->is_on_terminal)
			clear_progress();
		if (!finished)
			return false;
		if (run->results->outcomes[index].state == JOB_TIMED_OUT &&
		    ns > MOST_CHARGED_FOR_FAILURE_NS)
			ns = MOST_CHARGED_FOR_FAILURE_NS;
		run->column_ns[column] += ns;
		if (run->column_ns[column] > run->spent_ns)
			run->spent_ns = run->column_ns[column];
	}
	run->lines++;
	return true;
}

static bool ran_everywhere(const struct results *results, size_t row)
{
	for (size_t i = row; i < results->count; i += results->request->line_count)
		if (results->outcomes[i].state != JOB_RAN)
			return false;
	return true;
}

/* The workers' jobs and outcomes must stay in place, so the results get copies. */
static void keep_replayed_lines(struct request *request, struct results *results)
{
	struct job *jobs = allocate(results->count * sizeof *jobs);
	struct outcome *outcomes = allocate(results->count * sizeof *outcomes);
	size_t count = 0;
	for (size_t i = 0; i < results->count; i++) {
		double weight = request->lines[i % request->line_count].weight;
		if (weight == 0)
			continue;
		jobs[count] = results->jobs[i];
		jobs[count].weight = weight;
		outcomes[count++] = results->outcomes[i];
	}
	size_t kept = 0;
	for (size_t i = 0; i < request->line_count; i++)
		if (request->lines[i].weight > 0)
			request->lines[kept++] = request->lines[i];
	request->line_count = kept;
	results->jobs = jobs;
	results->outcomes = outcomes;
	results->count = count;
}

/* Text is printed as it comes. JSON and CSV wait for the weights, which depend on where the sample
 * ends. */
bool run_sample(struct sample *sample, struct request *request, struct results *results)
{
	size_t columns = request_columns(request);
	bool is_text = request->format == FORMAT_TEXT;
	struct sampled_run run = {results, allocate(columns * sizeof *run.column_ns),
				  .next_message_ns = now_ns() + MESSAGE_INTERVAL_NS,
				  .is_on_terminal = takes_escapes(stderr)};
	print_message("sampling %zu lines for up to about %d s%s; --all replays every line",
		      request->sampled_from, SAMPLE_SECONDS,
		      request->thread_count_count > 1 ? " in each column"
		      : columns > 1		      ? " on each library"
						      : "");
	print_results_start(results);
	bool written = flush_results(results);
	for (size_t row;
	     written && sample_next(sample, run.spent_ns, &row) && run_row(&run, row);) {
		sample_take(sample, ran_everywhere(results, row));
		for (size_t column = 0; is_text && column < columns; column++)
			print_result(results, column * request->line_count + row);
		written = flush_results(results);
	}
	free(run.column_ns);
	sample_finish(sample, request);
	if (!written)
		return false;
	keep_replayed_lines(request, results);
	for (size_t i = 0; !is_text && i < results->count; i++)
		print_result(results, i);
	print_results_end(results);
	return flush_results(results);
}
