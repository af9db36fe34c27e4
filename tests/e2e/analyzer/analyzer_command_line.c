/* Usage, output files, terminals and `run`. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/base/version.h"
#include "support/analyzer.h"

Test(analyzer_command_line, help_and_version_go_to_stdout)
{
	assert_contains(output_of("-h"), "Usage: diag-analyze");
	assert_contains(output_of("--version"), "diag-analyze " DIAGTRACE_VERSION);
}

Test(analyzer_command_line, the_preload_path_is_one_whole_line)
{
	cr_assert_str_eq(output_of("--preload-path"),
			 formatted("%s/libdiagtrace.so\n", realpath(BUILD_DIR, NULL)));
}

/* The help says that "the last" commands have options of their own, so those must come last. */
Test(analyzer_command_line, each_listed_command_has_help_and_those_with_their_own_come_last)
{
	const char *help = output_of("--help");
	size_t with_own_help = 0;

	assert_contains(help, "profile: one row for each function\n");
	assert_contains(help, "Commands:\n");
	for (const char *line = strchr(strstr(help, "Commands:\n"), '\n') + 1; *line == ' ';
	     line = strchr(line, '\n') + 1) {
		char name[32];

		cr_assert_eq(sscanf(line, "%31s", name), 1);
		const char *own = output_of(name, "--help");

		if (strcmp(own, help) == 0) {
			cr_expect_eq(with_own_help, 0, "%s must come earlier", name);
		} else {
			assert_contains(own, name);
			with_own_help++;
		}
	}
	cr_expect_gt(with_own_help, 0);
}

Test(analyzer_command_line, bad_usage_is_named)
{
	save_sample();
	assert_refused(analyze("profil", "trace.bin"), "profil is neither a command nor a file");
	assert_refused(analyze("--colour"), "--colour");
	assert_refused(analyze("--format", "xml"), "expected text|json|csv");
	assert_refused(analyze("profile", "--by", "moon"), "--by moon");
	assert_refused(analyze("profile", "--levels", "0"), "--levels 0");
	assert_refused(analyze("bench", "--top", "3x"), "--top 3x");
	assert_refused(analyze("calls", "--flat"), "calls does not take --flat");
	assert_refused(analyze("run", "--"), "run needs a program");
}

Test(analyzer_command_line, results_can_go_to_a_file_that_is_not_an_input)
{
	save_sample();
	cr_assert_str_empty(output_of("bench", "trace.bin", "-o", "lines.sh"));
	assert_contains(read_file("lines.sh", NULL), "diag-bench dgesv ");
	assert_refused(analyze("-o", "./trace.bin"), "is an input");
	cr_assert_str_eq(read_file("lines.sh", NULL), output_of("bench"));
	assert_refused(analyze("-o", "missing/report"), "cannot write missing/report");
	assert_refused(analyze("-o", "/dev/full"), "No space left");
}

static int terminal;
static int terminal_stream;

static void attach_terminal(void)
{
	dup2(terminal, terminal_stream);
}

/* What `profile` writes to one stream when that is a terminal. It must fit the terminal's buffer.
 */
static const char *on_terminal(int stream, const char *setting)
{
	int master = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);

	cr_assert(master >= 0 && grantpt(master) == 0 && unlockpt(master) == 0);
	terminal = open(ptsname(master), O_RDWR | O_NOCTTY | O_CLOEXEC);
	terminal_stream = stream;

	struct outcome outcome = run_ok(COMMAND(.argv = LIST(build_path("diag-analyze"), "profile"),
						.env = LIST("TERM=xterm", "NO_COLOR", setting),
						.prepare = attach_terminal));
	const char *text = "";
	char block[4096];

	assert_lacks(outcome.out, "\033");
	cr_assert_str_empty(outcome.err);
	close(terminal);
	for (ssize_t size; (size = read(master, block, sizeof(block))) > 0;)
		text = formatted("%s%.*s", text, (int)size, block);
	close(master);
	return text;
}

Test(analyzer_command_line, colour_is_for_a_terminal)
{
	save_sample();
	assert_contains(on_terminal(STDOUT_FILENO, NULL), "\033[33mdgemm\033[0m");
	assert_lacks(on_terminal(STDOUT_FILENO, "NO_COLOR=1"), "\033");
	assert_lacks(on_terminal(STDOUT_FILENO, "TERM=dumb"), "\033");
	cr_assert_str_empty(on_terminal(STDERR_FILENO, NULL));
}

Test(analyzer_command_line, a_large_trace_has_a_progress_bar_on_a_terminal)
{
	trace_workload("dots=1000000");

	const char *bar = on_terminal(STDERR_FILENO, NULL);

	assert_contains(bar, "\rreading [####");
	cr_assert_str_eq(strrchr(bar, '%'), "%\r\033[K");
	cr_assert_str_empty(on_terminal(STDERR_FILENO, "TERM=dumb"));
	assert_lacks(on_terminal(STDOUT_FILENO, NULL), "reading");
}

Test(analyzer_command_line, run_reports_and_exits_as_the_program_did)
{
	struct outcome outcome = run_script("\"$0\" run -- \"$1\" solve=3 exit=42");

	cr_assert_eq(outcome.status, 42);
	cr_assert_str_empty(outcome.err);
	assert_contains(outcome.out, "diag-bench dgesv --n 3 ");
	cr_assert_str_eq(outcome.out, output_of("trace.bin"));
}

Test(analyzer_command_line, run_leaves_the_program_its_options_and_streams)
{
	struct outcome outcome =
		run_script("echo in | \"$0\" run --format json -o report "
			   "sh -c 'cat; echo \"$@\"; \"$0\" dot=1' \"$1\" -o --top");

	cr_assert_str_eq(outcome.out, "in\n-o --top\n");
	assert_json(parse_json(read_file("report", NULL)), "{'profile':[{'name':'ddot'}]}");
}

Test(analyzer_command_line, run_reports_a_killed_program_and_dies_likewise)
{
	struct outcome outcome = analyze("run", "--", program_path("workload"), "die-inside");

	cr_assert_eq(outcome.status, -SIGKILL);
	assert_contains(outcome.err, "killed by signal 9");
	assert_contains(outcome.out, "error: the process died in dgemv");
	assert_contains(outcome.out, "dgemv@1 trans=N m=-1");
}

Test(analyzer_command_line, run_passes_a_signal_on_and_still_reports)
{
	struct outcome outcome = run_script(
		"exec \"$0\" run -- sh -c '\"$0\" dot=5; kill -TERM $PPID; exec sleep 50' \"$1\"");

	cr_assert_eq(outcome.status, -SIGTERM);
	assert_contains(outcome.out, "diag-bench ddot --n 5 ");
}

Test(analyzer_command_line, run_without_a_trace_does_not_report_an_old_one)
{
	save_sample();

	char *old = output_of("calls", "trace.bin");
	struct outcome outcome = analyze("run", "--", "sh", "-c", "exit 3");

	cr_assert_eq(outcome.status, 3);
	assert_contains(outcome.out, "sh -c");
	assert_lacks(outcome.out, "dgesv");
	assert_contains(old, "dgesv");
	cr_assert_str_eq(output_of("calls", "trace.bin"), old);
	assert_contains(outcome.err, "sh wrote no trace");
	assert_contains(outcome.err, "linked statically");
}

Test(analyzer_command_line, run_fails_as_a_shell_does)
{
	struct outcome missing = analyze("run", "--", "./missing");

	cr_assert_eq(missing.status, 127);
	cr_assert_str_eq(missing.err,
			 "diag-analyze: cannot run ./missing: No such file or directory\n");
	write_text("data", "");
	cr_assert_eq(analyze("run", "--", "./data").status, 126);
}

Test(analyzer_command_line, run_finds_children_that_start_in_other_folders)
{
	struct outcome outcome =
		run_script("mkdir -p '100% [odd]/below' && cd '100% [odd]' && \"$0\" run -- "
			   "sh -c '\"$0\" dot=1 child-dot=2; cd below; \"$0\" dot=3' \"$1\"");

	cr_assert_str_empty(outcome.err);
	assert_contains(outcome.out, "3 processes");
	assert_contains(outcome.out, "LAPACK, 3 calls");
}

Test(analyzer_command_line, run_follows_the_output_setting)
{
	static const char *const patterns[] = {"out/%h/t.%p.bin", "folder/", "%q{AREA}/t.bin"};

	for (size_t i = 0; i < COUNT(patterns); i++) {
		struct outcome outcome = run_script(formatted(
			"AREA=\"$PWD/area\" DIAGTRACE_OUTPUT='%s' \"$0\" run \"$1\" dot=1 "
			"child-dot=2",
			patterns[i]));

		cr_assert_str_empty(outcome.err, "%s: %s", patterns[i], outcome.err);
		assert_contains(outcome.out, "LAPACK, 2 calls");
	}
	cr_assert(file_exists("area/t.bin"));
}
