/* The element types of GPU operands, and what the operands hold. */
#ifndef DIAGTRACE_BENCH_GPU_ELEMENTS_H
#define DIAGTRACE_BENCH_GPU_ELEMENTS_H

#include "bench/base/fill.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum part_kind {
	PART_REAL,
	PART_INTEGER,
	PART_NARROW, /* a floating-point format that C lacks */
};

struct element_type {
	const char *name;      /* in cudaDataType */
	const char *part_type; /* in C */
	int value;
	uint8_t part_size;
	uint8_t parts; /* 2 if it is complex */
	enum part_kind kind;
	uint8_t exponent_bits;
	uint8_t fraction_bits;
};

/* NULL unless operands of that cudaDataType can be made. */
const struct element_type *element_type_of(double value);
const struct element_type *element_type_named(const char *name);

/* A batch of arrays in one allocation. A plain array is a batch of one. */
struct layout {
	const struct element_type *type;
	size_t extent; /* of each member, in elements */
	size_t members;
	size_t stride;
};

static inline size_t element_bytes(const struct layout *layout)
{
	return (size_t)layout->type->part_size * layout->type->parts;
}

static inline size_t layout_count(const struct layout *layout)
{
	return (layout->members - 1) * layout->stride + layout->extent;
}

static inline size_t layout_bytes(const struct layout *layout)
{
	return layout_count(layout) * element_bytes(layout);
}

/* Fills host memory, which must start as zeros. */
void fill_elements(void *data, const struct layout *layout, const struct fill *fill);

#endif
