#include "subjects.h"

#include <glob.h>
#include <linux/capability.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

const char *const *steps(const char *program, const char *words)
{
	words = on_platform(words);

	const char **argv = calloc(strlen(words) + 2, sizeof(*argv));
	size_t count = 0;

	argv[count++] = program_path(program);
	while (*(words += strspn(words, " "))) {
		bool quoted = *words == '\'';
		int length = (int)strcspn(words + quoted, quoted ? "'" : " ");

		argv[count++] = formatted("%.*s", length, words + quoted);
		words += length + 2 * quoted;
	}
	return argv;
}

const char *preloading(const char *library)
{
	return formatted("LD_PRELOAD=%s", program_path(library));
}

void expect_output(struct command command, const char *output)
{
	struct outcome outcome = run_both(command);

	cr_assert(outcome.status == 0 && strcmp(outcome.out, on_platform(output)) == 0,
		  "%s should print:\n%sbut gave status %d and:\n%s%s", command.argv[0], output,
		  outcome.status, outcome.out, outcome.err);
}

cJSON *trace_steps(const char *program, const char *words, const char *output)
{
	expect_output(COMMAND(.argv = steps(program, words)), output);
	return read_calls("trace.bin");
}

const char *only_file(const char *glob_pattern)
{
	glob_t found = {0};

	glob(scratch_path(glob_pattern), 0, NULL, &found);
	cr_assert(found.gl_pathc == 1, "expected one %s among: %s", glob_pattern, list_folder("."));
	return found.gl_pathv[0];
}

static long sum_calls(const cJSON *nodes, const char *name)
{
	const cJSON *node;
	long sum = 0;

	cJSON_ArrayForEach(node, nodes) {
		if (strcmp(json_string(node, "name"), name) == 0)
			sum += (long)json_number(node, "calls");
		sum += sum_calls(json_at(node, "children"), name);
	}
	return sum;
}

long profiled_calls(const char *input, const char *name)
{
	return sum_calls(json_at(analyze_json("profile", input), "profile"), name);
}

double own_calls(const char *input, const char *name)
{
	return calls_named(json_at(analyze_json("profile", input), "profile"), name);
}

void assert_undamaged(const char *input)
{
	struct outcome outcome = analyze("profile", input);

	cr_assert(outcome.status == 0 && !*outcome.err, "%s", outcome.err);
}

int assert_dots_in_order(const cJSON *calls)
{
	const cJSON *call;
	int count = 0;

	cJSON_ArrayForEach(call, calls) {
		if (json_number(call, "args.n") != 1 + count % 7 || json_number(call, "depth") != 0)
			cr_assert_fail("call %d is %s", count + 1, cJSON_PrintUnformatted(call));
		count++;
	}
	return count;
}

void obey_permissions(void)
{
	prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE);
}

void assert_starts_incomplete(const char *input, const char *reason)
{
	const char *report = analyze("report", input).out;

	cr_assert_eq(strstr(report, "Incomplete: "), report, "%s", report);
	assert_contains(rest_of_line(analyze("report", "--all", input).out, "Incomplete: "),
			reason);
	assert_contains(unwrapped(report), reason);
	assert_contains(analyze("check", input).out, "[incomplete-trace]");
}
