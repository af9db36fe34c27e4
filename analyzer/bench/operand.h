/* An array that a call is given. */
#ifndef DIAGTRACE_BENCH_OPERAND_H
#define DIAGTRACE_BENCH_OPERAND_H

#include "bench/problem.h"
#include "common/catalog.h"

enum fill_kind {
	FILL_ZERO,
	FILL_RANDOM,   /* uniform in [-1, 1) */
	FILL_SEQUENCE, /* element i is start + i*step */
	/* Random over `diagonal_count`, but for a real diagonal in [3, 4), whose element i is at
	 * start + i*step + i*(i - 1)/2*growth. */
	FILL_DOMINANT,
};

/* Described as data, so that it can be written out as C too. */
struct fill {
	enum fill_kind kind;
	int64_t diagonal_count;
	double start;
	double step;
	double growth;
};

/* Elements from --data, which take the place of a fill. The operand owns them. */
struct given {
	void *bytes;
	size_t count;
	uint64_t file_offset; /* 0 unless the file has these very bytes */
};

struct operand {
	const char *name;
	enum catalog_type type; /* never CATALOG_INT */
	bool is_restored;	/* the timed call both reads and writes it */
	size_t count;
	struct fill fill;
	struct given given;
	size_t misalignment; /* bytes past a multiple of 64 */
	void *data;
	void *saved; /* as it was before the timed call, if it is restored */
	void *mapping;
	size_t mapping_size;
};

size_t element_size(enum catalog_type type);

static inline size_t operand_size(const struct operand *operand)
{
	return operand->count * element_size(operand->type);
}

/* A guarded operand ends at a page that cannot be touched, in place of being aligned. */
bool operand_allocate(struct operand *operand, bool guarded, struct problem *problem);

void operand_fill(struct operand *operand, uint64_t *random_state);

/* The real part of an element. */
double operand_element(const struct operand *operand, size_t index);

void operand_free(struct operand *operand);

#endif
