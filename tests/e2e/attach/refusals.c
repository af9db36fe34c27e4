/* Each reason why attaching cannot work is explained, and leaves the process as it was. */
#include "jobs.h"
#include "support/programs/seccomp.h"

#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

TestSuite(attach_refusals, .timeout = 120);

static void assert_untouched(struct job job, struct outcome outcome, const char *reason)
{
	cr_assert_eq(outcome.status, 2, "%s", outcome.err);
	assert_contains(outcome.err, reason);
	assert_lacks(proc_file(job, "maps"), "libdiagtrace");
	cr_assert_not(file_exists("trace.bin"));
}

static void require_own_mounts(void)
{
	if (run(COMMAND(.argv = LIST("unshare", "-m", "true"))).status != 0)
		skip_as_expected(PRIVILEGES, "it takes root to mount");
}

Test(attach_refusals, bad_usage)
{
	assert_refused(analyze("attach"), "needs the id of one process");
	assert_refused(analyze("attach", "python"), "needs the id of one process");
	assert_refused(analyze("attach", "2000000000", "--for", "0"), "seconds above 0");
#ifdef __x86_64__
	assert_refused(analyze("attach", "2000000000"), "there is no process 2000000000");
#else
	assert_refused(analyze("attach", "2000000000"), "only on x86-64");
#endif
}

Test(attach_refusals, a_static_program)
{
	struct job job = start_job(LIST(program_path("attach-static")));
	assert_untouched(job, analyze("attach", job.id), "linked statically");
	finish_job(job);
}

Test(attach_refusals, a_process_that_has_a_debugger)
{
	struct job job = job_in("read");
	cr_assert_eq(ptrace(PTRACE_SEIZE, job.pid, 0, 0), 0);
	assert_untouched(job, analyze("attach", job.id), "is already tracing it");
	assert_intact(job);
}

Test(attach_refusals, a_stopped_process)
{
	struct job job = job_in("read");
	kill(job.pid, SIGSTOP);
	waitpid(job.pid, NULL, WUNTRACED);
	assert_untouched(job, analyze("attach", job.id), "it is stopped");
	kill(job.pid, SIGCONT);
	assert_intact(job);
}

Test(attach_refusals, a_process_with_a_seccomp_filter)
{
	struct job job = job_in("filtered");
	assert_untouched(job, analyze("attach", job.id), "it has a seccomp filter");
	assert_intact(job);
}

Test(attach_refusals, a_container_that_forbids_ptrace)
{
	struct job job = job_in("read");
	assert_untouched(job,
			 run(COMMAND(.argv = LIST(build_path("diag-analyze"), "attach", job.id),
				     .prepare = forbid_ptrace)),
			 "--cap-add=SYS_PTRACE");
	assert_intact(job);
}

/* The setting is a stand-in, and the filter refuses as Yama would. */
Test(attach_refusals, yama)
{
	require_own_mounts();
	struct job job = job_in("read");
	const char *script =
		"mount -t tmpfs none /proc/sys/kernel && cd /proc/sys/kernel && mkdir yama && "
		"echo 1 >yama/ptrace_scope && exec \"$0\" attach $1";
	assert_untouched(job,
			 run(COMMAND(.argv = LIST("unshare", "-m", "sh", "-c", script,
						  build_path("diag-analyze"), job.id),
				     .prepare = forbid_ptrace)),
			 "ptrace_scope is 1");
	assert_intact(job);
}

Test(attach_refusals, another_users_process)
{
	if (getuid() != 0)
		skip_as_expected(PRIVILEGES, "it takes root to be two users");
	struct job job = job_in("read");
	assert_untouched(
		job,
		script_on(job, "exec setpriv --reuid 65534 /proc/self/fd/3 attach $1 3<\"$0\""),
		"belongs to another user (uid 0)");
	assert_intact(job);
}

Test(attach_refusals, a_library_that_the_process_cannot_see)
{
	require_own_mounts();
	struct job job = start_job(LIST("unshare", "-m", "sh", "-c",
					"mount --bind /dev/null \"$0\" && exec \"$1\" read",
					build_path("libdiagtrace.so"), program_path("attach-job")));
	assert_untouched(job, analyze("attach", job.id), "it cannot see");
	assert_intact(job);
}

Test(attach_refusals, a_library_that_does_not_load)
{
	struct job job = job_in("poll");
	assert_untouched(
		job,
		script_on(job, "cp \"$0\" . && echo >libdiagtrace.so && ./diag-analyze attach $1"),
		"file too short");
	assert_intact(job);
}

Test(attach_refusals, a_folder_that_cannot_be_written)
{
	struct job job = job_in("poll");
	assert_untouched(
		job,
		script_on(job, "echo >file && DIAGTRACE_OUTPUT=file/trace.bin \"$0\" attach $1"),
		"it may not write in");
	assert_intact(job);
}

Test(attach_refusals, no_safe_point)
{
	struct job job = job_in("callback");
	assert_untouched(job, analyze("attach", job.id),
			 "inside a function that the C library had called");
	assert_intact(job);
}
