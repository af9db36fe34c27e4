/* Reading CPython's frames, and turning one into a file, a function and a line. No Python API is
 * called, so this needs no GIL and changes nothing in the interpreter. */
#ifndef DIAGTRACE_COMMON_PYTHON_FRAMES_H
#define DIAGTRACE_COMMON_PYTHON_FRAMES_H

#include "common/python/interpreter.h"

#include <string.h>

/* Every member of a frame that we read lies within this many bytes. */
#define PYTHON_FRAME_SIZE(layout) \
	((layout)->minor < 11 ? (layout)->instruction + 4U : (layout)->owner + 1U)

/* A walk gives up on finding the user's frame after this many. The usual recursion limit allows
 * 1000, and the interpreter may put one of its own beside each. */
#define PYTHON_MOST_FRAMES 4096

struct python_frame {
	uintptr_t code; /* 0 for a frame that the interpreter keeps for its own use */
	uintptr_t instruction;
	uintptr_t previous;
	uint32_t bytecode_copy;
};

struct python_position {
	char file[4096];
	char function[256];
	uint32_t line; /* 0 for an instruction that has none */
};

static inline uintptr_t python_word_at(const char *bytes, unsigned offset)
{
	uintptr_t word;
	memcpy(&word, bytes + offset, sizeof word);
	return word;
}

/* `bytes` are the frame itself, or a copy of it. */
static inline struct python_frame python_frame_at(const struct python_layout *layout,
						  const char *bytes)
{
	const char first_interpreter_owner = 3;
	const uintptr_t tag_bits = 3; /* of a reference on the stack, from 3.14 */
	struct python_frame frame = {.code = python_word_at(bytes, layout->code) & ~tag_bits,
				     .previous = python_word_at(bytes, layout->previous)};
	if (layout->minor < 11) {
		int32_t index;
		memcpy(&index, bytes + layout->instruction, sizeof index);
		frame.instruction = (uintptr_t)(intptr_t)index;
		return frame;
	}
	frame.instruction = python_word_at(bytes, layout->instruction);
	if (bytes[layout->owner] >= first_interpreter_owner)
		frame.code = 0;
	if (layout->bytecode_copy)
		memcpy(&frame.bytecode_copy, bytes + layout->bytecode_copy,
		       sizeof frame.bytecode_copy);
	return frame;
}

/* Gives false for a frame that sys._getframe would skip because it has not started to run, and for
 * one that cannot be read. Names are in UTF-8, and cut to fit. */
bool python_describe(const struct python *python, const struct python_frame *frame,
		     struct python_position *position);

#endif
