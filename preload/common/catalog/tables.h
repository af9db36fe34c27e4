/* The generated tables that only the catalog's own code reads. */
#ifndef DIAGTRACE_COMMON_CATALOG_TABLES_H
#define DIAGTRACE_COMMON_CATALOG_TABLES_H

#include <stdbool.h>
#include <stdint.h>

#define CATALOG_MAX_SYMBOL 96
#define CATALOG_STACK_DEPTH 16

/* Expressions are postfix code, a byte for each operation and for each operand. */
enum catalog_operation {
	OP_END,
	OP_NUMBER,   /* followed by an index into catalog_constants */
	OP_ARGUMENT, /* followed by the argument's position */
	OP_UNKNOWN,
	OP_CHOOSE, /* takes a condition, the value if it holds and the value if not */
	OP_LOG2,
	OP_ADD,
	OP_SUBTRACT,
	OP_MULTIPLY,
	OP_DIVIDE,
	OP_QUOTIENT, /* rounds towards zero, as Fortran does */
	OP_MIN,
	OP_MAX,
	OP_EQUAL,
	OP_LESS,
	OP_AND,
	OP_OR,
};

extern const uint8_t catalog_code[];
extern const double catalog_constants[];

/* A hash table with linear probing, under half full, whose size is a power of two. A slot holds
 * the top half of the symbol's hash, so that a miss reads no other table, and below it the
 * function's index plus one. */
extern const uint32_t catalog_slots[];
extern const uint32_t catalog_slot_count;

/* By byte: whether a symbol, or the upper-case form of a Fortran one, starts with it. */
extern const bool catalog_is_initial[];

/* By byte: bit N is set if it is character N of a catalogued symbol that starts with an underscore.
 * This rejects C++ symbols early: they all start with one, and a process may hold a million. */
extern const uint8_t catalog_letter_positions[];

/* By family: whether libraries add prefixes and suffixes to its names. */
extern const bool catalog_is_decorated[];

#endif
