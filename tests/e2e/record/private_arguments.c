/* DIAGTRACE_ARGS, and every place where a command line is stored or shown. */
#include "support/analyzer.h"
#include "support/installed.h"

#include <string.h>

#define SECRET "opensesame"

/* The program goes to `folder` before its first call. */
static void record(const char *setting, const char *folder)
{
	const char *code = "import ctypes as c, os; os.chdir(os.environ['TO'])\n"
			   "n = c.byref(c.c_int())\n"
			   "c.CDLL('libblas.so.3').ddot_(n, n, n, n, n) # " SECRET;

	write_text("in.dat", "");
	run_ok(COMMAND(.argv = LIST(debian_python(), "-c", code, "in.dat", "--n", "7",
				    ("--db=" SECRET), ("K=" SECRET), ("-p" SECRET), "--pin",
				    "86420975"),
		       .env = LIST(setting, formatted("TO=%s", folder), ("MKL_MIRROR=" SECRET),
				   "MKL_CBWR=AVX2", "DIAGTRACE_LAYER=trace,bench,profile",
				   "DIAGTRACE_LOG_PATH=live.log"),
		       .traced = true));
}

static bool has_secret(const char *name)
{
	size_t size;
	const char *bytes = read_file(name, &size);

	return memmem(bytes, size, SECRET, strlen(SECRET)) ||
	       memmem(bytes, size, "86420975", strlen("86420975"));
}

static void assert_safe_command(const cJSON *system)
{
	assert_contains(json_string(system, "run.command"),
			" -c '***' in.dat --n 7 '--db=***' '***' '-p***' --pin '***'");
	assert_string(system, "environment.MKL_MIRROR", "***");
	assert_string(system, "environment.MKL_CBWR", "AVX2");
}

Test(private_arguments, never_reach_the_disk_by_default)
{
	record("DIAGTRACE_ARGS", "/");
	cr_assert(!has_secret("trace.bin"));
	cr_assert(!has_secret("live.log"));
	assert_safe_command(analyze_json("sysinfo", "trace.bin"));
}

Test(private_arguments, a_bad_setting_is_safe)
{
	assert_one_warning(run_ok(COMMAND(.argv = steps("workload", "dot=1 dot=" SECRET),
					  .env = LIST("DIAGTRACE_ARGS=al"), .traced = true)),
			   "expected safe or all");
	cr_assert(!has_secret("trace.bin"));
}

Test(private_arguments, are_all_shown_on_request_unless_redacted)
{
	record("DIAGTRACE_ARGS=all", ".");

	const cJSON *system = analyze_json("sysinfo", "trace.bin");

	assert_contains(json_string(system, "run.command"),
			"--db=" SECRET " K=" SECRET " -p" SECRET " --pin 86420975");
	assert_string(system, "environment.MKL_MIRROR", SECRET);
	assert_safe_command(parse_json(output_of("sysinfo", "--redact", "--format", "json", ".")));
	output_of("export", "--redact", "-o", "page.html");
	cr_assert(!has_secret("page.html"));
}

static void save_old_trace(uint32_t version)
{
	static const char words[] = "./app\0--db\0" SECRET "\0--token\0t";
	struct builder *trace = new_trace(1);

	trace->header.version = version;
	define_fact(trace, "run", "argv", FACT_LIST, words, sizeof words);
	save_trace(trace, "trace.bin", 100);
}

Test(private_arguments, of_older_formats)
{
	save_old_trace(2);
	assert_contains(output_of("report", "--all"), "./app --db " SECRET " --token t\n");
	assert_contains(output_of("report", "--redact"), "app --db '***' --token '***': ");
	save_old_trace(1);
	assert_contains(output_of("report", "--all"), "./app --db " SECRET " --token '***'\n");
	assert_contains(output_of("report", "--redact"), "app --db '***' --token '***': ");
}

#define SCALE "\"$0\" scale --sizes 1,2,3 --format $f -- \"$1\" dots={N} dot=" SECRET

Test(private_arguments, of_a_program_that_scale_runs)
{
	struct outcome page = run_script("f=html; " SCALE);

	assert_contains(page.out, "'dots={N}' '***'");
	assert_lacks(page.out, SECRET);
	assert_lacks(page.err, SECRET);
	assert_lacks(run_script("f=json; " SCALE).out, SECRET);
	assert_contains(run_script("f=json; DIAGTRACE_ARGS=all " SCALE).out, SECRET);
}
