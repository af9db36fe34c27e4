/* What the preload itself brings into a process. */
#include <stdlib.h>
#include <string.h>

#include "support/subjects.h"

static char *inspect(const char *tool, const char *option, const char *second_option)
{
	return run_ok(COMMAND(.argv = LIST(require_command(tool, "binutils"), option, second_option,
					   platform_tracer()),
			      .env = LIST("LC_ALL=C")))
		.out;
}

Test(footprint, exports_its_entry_points_and_the_api)
{
	cr_assert_str_eq(inspect("nm", "-Dj", "--defined-only"),
			 "__asan_default_options\n__gmon_start__\ndiagtrace_begin\ndiagtrace_end\n"
			 "diagtrace_flush_profile\ndiagtrace_functions_1\ndiagtrace_leader\n"
			 "diagtrace_pause\n"
			 "diagtrace_region_begin\ndiagtrace_region_end\n"
			 "diagtrace_restore_defaults\ndiagtrace_resume\ndiagtrace_set_layer_mode\n"
			 "diagtrace_set_max_levels\ndiagtrace_span_functions_1\ndiagtrace_start\n"
			 "diagtrace_start_for\ndiagtrace_stop\ndiagtrace_stop_timed\ndiagtrace_"
			 "write_profile\n");
}

Test(footprint, needs_glibc_alone_and_binds_at_load)
{
	const char *dynamic = inspect("readelf", "--dynamic", "--wide");

	assert_contains(dynamic, "[libc.so.6]");
	assert_contains(dynamic, "[libdl.so.2]");
	assert_contains(dynamic, "[libpthread.so.0]");
	cr_assert_eq(count_occurrences(dynamic, "(NEEDED)"),
		     3 + count_occurrences(dynamic, "[ld-linux-"), "%s", dynamic);
	assert_contains(dynamic, "BIND_NOW");
	assert_lacks(dynamic, "TEXTREL");
}

Test(footprint, needs_no_symbol_newer_than_glibc_2_28)
{
	char *imports = inspect("nm", "-Dj", "--undefined-only");

	assert_contains(imports, "mmap@GLIBC_2.");
	for (const char *symbol; (symbol = strsep(&imports, "\n"));) {
		const char *version = strchr(symbol, '@');

		cr_expect(!version || strverscmp(version, "@GLIBC_2.28") <= 0,
			  "%s is too new; see preload/common/base/oldest_glibc.h", symbol);
	}
}

/* Thread-local storage is carved out of every thread's stack. */
Test(footprint, keeps_thread_local_storage_small)
{
	char *field = strstr(inspect("readelf", "--segments", "--wide"), "  TLS ");
	unsigned long size_in_memory = 0;

	cr_assert_not_null(field);
	field += strlen("  TLS ");
	for (int column = 0; column < 5; column++)
		size_in_memory = strtoul(field, &field, 16);
	cr_assert(size_in_memory > 0 && size_in_memory <= 64, "%lu bytes", size_in_memory);
}

Test(footprint, asks_for_no_executable_stack)
{
	const char *segments = inspect("readelf", "--segments", "--wide");

	assert_contains(segments, "GNU_STACK");
	assert_lacks(segments, "RWE");
}

Test(footprint, writes_nothing_without_a_call)
{
	expect_output(COMMAND(.argv = steps("process", "'shell=echo hello | cat'")), "hello\n");
	cr_assert_str_eq(list_folder("."), "");
}
