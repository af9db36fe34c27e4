#include "cli/timed_run.h"

#include "base/message.h"
#include "cli/command.h"
#include "cli/empty_run.h"
#include "common/base/count.h"
#include "common/base/hash.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define SECOND 1000000000
#define LONGEST_WAIT_SECONDS 3600

static uint64_t now_ns(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

static _Noreturn void give_up(const char *what)
{
	print_message("%s: %s", what, strerror(errno));
	exit(EXIT_USAGE);
}

/* A pipe would make the program wait for us, and that would be timed. */
static FILE *file_for_output(void)
{
	char *name = temporary_name();
	int descriptor = mkostemp(name, O_CLOEXEC);
	if (descriptor < 0)
		give_up(name);
	unlink(name);
	free(name);
	return fdopen(descriptor, "r");
}

static uint64_t hash_of_file(FILE *file)
{
	char block[BUFSIZ];
	uint64_t hash = 0;
	if (fseek(file, 0, SEEK_SET) != 0)
		give_up("the program's output");
	while (!feof(file) && !ferror(file))
		hash = hash_bytes(hash, block, fread(block, 1, sizeof block, file));
	return hash;
}

/* The file is opened again, since its position is shared with whoever started us. */
static int open_input(void)
{
	struct stat input;
	if (fstat(STDIN_FILENO, &input) != 0 || !S_ISREG(input.st_mode))
		return open("/dev/null", O_RDONLY | O_CLOEXEC);
	int descriptor = open("/proc/self/fd/0", O_RDONLY | O_CLOEXEC);
	if (descriptor >= 0)
		lseek(descriptor, lseek(STDIN_FILENO, 0, SEEK_CUR), SEEK_SET);
	return descriptor;
}

static _Noreturn void become_program(const struct run_request *request, int output)
{
	int input = open_input();
	int nothing = open("/dev/null", O_WRONLY | O_CLOEXEC);
	if (input < 0 || nothing < 0) {
		print_message("cannot open the program's input: %s", strerror(errno));
		_exit(NOT_FOUND);
	}
	dup2(input, STDIN_FILENO);
	dup2(output, STDOUT_FILENO);
	if (!request->shows_errors)
		dup2(nothing, STDERR_FILENO);
	for (const char *const *setting = request->settings; *setting; setting++)
		putenv((char *)*setting);
	execvp(request->path ? request->path : request->argv[0], request->argv);
	_exit(NOT_FOUND);
}

/* A child that has only just been forked has no group yet. */
static void send_signal(pid_t target, int number)
{
	if (kill(target, number) != 0)
		kill(abs(target), number);
}

/* `target` is the child, or its process group if it has its own. A signal from the terminal has
 * already reached a child in our group. */
static int wait_for(pid_t target, const sigset_t *signals, double deadline_ns,
		    struct timed_run *run)
{
	int told_to_end = 0;
	while (waitpid(abs(target), &run->status, WNOHANG) == 0) {
		double left = deadline_ns > 0 && !run->timed_out
				      ? MIN((deadline_ns - (double)now_ns()) / SECOND,
					    LONGEST_WAIT_SECONDS)
				      : LONGEST_WAIT_SECONDS;
		if (left <= 0) {
			run->timed_out = true;
			send_signal(target, SIGKILL);
			continue;
		}
		siginfo_t sender;
		time_t seconds = (time_t)left;
		struct timespec wait = {seconds, (long)((left - (double)seconds) * SECOND)};
		int number = sigtimedwait(signals, &sender, &wait);
		if (number <= 0 || number == SIGCHLD)
			continue;
		told_to_end = number;
		if (target < 0 || sender.si_code != SI_KERNEL)
			send_signal(target, number);
	}
	return told_to_end;
}

int run_timed(const struct run_request *request, struct timed_run *run)
{
	static const int endings[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP};
	sigset_t signals;
	sigset_t mask;
	sigemptyset(&signals);
	sigaddset(&signals, SIGCHLD);
	for (size_t i = 0; i < COUNT(endings); i++) {
		struct sigaction action;
		if (sigaction(endings[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
			sigaddset(&signals, endings[i]);
	}
	FILE *output = file_for_output();
	sigprocmask(SIG_BLOCK, &signals, &mask);
	/* While SIGCHLD is ignored, the status of a child that ends is thrown away. */
	signal(SIGCHLD, SIG_DFL);
	/* A timeout must end the program's workers too, or they would slow the next run. */
	bool has_own_group = request->timeout_seconds > 0;
	uint64_t start_ns = now_ns();
	pid_t child = fork();
	if (child < 0)
		give_up(request->argv[0]);
	if (child == 0) {
		/* In a mere group of its own, it would be stopped if it used the terminal. */
		if (has_own_group)
			setsid();
		sigprocmask(SIG_SETMASK, &mask, NULL);
		become_program(request, fileno(output));
	}
	*run = (struct timed_run){0};
	double deadline_ns =
		has_own_group ? (double)start_ns + request->timeout_seconds * SECOND : 0;
	int told_to_end = wait_for(has_own_group ? -child : child, &signals, deadline_ns, run);
	run->wall_ns = now_ns() - start_ns;
	run->output_hash = hash_of_file(output);
	fclose(output);
	sigprocmask(SIG_SETMASK, &mask, NULL);
	return told_to_end;
}
