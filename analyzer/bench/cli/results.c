#include "bench/cli/results.h"

#include "base/json.h"
#include "base/message.h"
#include "bench/cli/compare.h"
#include "bench/cli/outcome_text.h"
#include "common/base/safe_text.h"
#include "common/call/call_text.h"

#include <errno.h>
#include <math.h>
#include <string.h>

static double gflops_of(const struct routine *routine, const struct outcome *outcome)
{
	return outcome->median_ns
		       ? routine_flops(routine, outcome->inputs) / (double)outcome->median_ns
		       : NAN;
}

static const uint64_t *outputs_of(const struct outcome *outcome)
{
	return outcome->state == JOB_RAN || outcome->state == JOB_FAILED ? outcome->outputs : NULL;
}

static struct short_text checksum_text(const struct outcome *outcome)
{
	struct short_text checksum = {""};
	if (outputs_of(outcome))
		snprintf(checksum.text, sizeof checksum.text, "%08" PRIx32, outcome->checksum);
	return checksum;
}

static void print_supplied(FILE *out, const char *label, const struct routine *routine,
			   const struct outcome *outcome, uint64_t chosen)
{
	if (!chosen)
		return;
	fprintf(out, "  %-9s", label);
	print_inputs(out, routine, outcome->inputs, chosen);
	fputc('\n', out);
}

static void print_text(FILE *out, const struct job *job, const struct outcome *outcome)
{
	const struct routine *routine = job->line.function->routine;
	fputs(routine->name, out);
	print_inputs(out, routine, outcome->inputs, routine->shape_words);
	print_values(out, " -> ", routine, outputs_of(outcome), true, 0);
	fputc('\n', out);
	if (outcome->served_by) {
		fprintf(out, "  %-10s", "library");
		print_libraries_used(out, outcome);
		fputc('\n', out);
	}
	print_supplied(out, "defaults", routine, outcome, outcome->defaulted);
	print_supplied(out, "queried", routine, outcome, outcome->queried);
	if (outputs_of(outcome))
		fprintf(out, "  %-10s%s\n", "checksum", checksum_text(outcome).text);
	if (outcome->state != JOB_RAN) {
		fprintf(out, "  %-10s", state_name(outcome));
		print_plain(out, outcome->problem.text);
		fputc('\n', out);
		return;
	}
	fprintf(out, "  %-10smin %s, median %s, spread %.1f%% over %" PRIu64 " call%s", "time",
		duration_text(outcome->min_ns).text, duration_text(outcome->median_ns).text,
		100 * outcome->spread, outcome->iterations, plural(outcome->iterations));
	if (!isnan(gflops_of(routine, outcome)))
		fprintf(out, "; %.2f GFLOP/s", gflops_of(routine, outcome));
	fputc('\n', out);
	if (job->options.verify) {
		fprintf(out, "  %-10s%s: ", "verify", verdict_name(&outcome->verdict));
		print_plain(out, outcome->verdict.text);
		fputc('\n', out);
	}
}

static cJSON *values_json(const struct routine *routine, const uint64_t *words, bool outputs,
			  uint64_t inputs)
{
	cJSON *object = cJSON_CreateObject();
	FOR_EACH_FIELD(field, routine)
		if (is_chosen(field, outputs, inputs))
			json_add(object, field->name,
				 json_value(field_value(routine, field, words)));
	return object;
}

static cJSON *outcome_json(const struct job *job, const struct outcome *outcome, double ratio)
{
	const struct routine *routine = job->line.function->routine;
	bool ran = outcome->state == JOB_RAN;
	cJSON *object = cJSON_CreateObject();
	json_add(object, "line", json_time(job->line_number, job->line_number > 0));
	json_add(object, "name", json_text(routine->name));
	json_add(object, "args", json_shape_arguments(routine, outcome->inputs));
	json_add(object, "defaults",
		 values_json(routine, outcome->inputs, false, outcome->defaulted));
	json_add(object, "queried", values_json(routine, outcome->inputs, false, outcome->queried));
	json_add(object, "outputs", values_json(routine, outputs_of(outcome), true, 0));
	json_add(object, "lib", json_text(job->options.library));
	json_add(object, "threads",
		 json_time((uint64_t)job->options.threads, job->options.threads > 0));
	json_add(object, "library", json_text(outcome->served_by));
	json_add(object, "blas", json_text(outcome->blas));
	json_add(object, "fallback", cJSON_CreateBool(outcome->is_fallback));
	json_add(object, "status", json_text(state_name(outcome)));
	json_add(object, "message", json_text(ran ? NULL : outcome->problem.text));
	json_add(object, "checksum",
		 json_text(outputs_of(outcome) ? checksum_text(outcome).text : NULL));
	json_add(object, "calls", json_count(job->traced.calls));
	json_add(object, "weight", json_measure(job->weight));
	json_add(object, "level", json_count(job->traced.level));
	json_add(object, "traced_ns", json_time(job->traced.total_ns, job->traced.total_ns > 0));
	json_add(object, "iterations", json_count(outcome->iterations));
	json_add(object, "min_ns", json_time(outcome->min_ns, ran));
	json_add(object, "median_ns", json_time(outcome->median_ns, ran));
	json_add(object, "spread", json_measure(ran ? outcome->spread : NAN));
	json_add(object, "gflops", json_measure(gflops_of(routine, outcome)));
	json_add(object, "ratio", json_measure(ratio));
	if (job->options.verify) {
		json_add(object, "verify", json_text(verdict_name(&outcome->verdict)));
		json_add(object, "verify_message", json_text(ran ? outcome->verdict.text : NULL));
	}
	return object;
}

static void print_time_cell(FILE *out, uint64_t ns, bool is_measured)
{
	fputc(',', out);
	if (ns || is_measured)
		fprintf(out, "%" PRIu64, ns);
}

static void print_real_cell(FILE *out, double number)
{
	fputc(',', out);
	if (!isnan(number))
		fprintf(out, "%.6g", number);
}

static void print_values_cell(FILE *out, const struct routine *routine, const uint64_t *words,
			      bool outputs, uint64_t inputs)
{
	struct memstream cell;
	fputc(',', out);
	print_values(memstream_open(&cell), "", routine, words, outputs, inputs);
	memstream_to_csv_cell(&cell, out);
}

static const char csv_header[] =
	"line,name,args,defaults,queried,outputs,lib,library,blas,fallback,status,message,calls,"
	"level,iterations,min_ns,median_ns,spread,gflops,ratio,verify,verify_message,checksum,"
	"threads,weight\n";

static void print_csv(FILE *out, const struct job *job, const struct outcome *outcome, double ratio)
{
	const struct routine *routine = job->line.function->routine;
	bool ran = outcome->state == JOB_RAN;
	fprintf(out, "%.0" PRIu64, job->line_number);
	print_next_csv_cell(out, routine->name);
	print_values_cell(out, routine, outcome->inputs, false, routine->shape_words);
	print_values_cell(out, routine, outcome->inputs, false, outcome->defaulted);
	print_values_cell(out, routine, outcome->inputs, false, outcome->queried);
	print_values_cell(out, routine, outputs_of(outcome), true, 0);
	print_next_csv_cell(out, job->options.library);
	print_next_csv_cell(out, outcome->served_by);
	print_next_csv_cell(out, outcome->blas);
	print_next_csv_cell(out, outcome->is_fallback ? "true" : "false");
	print_next_csv_cell(out, state_name(outcome));
	print_next_csv_cell(out, ran ? NULL : outcome->problem.text);
	fprintf(out, ",%" PRIu64 ",%" PRIu32 ",%" PRIu64, job->traced.calls, job->traced.level,
		outcome->iterations);
	print_time_cell(out, outcome->min_ns, ran);
	print_time_cell(out, outcome->median_ns, ran);
	print_real_cell(out, ran ? outcome->spread : NAN);
	print_real_cell(out, gflops_of(routine, outcome));
	print_real_cell(out, ratio);
	print_next_csv_cell(out, job->options.verify ? verdict_name(&outcome->verdict) : NULL);
	print_next_csv_cell(out, outcome->verdict.text);
	print_next_csv_cell(out, checksum_text(outcome).text);
	fprintf(out, ",%.0" PRId64 ",%.7g\n", job->options.threads, job->weight);
}

size_t results_job_at(const struct results *results, size_t position)
{
	size_t columns = request_columns(results->request);
	if (!results_are_a_table(results))
		return position;
	return position % columns * results->request->line_count + position / columns;
}

void print_results_start(struct results *results)
{
	if (results->has_started)
		return;
	results->has_started = true;
	if (results->request->format == FORMAT_JSON)
		fputs("{\"results\":[", results->out);
	else if (results->request->format == FORMAT_CSV)
		fputs(csv_header, results->out);
	else if (results_are_a_table(results))
		print_comparison_start(results->out, results->request);
}

void print_result(struct results *results, size_t index)
{
	const struct request *request = results->request;
	const struct job *job = &results->jobs[index];
	const struct outcome *outcome = &results->outcomes[index];
	double ratio = ratio_to_first(request, results->outcomes, index);
	print_results_start(results);
	results->printed++;
	if (request->format == FORMAT_JSON)
		json_print_element(results->out, index, outcome_json(job, outcome, ratio));
	else if (request->format == FORMAT_CSV)
		print_csv(results->out, job, outcome, ratio);
	else if (results_are_a_table(results))
		print_comparison_cell(results->out, request, results->outcomes, index);
	else
		print_text(results->out, job, outcome);
}

void print_results_end(struct results *results)
{
	const struct request *request = results->request;
	print_results_start(results);
	if (request->format == FORMAT_JSON) {
		fputs("\n]", results->out);
		print_totals_as_json(results->out, request, results->outcomes);
		fputs("}\n", results->out);
	} else if (results_are_a_table(results)) {
		/* A row that was begun still needs its name. */
		for (size_t position = results->printed; position % request_columns(request);
		     position++)
			print_comparison_cell(results->out, request, results->outcomes,
					      results_job_at(results, position));
		print_comparison_end(results->out, request, results->outcomes);
	} else if (request->format == FORMAT_TEXT && request->file) {
		print_projected_total(results->out, request, results->outcomes);
	}
}

bool flush_results(const struct results *results)
{
	if (fflush(results->out) == 0 && !ferror(results->out))
		return true;
	print_message("cannot write the results: %s", strerror(errno));
	return false;
}
