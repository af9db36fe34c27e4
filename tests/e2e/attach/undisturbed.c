/* Whatever a process is doing, and whatever happens to diag-analyze, the process goes on as it was.
 */
#include "jobs.h"
#include "support/analyzer.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

TestSuite(attach, .timeout = 600);

/* Waits until diag-analyze, started by the script in the background, is recording. */
#define START_LONG_ATTACH \
	"set -m; mkfifo said; \"$0\" attach $1 --for 500 2>said & exec 3<said; read -r line <&3; "

static void require_avx(void)
{
#ifdef __x86_64__
	if (!__builtin_cpu_supports("avx"))
		skip_as_expected(OTHER_PROCESSOR, "the test's program needs AVX");
#endif
}

/* The job says that it is ready just before it goes to sleep. */
static struct job sleeping_job(const char *state)
{
	struct job job = job_in(state);
	while (!strstr(proc_file(job, "status"), "State:\tS"))
		;
	return job;
}

Test(attach, keeps_registers_errno_and_signals)
{
	require_avx();
	struct job job = job_in("registers");
	attach_to(job, "0.01");
	attach_to(job, "0.01");
	assert_intact(job);
}

Test(attach, resumes_each_kind_of_wait)
{
	static const char *const waits[][2] = {{"read", "read"},	{"poll", "poll"},
					       {"epoll", "epoll_wait"}, {"timer", "epoll_wait"},
					       {"sleep", "nanosleep"},	{"write", "write"}};
	for (size_t i = 0; i < COUNT(waits); i++) {
		struct job job = sleeping_job(waits[i][0]);
		assert_contains(attach_to(job, "0.01").out,
				formatted("was   waiting in %s, from ", waits[i][1]));
		assert_intact(job);
	}
}

/* A stop would restart the time limit. A thread that never wakes makes no switch of context. */
Test(attach, leaves_a_timed_wait_alone_if_another_thread_will_do)
{
	struct job job = sleeping_job("timer-and-thread");
	const char *before = strstr(proc_file(job, "status"), "voluntary_ctxt_switches");
	assert_contains(attach_to(job, "0.01").out, "waiting in epoll_wait, from ");
	cr_assert_str_eq(strstr(proc_file(job, "status"), "voluntary_ctxt_switches"), before);
	assert_intact(job);
}

Test(attach, names_the_one_long_call_that_it_came_in)
{
	struct job job = job_in("dgemm");
	attach_to(job, "0.01");
	const char *report = attach_to(job, "0.3").out;
	assert_contains(report, "1 thread was   running in dgemm (libblas.so.3");
	if (!strstr(output_of("--all"), "perf_event_open"))
		assert_contains(report, "not traced: libblas.so.3");
	assert_intact(job);
}

Test(attach, finds_a_safe_point_among_locks_and_signals)
{
	for (int round = 0; round < (is_long_run() ? 100 : 2); round++) {
		struct job job = job_in("locks");
		attach_to(job, "0.01");
		assert_intact(job);
	}
}

Test(attach, a_program_that_only_copies_memory_is_at_a_safe_point)
{
	struct job job = job_in("memmove");
	attach_to(job, "0.01");
	assert_intact(job);
}

Test(attach, leaves_no_mapping_of_the_trace_and_records_no_more)
{
	struct job job = job_in("dots");
	assert_contains(attach_to(job, "0.2").err, "runs on; its trace is");
	long calls = profiled_calls("trace.bin", "ddot");
	cr_assert_gt(calls, 0);
	assert_lacks(proc_file(job, "maps"), "trace.bin");
	assert_contains(proc_file(job, "status"), "TracerPid:\t0\n");
	assert_intact(job);
	cr_assert_eq(profiled_calls("trace.bin", "ddot"), calls);
}

Test(attach, json_stays_json_and_the_trace_goes_where_it_is_told)
{
	struct job job = job_in("dots");
	struct outcome outcome =
		script_on(job, "DIAGTRACE_OUTPUT=new/ \"$0\" attach $1 --for 0.2 --format json");
	cr_assert_not_null(cJSON_ParseWithOpts(outcome.out, NULL, true), "%s", outcome.err);
	assert_contains(outcome.err, "When attach arrived");
	cr_assert_gt(profiled_calls("new/trace.bin", "ddot"), 0);
	assert_intact(job);
}

Test(attach, joins_a_process_that_is_already_traced)
{
	struct job job =
		start_job(LIST("env", formatted("LD_PRELOAD=%s", build_path("libdiagtrace.so")),
			       "DIAGTRACE_OUTPUT=whole.bin", program_path("attach-job"), "dots"));
	attach_to(job, "0.2");
	assert_intact(job);
	cr_assert_gt(profiled_calls("trace.bin", "ddot"), 0);
	cr_assert_gt(profiled_calls("whole.bin", "ddot"), profiled_calls("trace.bin", "ddot"));
}

Test(attach, says_nothing_on_the_programs_standard_error)
{
	struct job job =
		start_job(LIST("env", formatted("LD_PRELOAD=%s", build_path("libdiagtrace.so")),
			       program_path("attach-job"), "dots"));
	while (!file_exists("trace.bin"))
		usleep(1000);
	assert_contains(attach_to(job, "0.01").err, formatted("trace.%s.bin", job.id));
	assert_intact(job);
}

Test(attach, ctrl_c_ends_it_with_a_report_and_a_second_attach_waits_its_turn)
{
	struct job job = job_in("dots");
	struct outcome outcome = script_on(job, START_LONG_ATTACH
					   "\"$0\" attach $1; sleep 0.2; kill -INT $!; wait $!");
	cr_assert_eq(outcome.status, 0, "%s", outcome.err);
	assert_contains(outcome.err, "another `diag-analyze attach` is recording it");
	assert_contains(outcome.out, "diag-bench ddot");
	assert_lacks(proc_file(job, "maps"), "trace.bin");
	assert_intact(job);
}

Test(attach, reports_when_the_process_ends_first)
{
	struct job job = job_in("dots");
	struct outcome outcome =
		script_on(job, START_LONG_ATTACH "sleep 0.2; kill -IO $1; wait $! && cat <&3");
	cr_assert_eq(outcome.status, 0, "%s", outcome.err);
	assert_contains(outcome.out, "attach-job has ended");
	assert_contains(outcome.out, "diag-bench ddot");
	assert_intact(job);
}

Test(attach, says_that_exec_ended_the_recording)
{
	struct job job = start_job(LIST(
		"bash", "-c", "trap 'exec cat' USR1; echo ready; while :; do read -t 0.01; done"));
	struct outcome outcome =
		script_on(job, START_LONG_ATTACH "kill -USR1 $1; until grep -q /libc /proc/$1/maps "
						 "&& grep -qx cat /proc/$1/comm; do :; done; "
						 "kill -INT $!; wait $! && cat <&3");
	cr_assert_eq(outcome.status, 0, "%s", outcome.err);
	assert_contains(outcome.out, "bash called exec");
	cr_assert_str_empty(finish_job(job));
}

Test(attach, recording_ends_by_itself_if_diag_analyze_is_killed)
{
	struct job job = job_in("dots");
	script_on(
		job,
		"mkfifo said; \"$0\" attach $1 --for 1 2>said & read -r line <said; kill -KILL $!");
	while (strstr(proc_file(job, "maps"), "trace.bin"))
		usleep(100000);
	assert_undamaged("trace.bin");
	attach_to(job, "0.01");
	assert_intact(job);
}

/* strace kills diag-analyze at one of its requests. The first 45 or so copy the stub. */
Test(attach, the_process_survives_if_diag_analyze_is_killed_at_any_request)
{
	require_avx();
	const char *strace = require_command("strace", "strace");
	static const char *const states[] = {"registers", "sleep", "poll", "epoll"};
	int kills = 0;
	for (int request = is_long_run() ? 5 : 55; request < 400;
	     request += is_long_run() ? 1 : 45) {
		const char *state = states[kills % COUNT(states)];
		struct job job = *state == 'r' ? job_in(state) : sleeping_job(state);
		struct outcome outcome =
			run(COMMAND(.argv = LIST(
					    strace, "-f", "-o", "/dev/null", "-e",
					    formatted("inject=ptrace:signal=KILL:when=%d", request),
					    build_path("diag-analyze"), "attach", job.id, "--for",
					    "0.01")));
		kills += outcome.status == -SIGKILL;
		cr_assert_str_eq(finish_job(job), "intact\n", "%s, at request %d", state, request);
	}
	cr_assert_geq(kills, 4);
}
