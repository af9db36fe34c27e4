/* An array that a call is given. */
#ifndef DIAGTRACE_BENCH_HOST_OPERAND_H
#define DIAGTRACE_BENCH_HOST_OPERAND_H

#include "bench/base/fill.h"
#include "bench/base/problem.h"
#include "common/catalog/catalog.h"

/* Elements from --data, which take the place of a fill. The operand owns them. */
struct given {
	void *bytes;
	size_t count;
	uint64_t file_offset; /* 0 unless the file holds exactly these bytes */
};

struct invocation;

struct operand {
	const char *name;
	enum catalog_type type; /* never CATALOG_INT */
	bool is_restored;	/* the timed call both reads and writes it */
	bool is_list;		/* the call is given the members' addresses */
	bool lacks_size;
	size_t count;
	struct members members; /* its count is 0 unless the operand is a batch */
	struct invocation
		*sized_by; /* the call that gave its size, if only the library knows that */
	struct fill fill;
	struct given given;
	size_t misalignment; /* bytes past a multiple of 64 */
	void *data;
	void **list;
	void *saved; /* as it was before the timed call, if it is restored */
	void *mapping;
	size_t mapping_size;
};

size_t element_size(enum catalog_type type);

static inline size_t operand_size(const struct operand *operand)
{
	return operand->count * element_size(operand->type);
}

static inline bool is_floating(enum catalog_type type)
{
	return type >= CATALOG_F32 && type <= CATALOG_C64;
}

/* Random 8- and 16-bit integers lie in [0, 64). No kernel saturates on those, and they mean the
 * same signed or unsigned. */
#define SMALL_INTEGER_MIDDLE 32

static inline bool is_small_integer(enum catalog_type type)
{
	return type == CATALOG_I8 || type == CATALOG_I16;
}

static inline size_t operand_diagonal_length(const struct operand *operand)
{
	return places_within(&operand->fill.terms, operand->fill.diagonal_count,
			     operand->members.count ? operand->members.length : operand->count);
}

/* A guarded operand is not aligned. It ends at a protected page, so that an overrun crashes. */
bool operand_allocate(struct operand *operand, bool guarded, struct problem *problem);

void operand_fill(struct operand *operand);

/* Sets the real part of an element, and clears any imaginary one. */
void operand_store(struct operand *operand, size_t index, double value);

/* The real part of an element. */
double operand_element(const struct operand *operand, size_t index);

void operand_free(struct operand *operand);

#endif
