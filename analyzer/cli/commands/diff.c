#include "view/diff.h"
#include "base/message.h"
#include "cli/gate_options.h"
#include "cli/output.h"
#include "model/balance.h"
#include "view/caveats.h"

#include <math.h>
#include <stdlib.h>

static const char usage[] =
	"Usage: diag-analyze diff [OPTIONS] A B\n"
	"\n"
	"Shows what changed from A to B, by source line, call path and shape, and how their "
	"libraries\n"
	"and settings differ. Each is a trace, a run's directory or a vendor's log.\n"
	"\n"
	"Options:\n"
	"  --fail-above PERCENT         exit 1 if the total of the outermost calls grew by more\n"
	"  --metric calls,flops,time    the totals that are gated (time)\n"
	"  --select GLOB[,GLOB...]      only these functions or families, in the gate too\n"
	"  --levels N                   only calls down to this level; 1 is the program's own\n"
	"  --top N                      the N largest changes of each kind\n"
	"  --all                        show every row in text\n"
	"  --format text|json|csv\n"
	"  -o, --output FILE\n"
	"\n"
	"The gate exits 2 if it cannot tell: a run is incomplete, or a total is unknown.\n";

struct gate {
	double percent; /* NaN if there is no gate */
	bool metrics[METRIC_COUNT];
};

/* A rank that makes no call writes no trace. So missing ranks are suspicious only if the two runs
 * have the same job size and different numbers of traces. */
static bool have_as_many_ranks(const struct diff_report *report, const struct inputs *inputs)
{
	struct balance before = balance_of(&inputs[BEFORE]);
	struct balance after = balance_of(&inputs[AFTER]);
	bool agree = before.job_size != after.job_size || before.count == after.count;
	if (!agree)
		print_message("%s has %zu of the job's %" PRIu64 " ranks, and %s has %zu",
			      report->names[BEFORE], before.count, before.job_size,
			      report->names[AFTER], after.count);
	balance_release(&before);
	balance_release(&after);
	return agree;
}

static bool are_whole_runs(const struct diff_report *report, const struct inputs *inputs)
{
	bool are_whole = have_as_many_ranks(report, inputs);
	for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
		const struct compared_run *run = &report->comparison.runs[side];
		const char *reason = why_run_is_partial(&inputs[side], run->has_fatal_call, false);
		if (reason)
			print_message("%s may not be a whole run: %s", report->names[side], reason);
		are_whole &= !reason;
	}
	return are_whole;
}

static void mention_limits(const struct diff_report *report, const struct inputs *inputs)
{
	for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
		if (!report->comparison.has_device_time && inputs_have_device_time(&inputs[side]))
			print_message("only %s has device time, so host times are compared",
				      report->names[side]);
		if (report->comparison.runs[side].has_pooled_calls)
			print_message(
				"%s pools some shapes, which may look new or vanished for that "
				"reason",
				report->names[side]);
		warn_of_caveats(&inputs[side]);
	}
}

/* A run that lacks some of its device time would look faster than it was. */
static bool are_wholly_timed(const struct diff_report *report, const struct inputs *inputs)
{
	for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
		for (size_t i = 0; i < inputs[side].count; i++) {
			if (report->comparison.has_device_time &&
			    inputs_process(&inputs[side], i)->untimed_launches > 0) {
				print_message(
					"cannot gate on time: %s lacks some of its device time",
					report->names[side]);
				return false;
			}
		}
	}
	return true;
}

static int judge_metric(const struct comparison *comparison, enum metric metric, double limit)
{
	double percent = growth_of_total(comparison, metric);
	const char *name = metric_names[metric];
	if (isnan(percent)) {
		bool has_counted_calls = comparison->runs[BEFORE].shapes.counted_calls > 0 ||
					 comparison->runs[AFTER].shapes.counted_calls > 0;
		print_message(
			"cannot gate on %s, which an input does not tell; try --metric calls%s",
			name, has_counted_calls ? ", or trace with DIAGTRACE_DETAIL=all" : "");
		return EXIT_USAGE;
	}
	if (work_amount(&comparison->runs[BEFORE].total, metric) == 0 && percent == 0) {
		print_message("cannot gate on %s: neither run has any", name);
		return EXIT_USAGE;
	}
	if (isinf(percent))
		print_message("%s grew from nothing, which is above the limit of %g%%", name,
			      limit);
	else if (percent > limit)
		print_message("%s grew by %.4g%%, which is above the limit of %g%%", name, percent,
			      limit);
	return percent > limit ? EXIT_FAILURE : EXIT_SUCCESS;
}

/* Gives the exit status. A run that ended early looks fast, so it must not pass the gate. */
static int judge(const struct gate *gate, const struct diff_report *report,
		 const struct inputs *inputs)
{
	bool are_whole = are_whole_runs(report, inputs);
	if (isnan(gate->percent))
		return EXIT_SUCCESS;
	if (!are_whole) {
		print_message("cannot gate on part of a run");
		return EXIT_USAGE;
	}
	if (gate->metrics[METRIC_TIME] && !are_wholly_timed(report, inputs))
		return EXIT_USAGE;
	int worst = EXIT_SUCCESS;
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
		int status = gate->metrics[metric]
				     ? judge_metric(&report->comparison, metric, gate->percent)
				     : EXIT_SUCCESS;
		worst = status > worst ? status : worst;
	}
	return worst;
}

static int compare_and_judge(struct options *options, struct inputs *inputs,
			     const struct gate *gate)
{
	struct view *view = &options->view;
	/* output_open checks the output against only one set of inputs, so give it the set that
	 * includes the file. */
	bool names_second = options->output && inputs_include_file(&inputs[AFTER], options->output);
	if (!output_open(options, &inputs[names_second ? AFTER : BEFORE]))
		return EXIT_USAGE;
	struct diff_report report = {.names = options->operands};
	compare_runs(&report.comparison, inputs, &view->selection, view_collapses(view));
	report.system = compare_systems(inputs);
	print_diff(view, &report);
	bool is_written = output_close(options);
	mention_limits(&report, inputs);
	int status = judge(gate, &report, inputs);
	system_changes_free(&report.system);
	comparison_release(&report.comparison);
	return is_written ? status : EXIT_USAGE;
}

static int execute(struct options *options)
{
	struct gate gate = {.percent = read_limit_option(options, "fail-above", "%", NAN)};
	read_metric_option(options, "time", gate.metrics);
	if (options->operand_count != SIDE_COUNT) {
		print_message(
			"diff needs two inputs; for a run with several traces, give its directory");
		exit_for_usage();
	}
	if (isnan(gate.percent) && own_option(options, "metric")) {
		print_message("--metric says what --fail-above gates, and needs it");
		exit_for_usage();
	}
	struct inputs inputs[SIDE_COUNT] = {0};
	int status = EXIT_USAGE;
	if (inputs_open(&inputs[BEFORE], &options->operands[BEFORE], 1) &&
	    inputs_open(&inputs[AFTER], &options->operands[AFTER], 1))
		status = compare_and_judge(options, inputs, &gate);
	inputs_close(&inputs[BEFORE]);
	inputs_close(&inputs[AFTER]);
	return status;
}

const struct command diff_command = {
	.name = "diff",
	.summary = "what changed between two runs",
	.shared_options = TAKES_LEVELS | TAKES_TOP | TAKES_ALL,
	.execute = execute,
	.usage = usage,
	.own_options = {{"fail-above", "PERCENT"}, {"metric", "calls|flops|time"}},
};
