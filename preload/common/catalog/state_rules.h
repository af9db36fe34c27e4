/* Recipes: the catalog's programs over a live call's arguments and the objects that they name.
 * They work in integers, since they run inside the traced program.
 *
 * A recipe is a tree, written out in prefix order. A node is its operation plus its whole length in
 * words times RECIPE_LENGTH_UNIT, then its constant if it has one, then its operands. */
#ifndef DIAGTRACE_COMMON_CATALOG_STATE_RULES_H
#define DIAGTRACE_COMMON_CATALOG_STATE_RULES_H

#include <stdint.h>

#define RECIPE_LENGTH_UNIT 256

enum recipe_operation {
	RECIPE_UNKNOWN,
	RECIPE_NUMBER,	    /* the constant */
	RECIPE_ARGUMENT,    /* at the constant's position; for an array or a struct, its address */
	RECIPE_CHOOSE,	    /* a condition, and two operands of which only one is run */
	RECIPE_FIRST_KNOWN, /* of two operands */
	RECIPE_SEQUENCE,
	RECIPE_EQUAL,
	RECIPE_LESS,
	RECIPE_ADD,
	RECIPE_MULTIPLY,
	RECIPE_LOAD,	/* address, offset, size: a signed integer of 1, 4 or 8 bytes */
	RECIPE_TEXT,	/* a lasting copy of the string at an address */
	RECIPE_CREATE,	/* an object, with all its attributes unknown */
	RECIPE_DESTROY, /* an object */
	RECIPE_GET,	/* object, attribute */
	RECIPE_SET,	/* object, attribute, value */
	RECIPE_SERVICE, /* the one that the constant names, given one operand */
};

/* What a family does in C. */
enum recipe_service {
	SERVICE_REDIRECT,
	SERVICE_CUDA_KERNEL_NAME,
	SERVICE_CUDA_INITIALISED,
	SERVICE_CUPTI_CLAIMED,
	SERVICE_CUDA_CAPTURING,
	SERVICE_CUDA_WAITED,
	SERVICE_GRAPH_LAUNCHED,
	SERVICE_COUNT,
};

extern const int32_t catalog_recipes[];

#endif
