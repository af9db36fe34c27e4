#include "base/message.h"
#include "cli/output.h"
#include "common/base/count.h"
#include "export/chrome.h"
#include "export/folded.h"
#include "export/run_page.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
	"Usage: diag-analyze export --format chrome|folded|html [OPTIONS] [INPUT...]\n"
	"\n"
	"Formats:\n"
	"  chrome   a timeline of threads, ranks and GPU streams, as JSON for Perfetto\n"
	"  folded   self time for each line and call path, for flamegraph.pl and speedscope\n"
	"  html     one offline page of under 5 MB, to attach to a bug report\n"
	"\n"
	"Options:\n"
	"  -o, --output FILE            .json, .folded or .html also chooses the format\n"
	"  --select GLOB[,GLOB...]      only these functions or families\n"
	"  --levels N                   only calls down to this level; 1 is the program's own\n"
	"  --from TIME, --to TIME       chrome: only what overlaps this part of the run\n"
	"  --min-duration TIME          chrome: leave out what is shorter\n"
	"  --weight host|device|calls   folded: what a line's number is (host, in ns)\n"
	"  --no-lines                   folded: calls alone, without your source lines\n"
	"  --by thread|process|handle|site  folded, html: one tree for each\n"
	"  --dialect native|diag|rocm   html: which programs bench lines are for\n"
	"  --redact                     html: no user, host, home paths or source text\n"
	"\n"
	"A TIME has a unit: 250ns, 10us, 1.5ms, 2s, 5min, 1h.\n";

enum export_format {
	EXPORT_CHROME,
	EXPORT_FOLDED,
	EXPORT_HTML,
};

/* The values of this command's own options, for print_export, which is given only the view. */
static struct {
	enum export_format format;
	struct timeline_limits limits;
	enum folded_weight weight;
	bool omits_lines;
} request;

static enum export_format format_of(const struct options *options)
{
	static const char *const extensions[] = {".json", ".folded", ".html"};

	if (options->format)
		return (enum export_format)options->view.format;
	const char *extension = options->output ? strrchr(options->output, '.') : NULL;
	for (size_t i = 0; extension && i < COUNT(extensions); i++)
		if (strcmp(extension, extensions[i]) == 0)
			return (enum export_format)i;
	print_message("export needs --format chrome, folded or html");
	exit_for_usage();
}

static void refuse_unless(bool applies, bool is_given, const char *name, const char *formats)
{
	if (is_given && !applies) {
		print_message("--%s is for --format %s", name, formats);
		exit_for_usage();
	}
}

static uint64_t time_option(const struct options *options, const char *name, uint64_t otherwise)
{
	static const struct {
		const char *name;
		double ns;
	} units[] = {{"ns", 1}, {"us", 1e3}, {"ms", 1e6}, {"s", 1e9}, {"min", 60e9}, {"h", 3600e9}};

	const char *given = own_option(options, name);
	refuse_unless(request.format == EXPORT_CHROME, given, name, "chrome");
	if (!given)
		return otherwise;
	char *unit;
	double number = strtod(given, &unit);
	for (size_t i = 0; i < COUNT(units) && unit != given && number >= 0; i++) {
		bool has_unit = strcmp(unit, units[i].name) == 0 || (number == 0 && !*unit);
		if (has_unit && number * units[i].ns < (double)INT64_MAX)
			return (uint64_t)llround(number * units[i].ns);
	}
	print_message("--%s %s: expected a time with a unit, such as 10us, 1.5ms or 2s", name,
		      given);
	exit_for_usage();
}

static enum folded_weight weight_option(const struct options *options)
{
	static const char *const names[] = {
		[WEIGHT_HOST] = "host", [WEIGHT_DEVICE] = "device", [WEIGHT_CALLS] = "calls"};

	const char *given = own_option(options, "weight");
	refuse_unless(request.format == EXPORT_FOLDED, given, "weight", "folded");
	if (!given)
		return WEIGHT_HOST_OR_CALLS;
	for (size_t i = 0; i < COUNT(names); i++)
		if (strcmp(given, names[i]) == 0)
			return (enum folded_weight)i;
	print_message("--weight %s: expected host|device|calls", given);
	exit_for_usage();
}

static void print_export(struct view *view, struct inputs *inputs)
{
	if (request.format == EXPORT_CHROME)
		view->has_no_results = !print_chrome_trace(view, inputs, request.limits);
	else if (request.omits_lines)
		view->has_no_results = !print_folded_calls(view, inputs, request.weight);
	else if (request.format == EXPORT_FOLDED)
		view->has_no_results = !print_folded_stacks(view, inputs, request.weight);
	else
		print_run_page(view, inputs);
}

static int execute(struct options *options)
{
	struct view *view = &options->view;
	request.format = format_of(options);
	request.weight = weight_option(options);
	request.omits_lines = own_option(options, "no-lines");
	refuse_unless(request.format == EXPORT_FOLDED, request.omits_lines, "no-lines", "folded");
	request.limits = (struct timeline_limits){
		.from_ns = time_option(options, "from", 0),
		.to_ns = time_option(options, "to", UINT64_MAX),
		.shortest_ns = time_option(options, "min-duration", 0),
	};
	if (request.limits.from_ns >= request.limits.to_ns) {
		print_message("--to must be later than --from");
		exit_for_usage();
	}
	refuse_unless(request.format != EXPORT_CHROME, view->grouping, "by", "folded or html");
	refuse_unless(request.format == EXPORT_HTML, view->target, "dialect", "html");
	refuse_unless(request.format == EXPORT_HTML, view->redacts, "redact", "html");
	view->format = FORMAT_TEXT;
	return print_view_of_operands(options, print_export);
}

const struct command export_command = {
	.name = "export",
	.summary = "a timeline for Perfetto, folded stacks, or an HTML page",
	.shared_options = TAKES_LEVELS | TAKES_BY | TAKES_DIALECT | TAKES_REDACT,
	.needs_input = true,
	.execute = execute,
	.formats = "chrome|folded|html",
	.usage = usage,
	.own_options = {{"from", "TIME"},
			{"to", "TIME"},
			{"min-duration", "TIME"},
			{"weight", "host|device|calls"},
			{.name = "no-lines"}},
};
