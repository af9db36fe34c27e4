/* The text of a traced cuDNN graph, and the bench lines that come of it. */
#include "input/log/nvidia/cudnn_traced.h"
#include "common/base/allocate.h"
#include "model/translate/translate.h"
#include "support/fuzz.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = memcpy(allocate(size + 1), data, size);
	struct call_draft draft;
	struct translation translation;
	struct hash_table cache = {0};
	draft_start_named(&draft, span_of("cudnnBackendExecute"));
	draft.inputs[draft_field(&draft, "operation")->word] = (uintptr_t)text;
	draft.inputs[draft.function->routine->input_words - 1] = 0;
	draft_set(&draft, draft_field(&draft, "handle"), (struct value){.kind = VALUE_UNKNOWN});
	struct call call = {.function = draft.function, .inputs = draft.inputs};

	cudnn_name_execution(&call, &cache);
	const struct routine *routine = call.function->routine;
	if (strcmp(routine->family, "cudnn") != 0)
		fuzz_fail("a graph is one of cuDNN's functions", routine->name);
	for (enum bench_target target = 0; target <= BENCH_TARGET_ROCM; target++)
		if (needs_translation(routine, target))
			translate(routine, call.inputs, 0, target, &translation);
	hash_table_free(&cache, free);
	free(text);
	return 0;
}
