#include "jobs.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static void require_attaching(void)
{
#ifndef __x86_64__
	skip_as_expected(OTHER_PROCESSOR, "attach works only on x86-64");
#endif
	FILE *yama = fopen("/proc/sys/kernel/yama/ptrace_scope", "re");
	int scope = yama ? fgetc(yama) : '0';
	if (yama)
		fclose(yama);
	if (scope == '3' || (scope == '2' && getuid() != 0))
		skip_as_expected(KERNEL_LIMIT, "Yama forbids ptrace");
}

struct job start_job(const char *const *argv)
{
	require_attaching();
	const char *folder = scratch_folder();
	unlink(scratch_path("stop"));
	int input[2];
	int output[2];
	cr_assert_eq(pipe2(input, O_CLOEXEC), 0);
	cr_assert_eq(pipe2(output, O_CLOEXEC), 0);
	pid_t pid = fork();
	if (pid == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
		dup2(input[0], STDIN_FILENO);
		dup2(output[1], STDOUT_FILENO);
		dup2(output[1], STDERR_FILENO);
		if (chdir(folder) == 0)
			execvp(argv[0], (char *const *)argv);
		_exit(127);
	}
	close(input[0]);
	close(output[1]);
	struct job job = {pid, formatted("%d", (int)pid), input[1], fdopen(output[0], "r")};
	char line[256] = "";
	cr_assert_not_null(fgets(line, sizeof line, job.output), "%s did not start", argv[0]);
	cr_assert_str_eq(line, "ready\n");
	return job;
}

struct job job_in(const char *state)
{
	return start_job(LIST(program_path("attach-job"), state));
}

char *finish_job(struct job job)
{
	close(job.input);
	write_text("stop", "");
	char text[4096] = "";
	(void)!fread(text, 1, sizeof text - 1, job.output);
	fclose(job.output);
	int status;
	cr_assert_eq(waitpid(job.pid, &status, 0), job.pid);
	cr_assert_eq(status, 0, "wait status %#x, after: %s", status, text);
	return formatted("%s", text);
}

void assert_intact(struct job job)
{
	cr_assert_str_eq(finish_job(job), "intact\n");
}

struct outcome attach_to(struct job job, const char *seconds)
{
	return run_ok(COMMAND(.argv = LIST(build_path("diag-analyze"), "attach", job.id, "--for",
					   seconds)));
}

struct outcome script_on(struct job job, const char *script)
{
	return run(COMMAND(.argv = LIST("bash", "-c", script, build_path("diag-analyze"), job.id)));
}

char *proc_file(struct job job, const char *name)
{
	return run_ok(COMMAND(.argv = LIST("cat", formatted("/proc/%s/%s", job.id, name)))).out;
}

bool is_long_run(void)
{
	return getenv("TEST_LONG") != NULL;
}
