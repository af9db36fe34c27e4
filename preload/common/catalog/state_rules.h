/* Recipes: the catalog's programs over a live call's arguments and the objects that they name.
 * They work in integers, since they run inside the traced program.
 *
 * A recipe is a tree, written out in prefix order. A node is its operation plus its whole length in
 * words times STATE_LENGTH_UNIT, then its constant if it has one, then its operands. */
#ifndef DIAGTRACE_COMMON_CATALOG_STATE_RULES_H
#define DIAGTRACE_COMMON_CATALOG_STATE_RULES_H

#include <stdint.h>

#define STATE_LENGTH_UNIT 256

enum state_operation {
	STATE_UNKNOWN,
	STATE_NUMBER,	   /* the constant */
	STATE_ARGUMENT,	   /* at the constant's position; for an array or a struct, its address */
	STATE_CHOOSE,	   /* a condition, and two operands of which only one is run */
	STATE_FIRST_KNOWN, /* of two operands */
	STATE_SEQUENCE,
	STATE_EQUAL,
	STATE_LESS,
	STATE_ADD,
	STATE_MULTIPLY,
	STATE_LOAD,    /* address, offset, size: a signed integer of 1, 4 or 8 bytes */
	STATE_TEXT,    /* a lasting copy of the string at an address */
	STATE_CREATE,  /* an object, with all its attributes unknown */
	STATE_DESTROY, /* an object */
	STATE_GET,     /* object, attribute */
	STATE_SET,     /* object, attribute, value */
	STATE_BUILTIN, /* the one that the constant names, given one operand */
};

/* What a family does in C. */
enum state_builtin {
	BUILTIN_REDIRECT,
	BUILTIN_CUDA_KERNEL_NAME,
	BUILTIN_CUDA_INITIALISED,
	BUILTIN_CUPTI_CLAIMED,
	BUILTIN_CUDA_CAPTURING,
	BUILTIN_CUDA_WAITED,
	BUILTIN_GRAPH_LAUNCHED,
	BUILTIN_COUNT,
};

extern const int32_t catalog_state_code[];

#endif
