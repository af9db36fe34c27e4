#include "cuda_support.h"

#include <string.h>

const char *require_cuda_file(const char *name)
{
	leave_out_of_quick_tier();
	if (!file_exists(program_path(name)))
		skip_without_cuda("%s was not built; CUDA_HOME must be a whole CUDA 13 toolkit",
				  name);
	return program_path(name);
}

struct command on_standins(const char *program, const char *words, const char *const *settings)
{
	const char *name = formatted("cuda/%s", program);
	const char *folder = formatted("LD_LIBRARY_PATH=%s", program_path("cuda"));

	require_cuda_file(name);
	return COMMAND(.argv = steps(name, words), .env = joined_lists(LIST(folder), settings));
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

const cJSON *top_node(const char *input, const char *name)
{
	return only_named(json_at(analyze_json("profile", input), "profile"), name);
}

const char *version_of(const char *soname)
{
	const cJSON *library;

	cJSON_ArrayForEach(library, json_at(analyze_json("sysinfo", "trace.bin"), "libraries"))
		if (strstr(json_string(library, "path"), soname))
			return json_string(library, "version");
	cr_assert_fail("%s is not among the libraries", soname);
	return NULL;
}
