/* When the text of a user's line is shown, and when it must not be. */
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "script_runs.h"
#include "support/installed.h"

static void save_line(unsigned line)
{
	save_script_run("trace.bin", SCRIPT({"fit.py", line, "<module>", DDOT, 1, 100, 0}));
}

/* What `lines` prints after the line's label. */
static const char *shown_text(unsigned line)
{
	const char *rest = rest_of_line(output_of("lines"), formatted("fit.py:%u", line));

	return rest + strspn(rest, " ");
}

static const char *text_of(const char *script, unsigned line)
{
	write_text("fit.py", script);
	save_line(line);
	return shown_text(line);
}

static struct stat status_of_script(void)
{
	struct stat status;

	cr_assert_eq(stat(scratch_path("fit.py"), &status), 0);
	return status;
}

static void set_time_of_script(struct timespec time)
{
	cr_assert_eq(
		utimensat(AT_FDCWD, scratch_path("fit.py"), (struct timespec[]){time, time}, 0), 0);
}

Test(source_text, is_shown_only_while_the_file_is_unchanged)
{
	cr_assert_str_eq(text_of("a @ b\n", 1), "a @ b");

	struct timespec time = status_of_script().st_mtim;

	write_text("fit.py", "c @ d\n");
	set_time_of_script((struct timespec){time.tv_sec + 1, time.tv_nsec});
	cr_assert_str_eq(shown_text(1), "");
	write_text("fit.py", "a @ bc\n");
	set_time_of_script(time);
	cr_assert_str_eq(shown_text(1), "");
	unlink(scratch_path("fit.py"));
	cr_assert_str_eq(shown_text(1), "");
}

Test(source_text, is_found_however_the_file_was_saved)
{
	cr_assert_str_eq(text_of("a\r\n\tb =\tc \r\nd\r\n", 2), "b = c");
	cr_assert_str_eq(text_of("a\rb\rc", 3), "c");
	cr_assert_str_eq(text_of("\xef\xbb\xbfx = \xce\xbb\n", 1), "x = \xce\xbb");
	cr_assert_str_eq(text_of("caf\xe9 = 1\n", 1), "caf\\xe9 = 1");
	cr_assert_str_eq(text_of("f('''a\nb\nc''', x @ y)\n", 3), "***''', x @ y)");
	cr_assert_str_eq(text_of("a\n", 3), "");
	cr_assert_eq(strlen(text_of(formatted("%0100000d\n", 0), 1)), 1000);
}

Test(source_text, is_not_read_from_a_huge_file_a_pipe_or_a_device)
{
	cr_assert_str_eq(text_of("a @ b\n", 1), "a @ b");
	cr_assert_eq(truncate(scratch_path("fit.py"), (off_t)3 << 30), 0);
	save_line(1);
	cr_assert_str_eq(shown_text(1), "");

	text_of("a @ b\n", 1);
	unlink(scratch_path("fit.py"));
	cr_assert_eq(mkfifo(scratch_path("fit.py"), 0600), 0);
	cr_assert_str_eq(shown_text(1), "");
	unlink(scratch_path("fit.py"));
	cr_assert_eq(symlink("/dev/zero", scratch_path("fit.py")), 0);
	cr_assert_str_eq(shown_text(1), "");
}

static void assert_file_lacks(const char *name, const char *part)
{
	size_t size;
	const char *bytes = read_file(name, &size);

	cr_assert(!memmem(bytes, size, part, strlen(part)), "%s has %s", name, part);
}

/* The matrix is singular, so that there is a finding with this line. */
Test(source_text, is_in_no_trace_and_no_redacted_or_stored_output)
{
	static const char *const showing[][3] = {
		{"report"}, {"report", "--all"}, {"lines"}, {"check"}, {"export", "--format=html"}};
	static const char *const never[][3] = {
		{"report", "--format=json"},   {"lines", "--format=json"},
		{"lines", "--format=csv"},     {"check", "--format=json"},
		{"calls", "--format=json"},    {"export", "--format=chrome"},
		{"export", "--format=folded"}, {"sysinfo"}};

	write_text("fit.py",
		   "import numpy as np\n"
		   "try:\n"
		   "    telltale = np.linalg.solve(np.ones((600, 600)), np.ones(600)), 'hunter2'\n"
		   "except np.linalg.LinAlgError:\n"
		   "    pass\n");

	struct outcome traced =
		run_ok(COMMAND(.argv = LIST(build_path("diag-analyze"), "run", "--redact", "--",
					    debian_python(), "fit.py"),
			       .env = LIST("DIAGTRACE_OUTPUT=trace.bin")));
	const char *report = formatted("%s%s", traced.out, traced.err);

	assert_contains(report, "dgesv");
	assert_lacks(report, "telltale");
	output_of("reduce", "-o", "summary.bin", "trace.bin");
	assert_file_lacks("trace.bin", "telltale");
	assert_file_lacks("summary.bin", "telltale");
	for (size_t i = 0; i < COUNT(showing); i++) {
		const char *plain = analyze(showing[i][0], "trace.bin", showing[i][1]).out;
		const char *redacted =
			analyze(showing[i][0], "--redact", "trace.bin", showing[i][1]).out;

		assert_contains(plain, "telltale = np.linalg.solve(");
		assert_lacks(plain, "hunter2");
		assert_contains(redacted, "dgesv");
		assert_lacks(redacted, "telltale");
	}
	for (size_t i = 0; i < COUNT(never); i++)
		assert_lacks(output_of(never[i][0], "trace.bin", never[i][1]), "telltale");
	assert_lacks(output_of("diff", "trace.bin", "summary.bin", "--format=json"), "telltale");
}
