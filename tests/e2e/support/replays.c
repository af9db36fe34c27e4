#include "replays.h"

#include <stdlib.h>
#include <string.h>

struct outcome run_line(const char *line)
{
	return run(COMMAND(.argv = LIST("bash", "-c", line),
			   .env = LIST(formatted("PATH=%s:%s", BUILD_DIR, getenv("PATH")))));
}

struct outcome run_emitted(const char *line, const char *name)
{
	struct outcome source = run_line(formatted("%s --emit-c", line));
	cr_assert(source.status == 0, "%s: %s", line, source.err);
	write_text(formatted("%s.c", name), source.out);
	struct outcome built =
		run_line(formatted("%s -Wextra", rest_of_line(source.out, "\n// Build")));
	cr_assert(built.status == 0, "%s: %s", line, built.err);
	struct outcome ran = run_line(rest_of_line(source.out, "\n// Run"));
	cr_assert(ran.status == 0, "%s: %s", line, ran.err);
	return ran;
}

struct outcome capture_case(const char *name, const char *setting, struct backend backend)
{
	return run_both_with_messages(
		COMMAND(.argv = LIST(program_path("captured"), name),
			.env = EXTENDED(backend.env, formatted("DIAGTRACE_CAPTURE=%s", setting))));
}

const char *line_with_data(void)
{
	const char *found = NULL;
	const cJSON *entry;
	cJSON_ArrayForEach(entry, json_at(analyze_json("bench", "trace.bin"), "bench")) {
		const char *command = json_string(entry, "command");
		if (!strstr(command, " --data "))
			continue;
		cr_assert(!found && json_number(entry, "calls") == 1, "%s", command);
		found = command;
	}
	cr_assert_not_null(found);
	return found;
}

void assert_replays(const char *line, const char *name, const char *printed, int index)
{
	for (; index > 0; index--)
		printed = strchr(printed, '\n') + 1;
	char *rest;
	long info = strtol(printed + strlen("info="), &rest, 10);
	const char *checksum = formatted("%.8s", rest + strlen(" checksum="));

	struct outcome replay = run_line(formatted("%s --iters 2 --format json", line));
	cr_assert(replay.status == (info != 0), "%s: %s%s", line, replay.out, replay.err);
	cr_assert_str_eq(json_string(parse_json(replay.out), "results.0.checksum"), checksum);
	const char *emitted = run_emitted(line, name).out;
	assert_contains(emitted, formatted("checksum=%s\n", checksum));
	if (info != 0) {
		const char *status =
			formatted("%s=%ld", strstr(name, "LAPACKE") ? "result" : "info", info);
		assert_contains(replay.out, status);
		assert_contains(emitted, status);
	}
}

const char *run_numpy(const char *script)
{
	return run_ok(COMMAND(.argv = LIST(debian_python(), "-c",
					   formatted("import numpy as np\n%s", script))))
		.out;
}
