#include "command.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "files.h"
#include "platform.h"
#include "text.h"

#define DEFAULT_TIMEOUT_S 60
#define MESSAGE_PREFIX "diagtrace: "

/* Variables that a command must not inherit. Criterion sets the last two for its workers. */
static bool is_withheld(const char *variable)
{
	static const char *const patterns[] = {
		"DIAGTRACE_*",	     "LD_PRELOAD=*", "OMPI_*",	     "PMI_*",	       "PMIX_*",
		"SLURM_*",	     "RANK=*",	     "WORLD_SIZE=*", "TORCHELASTIC_*", "BXFI_*",
		"GMON_OUT_PREFIX=*",
	};

	for (size_t i = 0; i < sizeof(patterns) / sizeof(*patterns); i++)
		if (fnmatch(patterns[i], variable, 0) == 0)
			return true;
	return false;
}

static void set_environment(const struct command *command)
{
	for (char **variable = environ; *variable;) {
		if (is_withheld(*variable)) {
			unsetenv(formatted("%.*s", (int)strcspn(*variable, "="), *variable));
			variable = environ;
		} else {
			variable++;
		}
	}
	/* glibc's putenv removes a name that has no "=". */
	for (const char *const *setting = command->env; setting && *setting; setting++)
		putenv(formatted("%s", on_platform(*setting)));
	if (!command->traced)
		return;

	const char *tracer = platform_tracer();
	const char *other = getenv("LD_PRELOAD");

	if (!other)
		putenv(formatted("LD_PRELOAD=%s", tracer));
	else if (command->tracer_last)
		putenv(formatted("LD_PRELOAD=%s:%s", other, tracer));
	else
		putenv(formatted("LD_PRELOAD=%s:%s", tracer, other));
}

/* The emulator is a native program, so the preloads are named in its options. */
static const char *const *under_emulator(const char *const *argv)
{
	const char *preloads = getenv("LD_PRELOAD");
	const char *setting = formatted("LD_PRELOAD=%s", preloads ? preloads : "");

	unsetenv("LD_PRELOAD");
	return joined_lists(LIST(platform_emulator(), "-E", setting), argv);
}

static __attribute__((noreturn)) void become(const struct command *command, const char *folder,
					     const int streams[3])
{
	sigset_t none;

	/* Criterion's workers ignore SIGPIPE and may block signals, and exec would keep both. */
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	for (int number = 1; number < SIGRTMIN; number++)
		(void)signal(number, SIG_DFL);
	setpgid(0, 0);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
	for (int i = 0; i < 3; i++)
		dup2(streams[i], i);
	set_environment(command);
	if (chdir(folder) == 0) {
		const char *const *argv = command->argv;

		if (platform_emulator() && strstr(argv[0], platform_programs()) == argv[0])
			argv = under_emulator(argv);
		if (command->prepare)
			command->prepare();
		execvp(argv[0], (char *const *)argv);
	}
	dprintf(STDERR_FILENO, "cannot run %s in %s: %s\n", command->argv[0], folder,
		strerror(errno));
	_exit(127);
}

static int open_input(const char *text)
{
	int input = memfd_create("stdin", MFD_CLOEXEC);
	size_t size = text ? strlen(text) : 0;

	cr_assert(input >= 0 && (size == 0 || pwrite(input, text, size, 0) == (ssize_t)size));
	return input;
}

static time_t now_s(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec;
}

static void copy_available(struct pollfd *source, FILE *copy)
{
	char bytes[65536];

	if (!source->revents)
		return;

	ssize_t size = read(source->fd, bytes, sizeof(bytes));

	if (size > 0) {
		(void)fwrite(bytes, 1, (size_t)size, copy);
	} else if (size == 0 || errno != EINTR) {
		close(source->fd);
		source->fd = -1;
	}
}

/* Waits for the pipes too, and so for every descendant that holds them. False on a timeout. */
static bool collect(struct outcome *outcome, int out, int err, time_t deadline)
{
	struct pollfd sources[] = {{.fd = out, .events = POLLIN}, {.fd = err, .events = POLLIN}};
	size_t sizes[2];
	FILE *copies[] = {open_memstream(&outcome->out, &sizes[0]),
			  open_memstream(&outcome->err, &sizes[1])};
	bool finished = false;
	int status = 0;

	while (!finished && now_s() <= deadline) {
		bool is_open = sources[0].fd >= 0 || sources[1].fd >= 0;

		if (poll(sources, 2, is_open ? 1000 : 1) > 0) {
			copy_available(&sources[0], copies[0]);
			copy_available(&sources[1], copies[1]);
		}
		finished = !is_open && waitpid(outcome->pid, &status, WNOHANG) == outcome->pid;
	}
	if (!finished) {
		kill(-outcome->pid, SIGKILL);
		waitpid(outcome->pid, &status, 0);
	}
	(void)fclose(copies[0]);
	(void)fclose(copies[1]);
	outcome->status = WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status);
	return finished;
}

static const char *describe(const struct command *command)
{
	const char *text = command->traced ? "(traced)" : "(untraced)";

	for (const char *const *word = command->argv; *word; word++)
		text = formatted("%s %s", text, *word);
	return text;
}

struct outcome run(struct command command)
{
	const char *folder = command.folder ? scratch_path(command.folder) : scratch_folder();
	int timeout_s = command.timeout_s ? command.timeout_s : DEFAULT_TIMEOUT_S;
	int input = open_input(command.input);
	int out[2] = {-1, -1};
	int err[2] = {-1, -1};

	cr_assert(pipe2(out, O_CLOEXEC) == 0 && pipe2(err, O_CLOEXEC) == 0);

	struct outcome outcome = {.pid = fork()};

	if (outcome.pid == 0)
		become(&command, folder, (int[]){input, out[1], err[1]});
	cr_assert(outcome.pid > 0, "cannot fork: %s", strerror(errno));
	close(input);
	close(out[1]);
	close(err[1]);

	bool finished = collect(&outcome, out[0], err[0], now_s() + timeout_s);

	cr_assert(finished, "%s ran past %d s\nstdout:\n%s\nstderr:\n%s", describe(&command),
		  timeout_s, outcome.out, outcome.err);
	return outcome;
}

struct outcome run_ok(struct command command)
{
	struct outcome outcome = run(command);

	cr_assert(outcome.status == 0, "%s gave status %d\nstdout:\n%s\nstderr:\n%s",
		  describe(&command), outcome.status, outcome.out, outcome.err);
	return outcome;
}

/* Removes the tracer's lines from `err` and returns them. */
static char *take_messages(char *err)
{
	char *messages = formatted("%s", "");

	while (*err) {
		size_t length = (size_t)(strchrnul(err, '\n') - err);

		length += err[length] == '\n';
		if (strncmp(err, MESSAGE_PREFIX, strlen(MESSAGE_PREFIX)) == 0) {
			messages = formatted("%s%.*s", messages, (int)length, err);
			memmove(err, err + length, strlen(err + length) + 1);
		} else {
			err += length;
		}
	}
	return messages;
}

static struct outcome compare_runs(struct command command, char **messages)
{
	command.traced = false;
	struct outcome untraced = run(command);

	/* Two runs that both failed to start would agree. */
	cr_assert(untraced.status != 127, "%s: %s", describe(&command), untraced.err);

	command.traced = true;
	struct outcome traced = run(command);

	*messages = take_messages(traced.err);
	cr_assert(traced.status == untraced.status && strcmp(traced.out, untraced.out) == 0 &&
			  strcmp(traced.err, untraced.err) == 0,
		  "%s differs\nuntraced, status %d:\n%s%s\ntraced, status %d:\n%s%s%s",
		  describe(&command), untraced.status, untraced.out, untraced.err, traced.status,
		  traced.out, traced.err, *messages);
	return traced;
}

struct outcome run_both_with_messages(struct command command)
{
	char *messages;
	struct outcome traced = compare_runs(command, &messages);

	traced.err = messages;
	return traced;
}

struct outcome run_both(struct command command)
{
	char *messages;
	struct outcome traced = compare_runs(command, &messages);

	cr_assert(!*messages, "%s: the tracer printed:\n%s", command.argv[0], messages);
	return traced;
}

void assert_one_warning(struct outcome outcome, const char *part)
{
	cr_assert(count_occurrences(outcome.err, "\n") == 1 &&
			  strncmp(outcome.err, MESSAGE_PREFIX, strlen(MESSAGE_PREFIX)) == 0,
		  "expected one line from the tracer about \"%s\", not:\n%s", part, outcome.err);
	assert_contains(outcome.err, part);
}

void assert_refused(struct outcome outcome, const char *reason)
{
	cr_assert(outcome.status == 2 && !*outcome.out, "expected \"%s\", not status %d:\n%s%s",
		  reason, outcome.status, outcome.out, outcome.err);
	assert_contains(outcome.err, reason);
}

struct outcome run_analyzer(const char *const *arguments)
{
	return run(COMMAND(.argv = joined_lists(LIST(build_path("diag-analyze")), arguments)));
}
