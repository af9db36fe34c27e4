#include "bench/results.h"

#include "common/call_text.h"
#include "common/safe_text.h"
#include "view/json.h"

#include <math.h>

static const char *const states[] = {
	[JOB_WAITING] = "waiting", [JOB_RAN] = "ran",	      [JOB_FAILED] = "failed",
	[JOB_REFUSED] = "refused", [JOB_CRASHED] = "crashed",
};

static double gflops_of(const struct routine *routine, const struct outcome *outcome)
{
	return outcome->median_ns
		       ? routine_flops(routine, outcome->inputs) / (double)outcome->median_ns
		       : NAN;
}

static void print_names(FILE *out, const char *label, const struct routine *routine, uint64_t words)
{
	if (!words)
		return;
	fprintf(out, "  %-9s", label);
	FOR_EACH_FIELD(field, routine)
		if (field->role == FIELD_INPUT && (words >> field->word & 1))
			fprintf(out, " %s", field->name);
	fputc('\n', out);
}

static void print_text(FILE *out, const struct job *job, const struct outcome *outcome)
{
	const struct routine *routine = job->line.function->routine;
	struct call call = {job->line.function, .inputs = outcome->inputs,
			    .outputs = outcome->state <= JOB_FAILED ? outcome->outputs : NULL};
	fprintf(out, "%s ", routine->name);
	print_call_arguments(out, &call);
	fputc('\n', out);
	if (*outcome->served_by) {
		fprintf(out, "  %-10s", "library");
		print_plain(out, outcome->served_by);
		fputc('\n', out);
	}
	print_names(out, "defaults", routine, outcome->defaulted);
	print_names(out, "queried", routine, outcome->queried);
	if (outcome->state <= JOB_FAILED)
		fprintf(out, "  %-10s%08" PRIx32 "\n", "checksum", outcome->checksum);
	if (outcome->state != JOB_RAN) {
		fprintf(out, "  %-10s", states[outcome->state]);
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
}

static cJSON *outcome_json(const struct job *job, const struct outcome *outcome)
{
	const struct routine *routine = job->line.function->routine;
	cJSON *object = cJSON_CreateObject();
	json_add(object, "name", json_text(routine->name));
	json_add(object, "args", json_shape_arguments(routine, outcome->inputs));
	json_add(object, "library", json_text(*outcome->served_by ? outcome->served_by : NULL));
	json_add(object, "status", json_text(states[outcome->state]));
	json_add(object, "message",
		 json_text(outcome->state == JOB_RAN ? NULL : outcome->problem.text));
	char checksum[9];
	snprintf(checksum, sizeof checksum, "%08" PRIx32, outcome->checksum);
	json_add(object, "checksum", json_text(outcome->state <= JOB_FAILED ? checksum : NULL));
	json_add(object, "iterations", json_count(outcome->iterations));
	json_add(object, "min_ns", json_time(outcome->min_ns, outcome->state == JOB_RAN));
	json_add(object, "median_ns", json_time(outcome->median_ns, outcome->state == JOB_RAN));
	json_add(object, "gflops", json_measure(gflops_of(routine, outcome)));
	return object;
}

void print_results(FILE *out, const struct request *request, const struct job *jobs,
		   const struct outcome *outcomes, size_t count)
{
	if (request->format == FORMAT_JSON)
		fputs("{\"results\":[", out);
	for (size_t i = 0; i < count; i++) {
		if (request->format == FORMAT_JSON)
			json_print_element(out, i, outcome_json(&jobs[i], &outcomes[i]));
		else
			print_text(out, &jobs[i], &outcomes[i]);
	}
	if (request->format == FORMAT_JSON)
		fputs("\n]}\n", out);
}
