#include "attach/injection.h"
#include "attach/threads.h"
#include "base/message.h"
#include "base/redaction.h"
#include "cli/launch.h"
#include "cli/output.h"
#include "cli/trace_pattern.h"
#include "common/base/allocate.h"
#include "sampling/store.h"
#include "view/report.h"

#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define DEFAULT_SECONDS 10
#define MOST_SECONDS 1e9

/* The process stops recording by itself this long after we should have stopped it. */
#define GRACE_SECONDS 2

static const char usage[] =
	"Usage: diag-analyze attach PID [--for SECONDS] [OPTIONS]\n"
	"\n"
	"Records a running process, prints the report, and leaves the process running.\n"
	"\n"
	"  --for SECONDS            how long to record (10); Ctrl-C ends it sooner\n"
	"\n"
	"The report takes --format, --select, --levels, --top, --dialect, --all, --redact and -o;\n"
	"see diag-analyze --help.\n";

static pid_t read_pid(const struct options *options)
{
	char *end = NULL;
	long pid = options->operand_count == 1 ? strtol(options->operands[0], &end, 10) : 0;
	if (pid < 1 || pid > INT32_MAX || *end) {
		print_message("attach needs the id of one process: diag-analyze attach PID");
		exit_for_usage();
	}
	return (pid_t)pid;
}

static double read_seconds(const struct options *options)
{
	const char *given = own_option(options, "for");
	if (!given)
		return DEFAULT_SECONDS;
	char *end;
	double seconds = strtod(given, &end);
	if ((*end && strcmp(end, "s") != 0) || !(seconds > 0)) {
		print_message("--for %s: expected a number of seconds above 0", given);
		exit_for_usage();
	}
	return fmin(seconds, MOST_SECONDS);
}

/* The tracer is given a plain path. Gives NULL after saying why. */
static char *trace_path_for(const char *pattern)
{
	char *plain = allocate(strlen(pattern) + 1);
	char *end = plain;
	for (; *pattern; pattern++) {
		if (*pattern == '%' && *++pattern != '%') {
			print_message("attach cannot use the placeholders in DIAGTRACE_OUTPUT");
			free(plain);
			return NULL;
		}
		*end++ = *pattern;
	}
	struct stat status;
	bool is_folder = stat(plain, &status) == 0 && S_ISDIR(status.st_mode);
	char *path = format_text("%s%s", plain,
				 end[-1] == '/' ? "trace.bin"
				 : is_folder	? "/trace.bin"
						: "");
	free(plain);
	return path;
}

static uint64_t unix_ns(void)
{
	struct timespec now;
	clock_gettime(CLOCK_REALTIME, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* Ctrl-C and the like end the recording early, and there is still a report. The samples do not
 * fit a trace that ended before the sampling did. */
static bool record(const struct target *target, const char *path, double seconds,
		   struct sampler *sampler, bool *samples_fit)
{
	sigset_t endings;
	sigemptyset(&endings);
	sigaddset(&endings, SIGINT);
	sigaddset(&endings, SIGTERM);
	sigaddset(&endings, SIGHUP);
	sigprocmask(SIG_BLOCK, &endings, NULL);
	char *library = find_preload();
	struct recording recording = {library, path, (uint32_t)ceil(seconds) + GRACE_SECONDS,
				      signalfd(-1, &endings, SFD_CLOEXEC | SFD_NONBLOCK)};
	bool has_started = start_recording(target, &recording);
	if (has_started) {
		sampler_join(sampler, target->pid);
		print_message("recording %s (%d) for %g s; Ctrl-C ends it sooner", target->name,
			      (int)target->pid, seconds);
		sampler_watch_until(sampler, recording.cancel, (uint64_t)ceil(seconds * 1e9));
		*samples_fit = stop_recording(target);
	}
	for (struct signalfd_siginfo taken; read(recording.cancel, &taken, sizeof taken) > 0;)
		;
	close(recording.cancel);
	sigprocmask(SIG_UNBLOCK, &endings, NULL);
	free(library);
	return has_started;
}

/* Where the threads were. It opens a report that is text, and otherwise goes to stderr. */
static const char *arrival;
static bool has_said_arrival;

/* It is said at once if it can be, since it may be all that the user wanted to know. */
static bool say_where_threads_are(const struct options *options, const struct target *target)
{
	arrival = describe_threads(target);
	bool is_text = options->view.format == FORMAT_TEXT;
	has_said_arrival = arrival && !options->view.redacts && !(is_text && options->output);
	if (has_said_arrival) {
		fputs(arrival, is_text ? stdout : stderr);
		fflush(stdout);
	}
	return arrival != NULL;
}

static void print_report(struct view *view, struct inputs *inputs)
{
	if (!has_said_arrival)
		fputs(redacted_path(arrival), view->format == FORMAT_TEXT ? view->out : stderr);
	view_report(view, inputs);
}

static int report(struct options *options, const struct target *target,
		  const struct trace_list *traces)
{
	if (traces->count == 0) {
		print_message("the trace of %s (%d) is missing", target->name, (int)target->pid);
		return EXIT_USAGE;
	}
	print_message("%s %s; its trace is %s%s", target->name,
		      target_is_alive(target) ? "runs on" : "has ended", traces->files[0].path,
		      traces->count > 1 ? ", with its workers' beside it" : "");
	options->operands = paths_of(traces);
	options->operand_count = traces->count;
	int status = print_view_of_operands(options, print_report);
	free((void *)options->operands);
	return status;
}

static int attach(struct options *options, const struct target *target, double seconds)
{
	char *pattern = output_pattern(NULL);
	char *path = trace_path_for(pattern);
	uint64_t start_unix_ns = unix_ns();
	struct sampler sampler;
	bool samples_fit;
	int status = EXIT_USAGE;
	if (path && say_where_threads_are(options, target) &&
	    record(target, path, seconds, &sampler, &samples_fit)) {
		struct trace_list traces = {0};
		find_traces_of_process(pattern, (uint32_t)target->own_pid, start_unix_ns, &traces);
		if (samples_fit)
			store_samples(&sampler, &traces, NULL);
		status = report(options, target, &traces);
		trace_list_free(&traces);
		sampler_free(&sampler);
	}
	free(path);
	free(pattern);
	return status;
}

static int execute(struct options *options)
{
	pid_t pid = read_pid(options);
	double seconds = read_seconds(options);
#ifndef __x86_64__
	print_message(
		"attach works only on x86-64; start the program with `diag-analyze run` instead");
	return EXIT_USAGE;
#endif
	if (!output_check_for_run(options))
		return EXIT_USAGE;
	/* While SIGCHLD is ignored, the kernel does not say when a traced thread stops. */
	signal(SIGCHLD, SIG_DFL);
	signal(SIGXFSZ, SIG_IGN);
	struct target target;
	int status = target_open(&target, pid) ? attach(options, &target, seconds) : EXIT_USAGE;
	target_close(&target);
	return status;
}

const struct command attach_command = {
	.name = "attach",
	.summary = "record a running process for a while, and print its report",
	.shared_options = TAKES_LEVELS | TAKES_TOP | TAKES_DIALECT | TAKES_ALL | TAKES_REDACT,
	.execute = execute,
	.operand = "PID",
	.usage = usage,
	.own_options = {{"for", "SECONDS"}},
};
