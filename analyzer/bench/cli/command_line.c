#include "bench/cli/command_line.h"

#include "base/message.h"
#include "bench/cli/job_words.h"
#include "bench/cli/line_file.h"
#include "common/base/allocate.h"
#include "common/base/version.h"

#include <errno.h>
#include <inttypes.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_TIMEOUT_S 600
#define LONGEST_BUDGET_NS 200000000
#define SHORTEST_BUDGET_NS 20000000
#define WHOLE_BUDGET_NS 10000000000

static const char usage[] =
	"Usage: diag-bench FUNCTION [--ARGUMENT VALUE...] [OPTIONS]\n"
	"       diag-bench -f FILE [OPTIONS]\n"
	"\n"
	"Makes and times a call to a numerical library, or each of the lines that\n"
	"`diag-analyze bench` prints. FILE may be - for standard input.\n"
	"\n"
	"  --lib PATH[:PATH...]      use these libraries; repeat the option to compare\n"
	"  --all                     replay every line of a file of over 200, not a sample\n"
	"  --iters N, --warmup N     timed calls, and untimed ones before them\n"
	"  --threads N               the library's thread count; repeat the option to compare\n"
	"  --timeout SECONDS         give up on a line after this long (600)\n"
	"  --seed N                  for the operands and the sample\n"
	"  --data FILE               operands that DIAGTRACE_CAPTURE saved\n"
	"  --verify                  check the results\n"
	"  --reference PATH[:PATH]   check them against these libraries, not Netlib's\n"
	"  --guard                   end each operand at a page that cannot be touched\n"
	"  --emit-c                  print a C program that makes the call\n"
	"  --format text|json|csv\n"
	"  -h, --help\n"
	"  --version\n";

static _Noreturn void exit_for_usage(const char *cause)
{
	print_message("%s", cause);
	exit(EXIT_USAGE);
}

/* Only paths are checked. The loader searches for a name that has no slash. */
static void require_files(const char *list)
{
	for (const char *next = list; next && *next; next += *next == ':') {
		char *path = checked(strndup(next, strcspn(next, ":")));
		if (strchr(path, '/') && access(path, R_OK) != 0)
			exit_for_usage(format_text("cannot load %s: %s", path, strerror(errno)));
		next += strlen(path);
		free(path);
	}
}

/* OpenBLAS and MKL start no more threads than there are processors, whatever they are asked for. */
static void check_thread_counts(const struct request *request)
{
	cpu_set_t allowed;
	if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
		return;
	for (size_t i = 0; i < request->thread_count_count; i++)
		if (request->thread_counts[i] > CPU_COUNT(&allowed))
			print_message("--threads %" PRId64
				      " is more than the processors available (%d), "
				      "so the library may use fewer",
				      request->thread_counts[i], CPU_COUNT(&allowed));
}

void request_parse(struct request *request, char **arguments)
{
	const struct job defaults = {
		.options = {.warmups = 1, .seed = 1, .timeout_s = DEFAULT_TIMEOUT_S},
		.traced = {.calls = 1, .level = 1},
		.weight = 1};
	for (char **word = arguments; *word; word++) {
		if (strcmp(*word, "-h") == 0 || strcmp(*word, "--help") == 0)
			exit(fputs(usage, stdout) < 0);
		if (strcmp(*word, "--version") == 0)
			exit(puts(OWN_CLIENT " " DIAGTRACE_VERSION) < 0);
	}
	*request = (struct request){0};
	struct job job = defaults;
	struct problem problem;
	if (!parse_words(request, &job, arguments, &problem))
		exit_for_usage(problem.text);
	if (*request->dropped.text)
		print_message("%s", request->dropped.text);
	check_thread_counts(request);
	for (size_t i = 0; i < request->library_count; i++)
		require_files(request->libraries[i]);
	require_files(job.options.reference);
	if (!request->file && !job.line.function)
		exit_for_usage("expected a function or -f FILE; try `" OWN_CLIENT " --help`");
	if (!request->file)
		APPEND(request->lines, request->line_count, job);
	else if (!read_line_file(request, &defaults, arguments))
		exit(EXIT_USAGE);

	for (size_t i = 0; i < request->line_count; i++) {
		uint64_t share = WHOLE_BUDGET_NS / request->line_count;
		request->lines[i].options.budget_ns = share > LONGEST_BUDGET_NS ? LONGEST_BUDGET_NS
						      : share < SHORTEST_BUDGET_NS
							      ? SHORTEST_BUDGET_NS
							      : share;
	}
}
