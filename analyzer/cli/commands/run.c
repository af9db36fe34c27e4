#include "base/message.h"
#include "cli/launch.h"
#include "cli/output.h"
#include "common/base/memstream.h"
#include "common/base/prefix.h"
#include "view/report.h"

#include <stdlib.h>
#include <strings.h>
#include <sys/wait.h>

static const char usage[] =
	"Usage: diag-analyze run [OPTIONS] -- PROGRAM [ARGUMENT...]\n"
	"\n"
	"Traces a program, prints its report and exits as it did.\n"
	"\n"
	"  --check nan              find the first NaN or Inf in the arrays of its calls\n"
	"  --capture WHAT           save the operands of some calls: errors, nan, FUNCTION or\n"
	"                           FUNCTION@N; may be repeated\n"
	"  --detail all             record tiny nested calls too, instead of counting them\n"
	"  --functions GLOBS        time these exported functions too, without their arguments\n"
	"  --patch                  trace static libraries and direct calls too (x86-64)\n"
	"  --gpu-time               time kernels and copies on an NVIDIA device\n"
	"\n"
	"The report takes --format, --select, --levels, --top, --dialect, --all, --redact and -o;\n"
	"see diag-analyze --help.\n";

/* Each option sets the preload's variable of the same name, which the program inherits. */
static bool set_variables(const struct options *options)
{
	const char *check = own_option(options, "check");
	if (check && strcasecmp(check, "nan") != 0 && strcasecmp(check, "off") != 0) {
		print_message("--check %s: expected nan|off", check);
		return false;
	}
	if (check)
		setenv("DIAGTRACE_CHECK", check, true);
	const char *detail = own_option(options, "detail");
	if (detail && strcasecmp(detail, "auto") != 0 && strcasecmp(detail, "all") != 0) {
		print_message("--detail %s: expected auto|all", detail);
		return false;
	}
	if (detail)
		setenv("DIAGTRACE_DETAIL", detail, true);
	const char *functions = own_option(options, "functions");
	if (functions)
		setenv("DIAGTRACE_FUNCTIONS", functions, true);
	if (own_option(options, "patch"))
		setenv("DIAGTRACE_PATCH", "1", true);
	if (own_option(options, "gpu-time"))
		setenv("DIAGTRACE_GPU_TIME", "1", true);
	if (options->repeated_count > 0) {
		struct memstream items;
		FILE *out = memstream_open(&items);
		for (size_t i = 0; i < options->repeated_count; i++)
			fprintf(out, "%s%s", i ? "," : "", options->repeated_values[i]);
		char *text = memstream_close(&items);
		setenv("DIAGTRACE_CAPTURE", text, true);
		free(text);
	}
	return true;
}

static int execute(struct options *options)
{
	if (!set_variables(options) || !output_check_for_run(options))
		return EXIT_USAGE;
	struct trace_list traces = {0};
	int status = launch_traced(&(struct launch){.argv = options->operands, .samples = true},
				   &traces);
	char **paths = paths_of(&traces);
	options->operands = paths;
	options->operand_count = traces.count;
	if (traces.count > 0 && (!output_check(options) ||
				 print_view_of_operands(options, view_report) == EXIT_USAGE)) {
		if (!has_prefix(paths[0], TRACE_IN_MEMORY))
			print_message("the run has no report, but %s is kept%s", paths[0],
				      traces.count > 1 ? ", with the other traces" : "");
		/* If the program failed too, its exit status is the more useful one. */
		status = status ? status : W_EXITCODE(EXIT_USAGE, 0);
	}
	free(paths);
	trace_list_free(&traces);
	exit_like(status);
}

const struct command run_command = {
	.name = "run",
	.summary = "trace a program, print its report and exit as it did",
	.shared_options = TAKES_LEVELS | TAKES_TOP | TAKES_DIALECT | TAKES_ALL | TAKES_REDACT,
	.execute = execute,
	.runs_program = true,
	.usage = usage,
	.own_options = {{"check", "nan|off"},
			{"capture", "errors|nan"},
			{"detail", "auto|all"},
			{"functions", "GLOBS"},
			{.name = "patch"},
			{.name = "gpu-time"}},
	.repeatable_option = "capture",
};
