/* The texts of a traced oneDNN primitive: its description, and after a newline its attributes. */
#include "input/log/intel/onednn_traced.h"
#include "common/base/allocate.h"
#include "common/base/intern.h"
#include "support/fuzz.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct field fields[] = {
		{.name = "description", .type = FIELD_TEXT, .role = FIELD_INPUT, .word = 0},
		{.name = "attributes", .type = FIELD_TEXT, .role = FIELD_INPUT, .word = 1},
	};
	struct function function = {.routine = routine_intern(&(struct routine){
					    .name = intern_text("dnnl_primitive_execute"),
					    .family = intern_text("onednn"),
					    .fields = fields,
					    .field_count = 2,
					    .input_words = 3})};
	char *text = memcpy(allocate(size + 1), data, size);
	char *attributes = text;
	strsep(&attributes, "\n");
	const uint64_t inputs[] = {(uintptr_t)text, (uintptr_t)attributes, 0};
	struct call call = {.function = &function, .inputs = inputs};
	struct hash_table cache = {0};

	onednn_name_execution(&call, &cache);
	if (call.vendor_command && strpbrk(call.vendor_command, "$`;&|<>()'\"\\#\n*"))
		fuzz_fail("a command has no shell code", call.vendor_command);
	hash_table_free(&cache, free);
	free(text);
	return 0;
}
