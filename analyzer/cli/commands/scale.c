#include "view/scale.h"
#include "base/message.h"
#include "cli/gate_options.h"
#include "cli/output.h"
#include "cli/sweep.h"
#include "common/base/allocate.h"
#include "common/base/count.h"
#include "common/base/safe_text.h"
#include "common/base/secrets.h"
#include "common/format/trace_identity.h"
#include "export/scale_page.h"
#include "input/trace/file.h"
#include "input/trace/run_files.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define FORMAT_HTML (FORMAT_CSV + 1)
#define DEFAULT_THRESHOLD 1.2
#define DEFAULT_STEPS 4
#define MOST_SIZES 1000
#define MOST_REPEATS 1000
/* Above this, neighbouring sizes have logarithms too close to tell apart. */
#define LARGEST_SIZE UINT64_C(1000000000000)

static const char usage[] =
	"Usage: diag-analyze scale [OPTIONS] SIZES -- PROGRAM [ARGUMENT...]\n"
	"       diag-analyze scale [OPTIONS] N=INPUT...\n"
	"\n"
	"Runs a program at each size, with the size in place of {N}, and fits each function's\n"
	"calls, flops and time to a power of it. An input is a trace, a run's directory or a log.\n"
	"\n"
	"Sizes:\n"
	"  --begin N --end N [--step N]  both ends count; about five sizes if there is no step\n"
	"  --sizes N,N,N...\n"
	"\n"
	"Running:\n"
	"  --template FILE               an input deck with {N} in it; the program gets the path\n"
	"                                in place of {DECK}, or else the text on standard input\n"
	"  --deck PATH                   put the deck there, for a program with a fixed name for "
	"it\n"
	"  --repeat N                    run each size N times, and take the least\n"
	"  --keep DIRECTORY              keep the traces, in a folder for each run\n"
	"\n"
	"Results:\n"
	"  --threshold EXPONENT          a gated fit at or over it fails (1.2)\n"
	"  --metric calls,flops,time     what is gated (calls,flops)\n"
	"  --quiet                       only the fits that fail\n"
	"  --values                      show the points\n"
	"  --select GLOB[,GLOB...]       only these functions or families\n"
	"  --levels N                    only calls down to this level; 1 is the program's own\n"
	"  --format text|json|csv|html   html is a page with log-log plots\n"
	"  -o, --output FILE\n"
	"\n"
	"Exits 1 if a fit fails, and 2 if a run failed or nothing that is gated could be fitted.\n";

static _Noreturn void refuse(const char *reason)
{
	print_message("%s", reason);
	exit_for_usage();
}

static uint64_t whole_number(const char *text, size_t length, const char *what, uint64_t most)
{
	char *end;
	uint64_t number = strtoull(text, &end, 10);
	if (!isdigit((unsigned char)*text) || end != text + length || number < 1 || number > most) {
		print_message("%s: expected a whole number from 1 to %" PRIu64 ", not \"%.*s\"",
			      what, most, (int)length, text);
		exit_for_usage();
	}
	return number;
}

/* 0 if it was not given. */
static uint64_t number_option(const struct options *options, const char *flag, uint64_t most)
{
	const char *given = own_option(options, flag + strlen("--"));
	return given ? whole_number(given, strlen(given), flag, most) : 0;
}

static size_t add_size(struct growth *growth, uint64_t n)
{
	size_t index = growth_add_size(growth, n);
	if (growth->size_count > MOST_SIZES) {
		print_message("there may be at most %d sizes", MOST_SIZES);
		exit_for_usage();
	}
	return index;
}

static void read_sizes(const struct options *options, struct growth *growth)
{
	uint64_t begin = number_option(options, "--begin", LARGEST_SIZE);
	uint64_t end = number_option(options, "--end", LARGEST_SIZE);
	uint64_t step = number_option(options, "--step", LARGEST_SIZE);
	const char *list = own_option(options, "sizes");
	if (list ? begin || end || step : !begin || !end)
		refuse("scale needs either --begin and --end, or --sizes");
	if (list) {
		do {
			size_t length = strcspn(list, ",");
			add_size(growth, whole_number(list, length, "--sizes", LARGEST_SIZE));
			list += length;
		} while (*list++);
		return;
	}
	if (end < begin)
		refuse("--end is less than --begin");
	if (!step)
		step = end - begin < DEFAULT_STEPS ? 1 : (end - begin) / DEFAULT_STEPS;
	for (uint64_t n = begin; n <= end; n += step)
		add_size(growth, n);
}

/* Whether the report may show an argument, or must hide it as a possible secret. An argument with
 * {N} in it is judged by what the program received at the first size. */
static bool is_harmless_value(const char *value, const void *first_size)
{
	char *filled = sweep_fill_in(value, *(const uint64_t *)first_size);
	bool is_harmless = strcmp(value, DECK_MARK) == 0 || is_plain_number(filled) ||
			   path_exists(filled, NULL);
	free(filled);
	return is_harmless;
}

static char *command_text(char *const *argv, uint64_t first_size)
{
	struct memstream given;
	memstream_open(&given);
	for (char *const *word = argv; *word; word++)
		fwrite(*word, 1, strlen(*word) + 1, given.stream);
	const char *words = memstream_close(&given);
	size_t length = given.length;
	size_t room = SAFE_ARGUMENTS_ROOM(length);
	char *safe = allocate(room);
	if (!keeps_all_arguments()) {
		length = safe_arguments(&(struct argument_filter){is_harmless_value, &first_size},
					words, length, safe, room);
		words = safe;
	}
	struct memstream command;
	FILE *out = memstream_open(&command);
	for (size_t at = 0; at < length; at += strlen(words + at) + 1) {
		fputs(at ? " " : "", out);
		print_shell_word(out, words + at);
	}
	free(safe);
	free(given.text);
	return memstream_close(&command);
}

static bool is_same_file(const char *one, const char *other)
{
	struct stat a;
	struct stat b;
	return one && other && stat(one, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
	       a.st_ino == b.st_ino;
}

static bool measure_program(struct options *options, struct scale_report *report)
{
	struct sweep sweep = {
		.argv = options->operands,
		.template_path = own_option(options, "template"),
		.deck_path = own_option(options, "deck"),
		.kept_folder = own_option(options, "keep"),
		.repeats = number_option(options, "--repeat", MOST_REPEATS),
		.is_quiet = report->is_quiet,
	};
	sweep.repeats = sweep.repeats ? sweep.repeats : 1;
	read_sizes(options, &report->growth);
	if (sweep.kept_folder && !*sweep.kept_folder)
		refuse("--keep needs a directory");
	if (is_same_file(options->output, sweep.template_path))
		refuse("the output is the template; not writing over it");
	report->command = command_text(sweep.argv, report->growth.sizes[0].n);
	/* The output is checked again after the runs, since --keep may have put a trace there. */
	bool done = sweep_prepare(&sweep) && output_check(options) &&
		    sweep_run(&sweep, &report->growth) && output_check(options) &&
		    output_open(options, &(struct inputs){0});
	free(sweep.template);
	return done;
}

struct given_run {
	uint64_t n;
	char **paths;
	size_t path_count;
	bool is_trace;
	struct trace_header header; /* of the first path */
};

static bool belongs_to(const struct given_run *run, const struct given_run *given)
{
	uint64_t job = run->header.job;
	bool is_other_job =
		trace_rank_may_repeat(&run->header) && run->header.rank == given->header.rank;
	return run->n == given->n && run->is_trace && given->is_trace &&
	       trace_is_of_run(&given->header, run->header.run, is_other_job ? 0 : job);
}

/* Traces that have the same size and come from the same run are its processes, and are read
 * together. Any other input at that size is a repeat of the measurement. */
static void add_operand(struct given_run **runs, size_t *count, char *operand)
{
	char *equals = strchr(operand, '=');
	if (!equals || !equals[1]) {
		print_message("%s: expected N=INPUT, or a program after --", operand);
		exit_for_usage();
	}
	struct given_run given = {
		.n = whole_number(operand, equals - operand, operand, LARGEST_SIZE)};
	struct stat status;
	given.is_trace = stat(equals + 1, &status) == 0 && S_ISREG(status.st_mode) &&
			 trace_peek(equals + 1, &given.header);
	size_t end = *count;
	while (end > 0 && !belongs_to(&(*runs)[end - 1], &given))
		end--;
	if (end == 0)
		APPEND(*runs, *count, given);
	struct given_run *run = &(*runs)[(end ? end : *count) - 1];
	APPEND(run->paths, run->path_count, equals + 1);
}

static bool read_given_run(const struct options *options, struct growth *growth,
			   const struct given_run *run)
{
	struct inputs inputs;
	bool done = inputs_open(&inputs, run->paths, run->path_count);
	if (done && options->output && inputs_include_file(&inputs, options->output)) {
		print_message("%s is an input; not writing over it", options->output);
		done = false;
	}
	if (done) {
		growth_add_run(growth, add_size(growth, run->n), &inputs, false);
		mention_what_run_lacks(&inputs, run->n);
	}
	inputs_close(&inputs);
	return done;
}

static bool measure_inputs(struct options *options, struct growth *growth)
{
	static const char *const for_programs[] = {"begin",    "end",  "step",	 "sizes",
						   "template", "deck", "repeat", "keep"};
	for (size_t i = 0; i < COUNT(for_programs); i++) {
		if (own_option(options, for_programs[i])) {
			print_message("--%s needs a program, after --", for_programs[i]);
			exit_for_usage();
		}
	}
	struct given_run *runs = NULL;
	size_t count = 0;
	for (size_t i = 0; i < options->operand_count; i++)
		add_operand(&runs, &count, options->operands[i]);
	for (size_t i = 0; i < count; i++)
		add_size(growth, runs[i].n);
	bool done = true;
	for (size_t i = 0; i < count; i++) {
		done = done && read_given_run(options, growth, &runs[i]);
		free(runs[i].paths);
	}
	free(runs);
	return done && output_open(options, &(struct inputs){0});
}

/* The page has no list of failed runs, so they go in its table of what was not fitted. */
static void print_page(FILE *out, const struct scale_report *report)
{
	cJSON *results = scale_json(report);
	cJSON *unfitted = json_member(results, "unfitted");
	for (size_t i = 0; i < report->growth.size_count; i++) {
		const struct problem_size *size = &report->growth.sizes[i];
		if (!size->failure)
			continue;
		char *name = format_text("the run at n = %" PRIu64, size->n);
		cJSON *row = json_append_object(unfitted);
		json_add(row, "name", json_text(name));
		json_add(row, "reason", json_text(size->failure));
		free(name);
	}
	print_scale_page(out, results);
	cJSON_Delete(results);
}

/* Gives the exit status. If a run failed, or no gated metric could be fitted, that is an error and
 * not a pass. */
static int verdict(const struct scale_report *report)
{
	const struct growth *growth = &report->growth;
	size_t gated = 0;
	size_t failing = 0;
	size_t unfitted = 0;
	size_t usable = growth->size_count;
	for (size_t i = 0; i < growth->fit_count; i++) {
		gated += fit_is_gated(report, &growth->fits[i]);
		failing += fit_fails(report, &growth->fits[i]);
		unfitted += growth->fits[i].metric == METRIC_COUNT;
	}
	for (size_t i = 0; i < growth->size_count; i++) {
		if (!growth->sizes[i].failure)
			continue;
		usable--;
		print_message("n = %" PRIu64 " failed and is left out: %s", growth->sizes[i].n,
			      growth->sizes[i].failure);
	}
	if (usable < FEWEST_POINTS)
		print_message("nothing was fitted: fewer than three points");
	else if (gated == 0)
		print_message("nothing that is gated could be fitted");
	else if (unfitted > 0 && report->is_quiet)
		print_message("absent at some sizes, so not gated: %zu function%s", unfitted,
			      plural(unfitted));
	if (failing > 0)
		print_message("at or over the threshold of %g: %zu of %zu gated fit%s",
			      report->threshold, failing, gated, plural(gated));
	if (gated == 0 || usable < growth->size_count)
		return EXIT_USAGE;
	return failing ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int execute(struct options *options)
{
	struct scale_report report = {
		.growth.selection = &options->view.selection,
		.threshold = read_limit_option(options, "threshold", "", DEFAULT_THRESHOLD),
		.shows_values = own_option(options, "values") != NULL,
		.is_quiet = own_option(options, "quiet") != NULL,
	};
	read_metric_option(options, "calls,flops", report.gated);
	bool has_program = options->operands_before_dashes < options->operand_count;
	if (options->operand_count == 0 || (has_program && options->operands_before_dashes > 0))
		refuse("scale needs either a program after --, or inputs as N=INPUT");

	int status = EXIT_USAGE;
	if (has_program ? measure_program(options, &report)
			: measure_inputs(options, &report.growth)) {
		growth_fit(&report.growth);
		if ((int)options->view.format == FORMAT_HTML)
			print_page(options->view.out, &report);
		else
			print_scale(&options->view, &report);
		if (output_close(options))
			status = verdict(&report);
	}
	growth_release(&report.growth);
	free(report.command);
	return status;
}

const struct command scale_command = {
	.name = "scale",
	.summary = "how calls, flops and time grow with the size of a problem",
	.shared_options = TAKES_LEVELS,
	.execute = execute,
	.may_run_program = true,
	.formats = "text|json|csv|html",
	.usage = usage,
	.own_options = {{"begin", "N"},
			{"end", "N"},
			{"step", "N"},
			{"sizes", "N"},
			{"template", "FILE"},
			{"deck", "FILE"},
			{"repeat", "N"},
			{"keep", "FILE"},
			{"threshold", "EXPONENT"},
			{"metric", "calls|flops|time"},
			{.name = "values"},
			{.name = "quiet"}},
};
