#include "cli/launch.h"

#include "cli/empty_run.h"
#include "cli/options.h"
#include "common/allocate.h"
#include "input/notice.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define LIBRARY "libdiagtrace.so"
#define CANNOT_EXECUTE 126
#define NOT_FOUND 127

static pid_t child;
static volatile sig_atomic_t signal_received;

/* Beside this program in a build folder, or in ../lib once installed. */
static char *find_library(void)
{
	char *self = realpath("/proc/self/exe", NULL);
	const char *folder = self ? dirname(self) : ".";
	char *beside = format_text("%s/" LIBRARY, folder);
	char *installed = format_text("%s/../lib/" LIBRARY, folder);
	char *path = realpath(beside, NULL);
	path = path ? path : realpath(installed, NULL);
	if (!path) {
		notice("found neither %s nor %s", beside, installed);
		exit(EXIT_USAGE);
	}
	free(installed);
	free(beside);
	free(self);
	return path;
}

/* LD_PRELOAD has no quoting, so a path with a separator in it goes by a descriptor of ours. */
static char *preload_list(void)
{
	static int descriptor = -1;

	char *library = find_library();
	if (strpbrk(library, " :")) {
		if (descriptor < 0)
			descriptor = open(library, O_RDONLY | O_CLOEXEC);
		free(library);
		library = format_text("/proc/%d/fd/%d", (int)getpid(), descriptor);
	}
	const char *others = getenv("LD_PRELOAD");
	char *list = others && *others ? format_text("%s:%s", others, library)
				       : checked(strdup(library));
	free(library);
	return list;
}

static void print_literal_pattern(FILE *out, const char *text)
{
	for (; *text; text++)
		*text == '%' ? fputs("%%", out) : fputc(*text, out);
}

/* A variable that holds folders may make the path absolute, and no wildcard could stand for it. */
static char *with_folders_expanded(const char *pattern)
{
	struct capture expanded;
	FILE *out = capture_start(&expanded);
	while (*pattern) {
		const char *end = strncmp(pattern, "%q{", 3) == 0 ? strchr(pattern, '}') : NULL;
		char *name = end ? checked(strndup(pattern + 3, end - pattern - 3)) : NULL;
		const char *value = name ? getenv(name) : NULL;
		free(name);
		if (value && strchr(value, '/')) {
			print_literal_pattern(out, value);
			pattern = end + 1;
		} else {
			size_t length = pattern[0] == '%' && pattern[1] ? 2 : 1;
			fwrite(pattern, 1, length, out);
			pattern += length;
		}
	}
	return capture_finish(&expanded);
}

static char *pattern_in(const char *folder, const char *pattern)
{
	struct capture joined;
	FILE *out = capture_start(&joined);
	print_literal_pattern(out, folder);
	fprintf(out, "/%s", pattern);
	return capture_finish(&joined);
}

/* Absolute, so that processes which start in other folders write where they can be found. */
static char *output_pattern(const char *trace_folder)
{
	const char *setting = getenv("DIAGTRACE_OUTPUT");
	char *pattern =
		trace_folder ? pattern_in(trace_folder, "trace.bin")
			     : with_folders_expanded(setting && *setting ? setting : "trace.bin");
	char *folder = pattern[0] == '/' ? NULL : get_current_dir_name();
	if (!folder)
		return pattern;
	char *absolute = pattern_in(folder, pattern);
	free(folder);
	free(pattern);
	return absolute;
}

/* The pattern with a wildcard for each placeholder, and without its extension. */
static char *glob_for(const char *pattern)
{
	char *glob = literal_glob(pattern);
	char *end = glob;
	for (const char *c = glob; *c; c++) {
		bool is_placeholder = c[0] == '%' && c[1] && *++c != '%';
		if (is_placeholder && *c == 'q' && strchr(c, '}'))
			c = strchr(c, '}');
		*end++ = (char)(is_placeholder ? '*' : *c);
	}
	*end = '\0';
	char *extension = strrchr(glob, '.');
	if (extension && strcmp(extension, ".bin") == 0)
		*extension = '\0';
	return glob;
}

static void find_traces(const char *pattern, const char *run, struct trace_list *traces)
{
	char *stem = glob_for(pattern);
	char *files = format_text("%s*", stem);
	char *in_folder = format_text("%s*/trace*.bin", stem);
	trace_list_add(traces, files);
	if (stem[strlen(stem) - 1] != '/')
		trace_list_add(traces, in_folder);
	trace_list_keep_run(traces, run, 0);
	free(in_folder);
	free(files);
	free(stem);
}

/* The terminal has already sent its own signals to the whole process group. */
static void pass_on(int number, siginfo_t *sender, void *context)
{
	(void)context;
	signal_received = number;
	if (sender->si_code != SI_KERNEL)
		kill(child, number);
}

static _Noreturn void become_program(const struct launch *launch, char *const *settings)
{
	for (; *settings; settings++)
		putenv(*settings);
	if (launch->is_unattended) {
		dup2(launch->input, STDIN_FILENO);
		dup2(STDERR_FILENO, STDOUT_FILENO);
	}
	execvp(launch->argv[0], launch->argv);
	int failure = errno;
	notice("cannot run %s: %s", launch->argv[0], strerror(failure));
	_exit(failure == ENOENT ? NOT_FOUND : CANNOT_EXECUTE);
}

/* Whatever ends the program, this process stays to report on it. */
static int run_and_wait(const struct launch *launch, char *const *settings)
{
	static const int signals[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP};
	enum {
		SIGNAL_COUNT = sizeof signals / sizeof *signals
	};
	struct sigaction before[SIGNAL_COUNT];
	sigset_t all;
	sigset_t mask;
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &mask);
	/* While SIGCHLD is ignored, the status of a child that ends is thrown away. */
	sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
	child = fork();
	if (child == 0) {
		signal(SIGCHLD, on_child);
		sigprocmask(SIG_SETMASK, &mask, NULL);
		become_program(launch, settings);
	}
	if (child < 0) {
		notice("cannot run %s: %s", launch->argv[0], strerror(errno));
		exit(CANNOT_EXECUTE);
	}
	signal_received = 0;
	for (int i = 0; i < SIGNAL_COUNT; i++)
		sigaction(signals[i],
			  &(struct sigaction){.sa_sigaction = pass_on,
					      .sa_flags = SA_SIGINFO | SA_RESTART},
			  &before[i]);
	sigprocmask(SIG_SETMASK, &mask, NULL);
	int status = 0;
	waitpid(child, &status, 0);
	for (int i = 0; i < SIGNAL_COUNT; i++)
		sigaction(signals[i], &before[i], NULL);
	if (launch->is_unattended && signal_received)
		raise(signal_received);
	return status;
}

int launch_with(const struct launch *launch, struct trace_list *traces)
{
	char *const *argv = launch->argv;
	struct timespec now;
	clock_gettime(CLOCK_REALTIME, &now);
	char *run = format_text("%llx%08lx-%x", (unsigned long long)now.tv_sec, now.tv_nsec,
				(unsigned)getpid());
	char *preload = preload_list();
	char *pattern = output_pattern(launch->trace_folder);
	char *settings[] = {format_text("DIAGTRACE_RUN=%s", run),
			    format_text("DIAGTRACE_OUTPUT=%s", pattern),
			    format_text("LD_PRELOAD=%s", preload), NULL};
	empty_run_prepare();

	int status = run_and_wait(launch, settings);
	if (WIFSIGNALED(status))
		notice("%s was killed by signal %d (%s)", argv[0], WTERMSIG(status),
		       strsignal(WTERMSIG(status)));
	find_traces(pattern, run, traces);
	bool started = !WIFEXITED(status) ||
		       (WEXITSTATUS(status) != NOT_FOUND && WEXITSTATUS(status) != CANNOT_EXECUTE);
	if (traces->count == 0 && started)
		empty_run_explain(argv[0], status);
	empty_run_clean_up();
	for (char **setting = settings; *setting; setting++)
		free(*setting);
	free(pattern);
	free(preload);
	free(run);
	return status;
}

int launch_traced(char *const *argv, struct trace_list *traces)
{
	return launch_with(&(struct launch){.argv = argv}, traces);
}

void exit_like(int status)
{
	if (WIFSIGNALED(status)) {
		/* A core dump of this process would replace the program's. */
		setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
		signal(WTERMSIG(status), SIG_DFL);
		raise(WTERMSIG(status));
		exit(128 + WTERMSIG(status));
	}
	exit(WEXITSTATUS(status));
}
