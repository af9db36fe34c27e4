/* What -o does to the file that is there. */
#include "support/analyzer.h"

#include <fcntl.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define OLD "old results\n"

static const char *const commands[] = {
	"report --all",
	"calls",
	"export --format html",
	"reduce",
	"diff trace.bin trace.bin",
	"scale --threshold 9 1=trace.bin 2=trace.bin 3=trace.bin",
};

static void set_up(void)
{
	save_sample();
	make_folder("out");
	write_text("out/x", OLD);
}

TestSuite(output_files, .init = set_up);

static void assert_untouched(const char *command)
{
	cr_assert_str_eq(read_file("out/x", NULL), OLD, "%s", command);
	cr_assert_str_eq(list_folder("out"), "x", "%s", command);
}

static struct stat status_of(const char *name)
{
	struct stat status;

	cr_assert_eq(lstat(scratch_path(name), &status), 0);
	return status;
}

/* The limit kills the command at its first write, or makes the write fail if it is ignored. */
Test(output_files, a_failed_or_fatal_write_leaves_the_old_one)
{
	for (size_t i = 0; i < COUNT(commands); i++) {
		const char *command =
			formatted("(ulimit -f 0; exec \"$0\" %s -o out/x)", commands[i]);

		cr_assert_eq(run_script(formatted("%s; exit $?", command)).status, 128 + SIGXFSZ);
		assert_untouched(command);
		assert_contains(
			run_script(formatted("trap '' XFSZ; { %s; echo status $?; } 2>&1 | cat",
					     command))
				.out,
			"cannot write out/x: File too large\nstatus 2\n");
		assert_untouched(command);
	}
}

Test(output_files, bad_input_leaves_the_old_one)
{
	assert_refused(analyze("export", "--format", "chrome", "-o", "out/x", sample_log("mkl")),
		       "diag-analyze: ");
	assert_untouched("export");
	cr_assert_eq(run_script("\"$0\" scale --sizes 1,2,3 -o out/x -- "
				"sh -c 'kill -KILL $PPID' {N}; exit $?")
			     .status,
		     128 + SIGKILL);
	assert_untouched("scale");
}

Test(output_files, a_mode_and_a_link_are_kept)
{
	cr_assert_eq(run_script("ln -s out/x link && ln -s new out/dangling").status, 0);
	for (size_t i = 0; i < COUNT(commands); i++) {
		write_text("out/x", OLD);
		cr_assert_eq(chmod(scratch_path("out/x"), 0604), 0);
		cr_assert_eq(run_script(formatted("\"$0\" %s -o link && \"$0\" %s | cmp - out/x",
						  commands[i], commands[i]))
				     .status,
			     0, "%s", commands[i]);
		cr_assert_eq(status_of("out/x").st_mode, S_IFREG | 0604);
		cr_assert(S_ISLNK(status_of("link").st_mode));
	}
	cr_assert_eq(run_script("umask 027; \"$0\" -o out/dangling").status, 0);
	cr_assert_eq(status_of("out/new").st_mode, S_IFREG | 0640);
	cr_assert_str_eq(list_folder("out"), "dangling new x");
}

/* Without its ACL, the mask would become the group's own permission. */
Test(output_files, an_acl_is_kept)
{
	const char *name = "system.posix_acl_access";
	const struct {
		struct posix_acl_xattr_header header;
		struct posix_acl_xattr_entry entries[5];
	} acl = {{POSIX_ACL_XATTR_VERSION},
		 {{ACL_USER_OBJ, ACL_READ | ACL_WRITE, -1},
		  {ACL_USER, ACL_READ, getuid()},
		  {ACL_GROUP_OBJ, 0, -1},
		  {ACL_MASK, ACL_READ, -1},
		  {ACL_OTHER, 0, -1}}};
	char kept[sizeof acl];

	if (setxattr(scratch_path("out/x"), name, &acl, sizeof acl, 0) != 0)
		skip_as_expected(KERNEL_LIMIT, "the file system of TMPDIR has no ACLs");
	output_of("calls", "-o", "out/x");
	cr_assert_eq(getxattr(scratch_path("out/x"), name, kept, sizeof kept), sizeof acl);
	cr_assert_arr_eq(kept, &acl, sizeof acl);
}

Test(output_files, devices_pipes_and_descriptors_are_written_to)
{
	const char *calls = output_of("calls");

	cr_assert_str_eq(output_of("calls", "-o", "/dev/stdout"), calls);
	cr_assert_str_empty(output_of("calls", "-o", "/dev/null"));
	assert_refused(analyze("calls", "-o", "/dev/full"), "No space left");
	cr_assert_str_eq(run_script("mkfifo pipe; \"$0\" calls -o pipe & cat pipe; wait").out,
			 calls);
	cr_assert(S_ISFIFO(status_of("pipe").st_mode));
	run_script("\"$0\" calls -o /dev/stdout >>out/x; \"$0\" calls -o /dev/fd/3 3>>out/x");
	cr_assert_str_eq(read_file("out/x", NULL), formatted(OLD "%s%s", calls, calls));
}

static struct outcome write_calls_without_privilege(void)
{
	return run(COMMAND(.argv = LIST(build_path("diag-analyze"), "calls", "-o", "out/x"),
			   .prepare = obey_permissions));
}

Test(output_files, the_permissions_of_the_file_count_and_not_those_of_its_folder)
{
	cr_assert_eq(chmod(scratch_path("out/x"), 0444), 0);
	assert_refused(write_calls_without_privilege(), "Permission denied");
	assert_untouched("calls");
	cr_assert_eq(run_script("chmod 644 out/x && seq 9999 >out/x && chmod 555 out").status, 0);

	int status = write_calls_without_privilege().status;

	cr_assert_eq(chmod(scratch_path("out"), 0755), 0);
	cr_assert_eq(status, 0);
	cr_assert_str_eq(read_file("out/x", NULL), output_of("calls"));
}

Test(output_files, a_trace_that_is_being_written_is_spared)
{
	save_process("live.bin", 7, "other");

	int writer = open(scratch_path("live.bin"), O_RDONLY | O_CLOEXEC);

	cr_assert_eq(flock(writer, LOCK_EX), 0);
	for (size_t i = 0; i < COUNT(commands); i++)
		assert_refused(run_script(formatted("\"$0\" %s -o live.bin", commands[i])),
			       "process 7, which is still running");
	cr_assert_eq(own_calls("live.bin", "ddot"), 1);
}

Test(output_files, run_refuses_before_it_starts_the_program)
{
	for (const char *const *path = LIST("missing/x", "out", "out/x/y", "trace.bin", "new.bin");
	     *path; path++)
		assert_refused(run_script(formatted("DIAGTRACE_OUTPUT=new.bin \"$0\" run -o %s -- "
						    "touch started",
						    *path)),
			       *path);
	assert_refused(analyze("scale", "--sizes", "1,2,3", "-o", "missing/x", "--", "sh", "-c",
			       "touch started", "{N}"),
		       "missing/x");
	cr_assert(!file_exists("started"));
}

Test(output_files, run_fails_without_its_report_and_keeps_the_trace)
{
	cr_assert_eq(run_script("\"$0\" run -o /dev/full -- \"$1\" dot=1").status, 2);
	cr_assert_eq(run_script("\"$0\" run -o /dev/full -- \"$1\" dot=1 exit=5").status, 5);

	struct outcome outcome = run_script(
		"N=1 DIAGTRACE_OUTPUT='t%q{N}.bin' \"$0\" run -o t1.bin -- \"$1\" dot=1");

	cr_assert_eq(outcome.status, 2);
	assert_contains(outcome.err, "t1.bin is kept");
	cr_assert_eq(own_calls("t1.bin", "ddot"), 1);
}
