#include "fast_calls.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "subjects.h"

/* Linux sets this flag from the bit of CPUID that the tracer tests. */
bool platform_has_fast_path(void)
{
	return !platform_is_aarch64() &&
	       run(COMMAND(.argv = LIST("grep", "-qw", "nonstop_tsc", "/proc/cpuinfo"))).status ==
		       0;
}

/* The offsets of the fast path's `ret` instructions, but for the one that follows a call of the
 * recorder in C. */
static const char *fast_returns(void)
{
	char *listing = run_ok(COMMAND(.argv = LIST(require_command("objdump", "binutils"),
						    "--disassemble=fast_path", "--no-show-raw-insn",
						    platform_tracer())))
				.out;
	const char *offsets = "";
	bool follows_recorder = false;

	for (const char *line; (line = strsep(&listing, "\n"));) {
		follows_recorder |= strstr(line, "<call_leave>") != NULL;
		if (!strstr(line, "\tret"))
			continue;
		if (!follows_recorder)
			offsets = formatted("%s %lx", offsets, strtoul(line, NULL, 16));
		follows_recorder = false;
	}
	cr_assert_str_not_empty(offsets, "%s has no function fast_path", platform_tracer());
	return offsets;
}

size_t count_fast_calls(struct command command)
{
	uint64_t count = 0;

	command.traced = true;
	command.env = EXTENDED(command.env, preloading("libfast-path-counter.so"),
			       formatted("FAST_PATH_RETURNS=%s", fast_returns()),
			       "DIAGTRACE_OUTPUT=counted/");
	write_file("fast-calls", &count, sizeof count);
	run_ok(command);
	run_ok(COMMAND(.argv = LIST("rm", "-r", "counted")));
	memcpy(&count, read_file("fast-calls", NULL), sizeof count);
	return count;
}

void assert_takes_fast_path(struct command command, size_t least)
{
	if (!platform_has_fast_path())
		return;

	size_t count = count_fast_calls(command);

	cr_assert_geq(count, least, "%s: %zu calls took the fast path, not %zu or more",
		      command.argv[0], count, least);
}
