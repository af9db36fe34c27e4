/* The made-up values of an operand, on the host or a GPU. A fill is data, so that it can be either
 * carried out or written as C. */
#ifndef DIAGTRACE_BENCH_BASE_FILL_H
#define DIAGTRACE_BENCH_BASE_FILL_H

#include "bench/base/problem.h"
#include "bench/base/progression.h"

/* Beyond any machine's memory, yet exact as a double and far from overflowing a size in bytes. */
#define MOST_ELEMENTS 0x1p48

enum fill_kind {
	FILL_ZERO,
	FILL_RANDOM,   /* middle + scale * r, for r uniform in [-1, 1) */
	FILL_SEQUENCE, /* element i is terms.start + i * terms.step */
	FILL_DOMINANT, /* random, but each member has a real diagonal in [3, 4) */
};

struct fill {
	enum fill_kind kind;
	double middle;
	double scale;
	struct progression terms; /* the sequence, or the indices of the diagonal */
	double imaginary;	  /* of every element of a complex sequence */
	size_t diagonal_count;
};

/* How an array is divided among the members of a batch, in elements. */
struct members {
	size_t count;
	size_t length;
	size_t stride;
};

/* An array to be filled. A part is a real element, or half of a complex one. */
struct fill_target {
	void (*store)(void *array, size_t part, double value);
	void *array;
	size_t count;
	unsigned parts;		/* in an element */
	struct members members; /* an array that is not a batch has one */
};

/* A matrix that is diagonally dominant, and so safe to factor. */
static inline struct fill dominant_fill(struct progression diagonal, size_t count)
{
	return (struct fill){FILL_DOMINANT, .scale = count > 0 ? 1 / (double)count : 1,
			     .terms = diagonal, .diagonal_count = count};
}

/* Fails if the array of this name would have over MOST_ELEMENTS. */
bool check_element_count(const char *name, double count, struct problem *problem);

/* All arrays draw on one stream of random numbers, so the order of filling them matters. */
void fill_seed(uint64_t seed);

/* FILL_ZERO writes nothing. */
void fill_array(const struct fill_target *target, const struct fill *fill);

#endif
