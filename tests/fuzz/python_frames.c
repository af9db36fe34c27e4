/* Another process's memory, from its bytes to a Python frame's file, function and line. The sampler
 * reads it while it changes, so any bytes may turn up.
 *
 * Addresses wrap round the input, or nearly every pointer would lead nowhere. */
#include "common/python/users_frame.h"
#include "support/fuzz.h"

#include <stdlib.h>

#define FIRST_MINOR 9
#define MINORS 8

struct memory {
	const uint8_t *bytes;
	size_t size;
};

static bool read_memory(const struct python *python, void *to, uintptr_t from, size_t size)
{
	const struct memory *memory = python->context;
	size_t offset = from % memory->size;
	if (size > memory->size - offset)
		return false;
	memcpy(to, memory->bytes + offset, size);
	return true;
}

static void describe_frame(struct python *python)
{
	char bytes[128];
	if (!read_memory(python, bytes, 0, PYTHON_FRAME_SIZE(&python->layout)))
		return;
	struct python_frame frame = python_frame_at(&python->layout, bytes);
	python->code_type = python_read_word(python, frame.code + python->layout.object_size -
							     sizeof(uintptr_t));

	struct python_position position;
	memset(&position, '?', sizeof position);
	if (!python_describe(python, &frame, &position))
		return;
	if (!memchr(position.file, '\0', sizeof position.file) ||
	    !memchr(position.function, '\0', sizeof position.function))
		fuzz_fail("a name ends inside its buffer", "");
	if (position.line > INT32_MAX)
		fuzz_fail("a line number fits an int", "");
	python_role_of(&position);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct python_layout *layout =
		size < 2 ? NULL : python_layout_for(FIRST_MINOR + *data / 2 % MINORS, *data % 2);
	if (!layout)
		return -1;
	struct memory memory = {data + 1, size - 1};
	describe_frame(&(struct python){read_memory, &memory, .layout = *layout});
	return 0;
}
