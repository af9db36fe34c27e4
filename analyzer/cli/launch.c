#include "cli/launch.h"

#include "base/message.h"
#include "cli/command.h"
#include "cli/empty_run.h"
#include "cli/trace_pattern.h"
#include "common/base/allocate.h"
#include "common/base/count.h"
#include "common/base/memstream.h"
#include "common/base/size_text.h"
#include "sampling/store.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define LIBRARY "libdiagtrace.so"
#define SHORTEST_KEPT_RUN_NS 200000000

struct ending_of_run {
	int status;
	bool had_children;
	struct rusage usage;
};

static pid_t child;
static volatile sig_atomic_t signal_received;

/* The preload is beside this program in a build folder, and in ../lib once installed. */
char *find_preload(void)
{
	char *self = realpath("/proc/self/exe", NULL);
	const char *folder = self ? dirname(self) : ".";
	char *beside = format_text("%s/" LIBRARY, folder);
	char *installed = format_text("%s/../lib/" LIBRARY, folder);
	char *path = realpath(beside, NULL);
	path = path ? path : realpath(installed, NULL);
	if (!path) {
		print_message("found neither %s nor %s", beside, installed);
		exit(EXIT_USAGE);
	}
	free(installed);
	free(beside);
	free(self);
	return path;
}

/* Another copy of the tracer is left out. It may be an older one, and the first to load is used. */
static void print_other_preloads(FILE *out)
{
	const char *given = getenv("LD_PRELOAD");
	char *copy = format_text("%s", given ? given : "");
	char *rest = copy;
	for (char *path; (path = strsep(&rest, " :"));)
		if (*path && strcmp(basename(path), "libdiagtrace.so") != 0)
			fprintf(out, "%s:", path);
	free(copy);
}

/* LD_PRELOAD has no quoting. If the library's path has a space or a colon, we keep the file open
 * and name it through /proc instead. */
static char *preload_list(void)
{
	static int descriptor = -1;

	char *library = find_preload();
	if (strpbrk(library, " :")) {
		if (descriptor < 0)
			descriptor = open(library, O_RDONLY | O_CLOEXEC);
		free(library);
		library = format_text("/proc/%d/fd/%d", (int)getpid(), descriptor);
	}
	struct memstream list;
	print_other_preloads(memstream_open(&list));
	fputs(library, list.stream);
	free(library);
	return memstream_close(&list);
}

/* Forwards a signal to the program. A signal from the terminal, such as Ctrl-C, is not forwarded,
 * since it has already gone to the whole process group. */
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
	print_message("cannot run %s: %s", launch->argv[0], strerror(failure));
	_exit(failure == ENOENT ? NOT_FOUND : CANNOT_EXECUTE);
}

/* Signals that would end diag-analyze go to the program instead, so that there is still a
 * report. */
static void run_and_wait(const struct launch *launch, char *const *settings,
			 struct sampler *sampler, struct ending_of_run *ending)
{
	static const int signals[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2};
	struct sigaction before[COUNT(signals)];
	sigset_t all;
	sigset_t mask;
	sigfillset(&all);
	sigprocmask(SIG_SETMASK, &all, &mask);
	/* While SIGCHLD is ignored, the status of a child that ends is thrown away. */
	sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
	if (launch->samples)
		sampler_start(sampler);
	child = fork();
	if (child == 0) {
		signal(SIGCHLD, on_child);
		sigprocmask(SIG_SETMASK, &mask, NULL);
		become_program(launch, settings);
	}
	if (child < 0) {
		print_message("cannot run %s: %s", launch->argv[0], strerror(errno));
		exit(CANNOT_EXECUTE);
	}
	signal_received = 0;
	for (size_t i = 0; i < COUNT(signals); i++)
		sigaction(signals[i],
			  &(struct sigaction){.sa_sigaction = pass_on,
					      .sa_flags = SA_SIGINFO | SA_RESTART},
			  &before[i]);
	sigprocmask(SIG_SETMASK, &mask, NULL);
	if (launch->samples)
		sampler_watch(sampler, child);
	waitid(P_PID, (id_t)child, &(siginfo_t){0}, WEXITED | WNOWAIT);
	ending->had_children = has_reaped_children(child);
	wait4(child, &ending->status, 0, &ending->usage);
	for (size_t i = 0; i < COUNT(signals); i++)
		sigaction(signals[i], &before[i], NULL);
	if (launch->is_unattended && signal_received)
		raise(signal_received);
}

static uint64_t ns_of(struct timeval time)
{
	return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_usec * 1000;
}

static bool is_within_size_limit(size_t size)
{
	const char *setting = getenv("DIAGTRACE_MAX_SIZE");
	uint64_t limit;
	return !setting || !parse_size(setting, &limit) || size <= limit;
}

/* Gives the new file's path, or NULL. */
static char *save_trace(const char *pattern, const char *bytes, size_t size)
{
	char *path;
	int descriptor = create_trace(pattern, child, &path);
	if (descriptor < 0)
		return NULL;
	bool is_written = write(descriptor, bytes, size) == (ssize_t)size;
	if (close(descriptor) == 0 && is_written) {
		print_message("%s has its samples, and no calls", path);
		return path;
	}
	unlink(path);
	free(path);
	return NULL;
}

static char *trace_in_memory(const char *bytes, size_t size)
{
	int descriptor = memfd_create("samples", MFD_CLOEXEC);
	return descriptor >= 0 && write(descriptor, bytes, size) == (ssize_t)size
		       ? format_text(TRACE_IN_MEMORY "%d", descriptor)
		       : NULL;
}

/* A run that is over in a moment has nothing worth a file. Its report comes from memory, as does
 * that of a run whose file cannot be written. */
static void add_trace_of_samples(struct sampler *sampler, const struct untraced_run *run,
				 const char *pattern, struct trace_list *traces)
{
	struct memstream trace;
	write_trace_of_samples(memstream_open(&trace), sampler, run);
	char *bytes = memstream_close(&trace);
	bool is_kept = sampler->end_ns - sampler->start_ns >= SHORTEST_KEPT_RUN_NS &&
		       is_within_size_limit(trace.length);
	char *path = is_kept ? save_trace(pattern, bytes, trace.length) : NULL;
	path = path ? path : trace_in_memory(bytes, trace.length);
	if (path)
		APPEND(traces->files, traces->count, ((struct listed_trace){.path = path}));
	free(bytes);
}

int launch_traced(const struct launch *launch, struct trace_list *traces)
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

	struct sampler sampler;
	struct ending_of_run ending = {0};
	run_and_wait(launch, settings, &sampler, &ending);
	int status = ending.status;
	if (WIFSIGNALED(status))
		print_message("%s was killed by signal %d (%s)", argv[0], WTERMSIG(status),
			      strsignal(WTERMSIG(status)));
	find_traces(pattern, run, traces);
	bool started = !WIFEXITED(status) ||
		       (WEXITSTATUS(status) != NOT_FOUND && WEXITSTATUS(status) != CANNOT_EXECUTE);
	if (traces->count == 0 && started)
		empty_run_explain(argv, status, ending.had_children);
	if (launch->samples) {
		struct untraced_run untraced = {run, argv, status};
		sampler.cpu_ns = ns_of(ending.usage.ru_utime) + ns_of(ending.usage.ru_stime);
		/* Under `ulimit -f`, a write must fail and not end us. */
		signal(SIGXFSZ, SIG_IGN);
		if (traces->count > 0)
			store_samples(&sampler, traces, argv);
		else if (started)
			add_trace_of_samples(&sampler, &untraced, pattern, traces);
		sampler_free(&sampler);
	}
	empty_run_clean_up();
	for (char **setting = settings; *setting; setting++)
		free(*setting);
	free(pattern);
	free(preload);
	free(run);
	return status;
}

char **paths_of(const struct trace_list *traces)
{
	char **paths = allocate(traces->count * sizeof *paths);
	for (size_t i = 0; i < traces->count; i++)
		paths[i] = traces->files[i].path;
	return paths;
}

void exit_like(int status)
{
	if (WIFSIGNALED(status)) {
		/* A core dump of diag-analyze would overwrite that of the program. */
		setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
		signal(WTERMSIG(status), SIG_DFL);
		raise(WTERMSIG(status));
		exit(128 + WTERMSIG(status));
	}
	exit(WEXITSTATUS(status));
}
