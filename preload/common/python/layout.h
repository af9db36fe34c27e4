/* Where CPython keeps what a stack walk needs, in each release that we know. Nothing is built
 * against Python's headers, so that one preload serves every interpreter. */
#ifndef DIAGTRACE_COMMON_PYTHON_LAYOUT_H
#define DIAGTRACE_COMMON_PYTHON_LAYOUT_H

#include <stdbool.h>
#include <stdint.h>

/* Offsets in bytes, from scripts/python_layout.py. One that a release lacks is 0. */
struct python_layout {
	uint8_t minor;
	bool is_free_threaded;

	/* In a thread state. In 3.11 and 3.12 the frame is reached through a _PyCFrame. */
	uint16_t current_frame;
	uint16_t frame_in_cframe;
	uint16_t thread_id; /* its pthread_t */

	/* In a frame. */
	uint16_t previous;
	uint16_t code;
	uint16_t instruction;
	uint16_t owner;
	uint16_t bytecode_copy; /* which thread's copy of the bytecode it runs */

	/* In a code object. */
	uint16_t file;
	uint16_t function;
	uint16_t first_line;
	uint16_t line_table;
	uint16_t bytecode;
	uint16_t bytecode_copies;
	uint16_t first_traceable;
	uint16_t code_version;

	/* Of any object's header, and of a str. */
	uint16_t object_size;
	uint16_t ascii_size;
	uint16_t compact_size;
	uint16_t kind_bit;

	/* In _PyRuntime, and the last in an interpreter state. From 3.13 _PyRuntime states them. */
	uint16_t finalizing;
	uint16_t interpreters;
	uint16_t threads;
};

static inline bool python_has_cframes(const struct python_layout *layout)
{
	return layout->minor == 11 || layout->minor == 12;
}

/* Members of a type object, counted from the end of its object header. */
#define PYTHON_TYPE_BASIC_SIZE 16
#define PYTHON_TYPE_DEALLOC 32
#define PYTHON_TYPE_MEMBERS 224

/* NULL for a release that is not known. */
const struct python_layout *python_layout_for(unsigned minor, bool is_free_threaded);

#endif
