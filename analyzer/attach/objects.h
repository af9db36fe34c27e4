/* The objects that another process has loaded, their symbols, and its threads' stacks. */
#ifndef DIAGTRACE_ATTACH_OBJECTS_H
#define DIAGTRACE_ATTACH_OBJECTS_H

#include "attach/registers.h"

#include <elfutils/libdwfl.h>

#define MOST_STACK_FRAMES 256

struct objects {
	pid_t pid;
	Dwfl *session;
	const struct registers *registers; /* of the thread that is being unwound */
};

enum object_kind {
	OBJECT_C_LIBRARY, /* with libpthread and libdl, and the kernel's vDSO */
	OBJECT_LOADER,
	OBJECT_TRACER,
	OBJECT_OTHER,
};

struct stack {
	struct stack_frame {
		uint64_t address;    /* in a caller, that of the last byte of its call */
		Dwfl_Module *object; /* or NULL; good until the next update */
		enum object_kind kind;
		bool is_interrupted; /* by a signal, whose handler is further in */
	} frames[MOST_STACK_FRAMES]; /* the innermost first; the outer ones may be missing */
	size_t count;
};

/* Reads the list of objects again. `pid` must be set. */
void objects_update(struct objects *objects);
void objects_free(struct objects *objects);

void objects_unwind(struct objects *objects, const struct registers *registers,
		    struct stack *stack);

bool objects_include(const struct objects *objects, enum object_kind kind);

/* The address of a function of the C library, or 0. */
uint64_t c_library_function(const struct objects *objects, const char *name);

/* An address with `size` bytes that can be executed and are not in use, or 0. They are the padding
 * between the end of an object's code and the end of its page. */
uint64_t find_padding(const struct objects *objects, size_t size);

/* The address of a function that the object exports, or 0. */
uint64_t object_function(Dwfl_Module *object, const char *name);

/* The file's name without its folder. */
const char *object_name(Dwfl_Module *object);

/* The symbol that the frame is in, or NULL. */
const char *frame_symbol(const struct stack_frame *frame);

#endif
