#include "base/message.h"
#include "cli/command.h"
#include "cli/options.h"
#include "sampling/store.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

static const char usage[] =
	"Usage: diag-analyze sample PID FOLDER\n"
	"\n"
	"The Python package runs this for each block. It goes into the background and prints its\n"
	"pid, and then 1 if it may not read PID's memory, or else 0. It samples PID from one byte\n"
	"of standard input to the next. When the input ends, it adds the samples to the traces in\n"
	"FOLDER. It prints 0 when it has started, and when done.\n";

/* The kernel checks the permission before it finds that the address is bad. */
static bool is_forbidden_to_read(pid_t pid)
{
	char byte;
	struct iovec nowhere = {NULL, 1};
	return process_vm_readv(pid, &(struct iovec){&byte, 1}, 1, &nowhere, 1, 0) < 0 &&
	       errno == EPERM;
}

static bool read_byte(void)
{
	char byte;
	return read(STDIN_FILENO, &byte, 1) == 1;
}

static void sample(pid_t pid, const char *folder)
{
	struct sampler sampler;
	sampler_join(&sampler, pid);
	for (size_t i = 0; i < sampler.process_count; i++)
		sampler.processes[i]->python.needs_users_frame = true;
	dprintf(STDOUT_FILENO, "0\n");
	sampler_watch_until(&sampler, STDIN_FILENO, 0);
	/* If the process has died, its children may still hold the input open. */
	while (process_is_alive(pid) && read_byte())
		;
	struct trace_list traces = newest_run_in(folder);
	store_samples(&sampler, &traces, NULL);
	trace_list_free(&traces);
	sampler_free(&sampler);
}

static int execute(struct options *options)
{
	char *end = NULL;
	long pid = options->operand_count == 2 ? strtol(options->operands[0], &end, 10) : 0;
	if (pid <= 0 || pid > INT_MAX || *end || !*options->operands[1]) {
		print_message("sample needs a process id and a folder");
		exit_for_usage();
	}
	/* As the program's own child, we would hang a loop that waits for all its children. */
	pid_t child = fork();
	if (child < 0) {
		print_message("cannot start sampling: %s", strerror(errno));
		return EXIT_USAGE;
	}
	if (child > 0)
		return EXIT_SUCCESS;
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	dprintf(STDOUT_FILENO, "%d\n%d\n", (int)getpid(), is_forbidden_to_read((pid_t)pid));
	if (read_byte())
		sample((pid_t)pid, options->operands[1]);
	dprintf(STDOUT_FILENO, "0\n");
	return EXIT_SUCCESS;
}

/* With no summary, it is left out of --help and of completion. */
const struct command sample_command = {
	.name = "sample",
	.execute = execute,
	.usage = usage,
};
