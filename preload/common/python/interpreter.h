/* Recognising a CPython interpreter. The preload reads its own process, and `diag-analyze run`
 * reads a child's, so all access goes through the caller's functions. */
#ifndef DIAGTRACE_COMMON_PYTHON_INTERPRETER_H
#define DIAGTRACE_COMMON_PYTHON_INTERPRETER_H

#include "common/python/layout.h"

#include <stddef.h>

struct python {
	/* The caller sets these two. `read` gives false if the bytes cannot be trusted. */
	bool (*read)(const struct python *python, void *to, uintptr_t from, size_t size);
	void *context;

	struct python_layout layout;
	uintptr_t runtime;   /* _PyRuntime */
	uintptr_t code_type; /* PyCode_Type */
};

/* Gives the address of a symbol that the interpreter's file defines, or 0. */
typedef uintptr_t python_symbol_finder(const void *object, const char *name);

/* Fills in the rest of `python`. Gives false if the object is not CPython, is a release that we do
 * not know, or describes its own structures otherwise than our table does. */
bool python_recognise(struct python *python, python_symbol_finder *find, const void *object);

/* Gives 0 if it cannot be read. */
static inline uintptr_t python_read_word(const struct python *python, uintptr_t address)
{
	uintptr_t word;
	return python->read(python, &word, address, sizeof word) ? word : 0;
}

#endif
