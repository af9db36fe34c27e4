#include "cuda_support.h"

#include <stdlib.h>
#include <string.h>

const char *require_cuda_file(const char *name)
{
	if (!file_exists(program_path(name)))
		skip_test("%s was not built; CUDA_HOME must be a whole CUDA 13 toolkit", name);
	return program_path(name);
}

struct command on_standins(const char *program, const char *words, const char *const *settings)
{
	const char *name = formatted("cuda/%s", program);
	size_t count = 0;

	require_cuda_file(name);
	while (settings && settings[count])
		count++;

	const char **env = calloc(count + 2, sizeof(*env));

	env[0] = formatted("LD_LIBRARY_PATH=%s", program_path("cuda"));
	for (size_t i = 0; i < count; i++)
		env[i + 1] = settings[i];
	return COMMAND(.argv = steps(name, words), .env = env);
}

cJSON *calls_after_start(const char *input)
{
	cJSON *calls = read_calls(input);

	while (calls->child) {
		const cJSON *call = cJSON_DetachItemFromArray(calls, 0);

		if (strcmp(json_string(call, "name"), "cuStreamCreate") == 0)
			return calls;
	}
	cr_assert_fail("%s lacks the cuStreamCreate that ends the step `start`", input);
	return NULL;
}

cJSON *trace_cuda_with(const char *setting, const char *words, const char *output)
{
	expect_output(on_standins("steps", formatted("start %s", words), LIST(setting)), output);
	return calls_after_start("trace.bin");
}

cJSON *trace_cuda(const char *words, const char *output)
{
	return trace_cuda_with(NULL, words, output);
}

const cJSON *only_named(const cJSON *list, const char *name)
{
	const cJSON *found = NULL;
	const cJSON *item;
	size_t count = 0;

	cJSON_ArrayForEach(item, list) {
		if (strcmp(json_string(item, "name"), name) == 0) {
			found = item;
			count++;
		}
	}
	cr_assert(count == 1, "%zu are named %s in %.3000s", count, name,
		  cJSON_PrintUnformatted(list));
	return found;
}

void assert_number(const cJSON *root, const char *path, double expected)
{
	cr_assert(json_number(root, path) == expected, "%s is not %.17g in %.2000s", path, expected,
		  cJSON_PrintUnformatted(root));
}

void assert_string(const cJSON *root, const char *path, const char *expected)
{
	cr_assert(strcmp(json_string(root, path), expected) == 0, "%s is not %s in %.2000s", path,
		  expected, cJSON_PrintUnformatted(root));
}

void assert_unknown(const cJSON *root, const char *path)
{
	const cJSON *value = json_find(root, path);

	cr_assert(!value || cJSON_IsNull(value), "%s should be unknown in %.2000s", path,
		  cJSON_PrintUnformatted(root));
}
