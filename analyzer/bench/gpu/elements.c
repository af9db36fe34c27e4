#include "bench/gpu/elements.h"

#include "bench/base/random.h"
#include "common/base/count.h"

#include <math.h>
#include <string.h>

static const struct element_type types[] = {
	{"CUDA_R_32F", "float", 0, 4, 1, PART_REAL, 0, 0},
	{"CUDA_R_64F", "double", 1, 8, 1, PART_REAL, 0, 0},
	{"CUDA_R_16F", "uint16_t", 2, 2, 1, PART_NARROW, 5, 10},
	{"CUDA_R_8I", "int8_t", 3, 1, 1, PART_INTEGER, 0, 0},
	{"CUDA_C_32F", "float", 4, 4, 2, PART_REAL, 0, 0},
	{"CUDA_C_64F", "double", 5, 8, 2, PART_REAL, 0, 0},
	{"CUDA_C_16F", "uint16_t", 6, 2, 2, PART_NARROW, 5, 10},
	{"CUDA_C_8I", "int8_t", 7, 1, 2, PART_INTEGER, 0, 0},
	{"CUDA_R_8U", "uint8_t", 8, 1, 1, PART_INTEGER, 0, 0},
	{"CUDA_R_32I", "int32_t", 10, 4, 1, PART_INTEGER, 0, 0},
	{"CUDA_R_16BF", "uint16_t", 14, 2, 1, PART_NARROW, 8, 7},
	{"CUDA_C_16BF", "uint16_t", 15, 2, 2, PART_NARROW, 8, 7},
	{"CUDA_R_64I", "int64_t", 24, 8, 1, PART_INTEGER, 0, 0},
	{"CUDA_R_8F_E4M3", "uint8_t", 28, 1, 1, PART_NARROW, 4, 3},
	{"CUDA_R_8F_E5M2", "uint8_t", 29, 1, 1, PART_NARROW, 5, 2},
};

const struct element_type *element_type_of(double value)
{
	for (size_t i = 0; i < COUNT(types); i++)
		if (types[i].value == value)
			return &types[i];
	return NULL;
}

const struct element_type *element_type_named(const char *name)
{
	for (size_t i = 0; i < COUNT(types); i++)
		if (strcmp(types[i].name, name) == 0)
			return &types[i];
	return NULL;
}

/* This is in emitted C too. */
static unsigned narrow(double value, int exponent_bits, int fraction_bits)
{
	unsigned sign = signbit(value) ? 1U << (exponent_bits + fraction_bits) : 0;
	unsigned infinity = ((1U << exponent_bits) - 1) << fraction_bits;
	int least = 2 - (1 << (exponent_bits - 1));
	if (!isfinite(value))
		return sign | infinity | (isnan(value) ? 1 : 0);
	int exponent = ilogb(fmax(fabs(value), ldexp(1, least)));
	unsigned bits = ((unsigned)(exponent - least) << fraction_bits) +
			(unsigned)lrint(ldexp(fabs(value), fraction_bits - exponent));
	return sign | (bits < infinity ? bits : infinity);
}

static void store(void *data, const struct element_type *type, size_t part, double value)
{
	if (type->kind == PART_REAL && type->part_size == sizeof(float)) {
		((float *)data)[part] = (float)value;
	} else if (type->kind == PART_REAL) {
		((double *)data)[part] = value;
	} else {
		int64_t bits = type->kind == PART_NARROW
				       ? narrow(value, type->exponent_bits, type->fraction_bits)
				       : llrint(value);
		memcpy((char *)data + part * type->part_size, &bits, type->part_size);
	}
}

static void store_element(void *data, const struct element_type *type, size_t index, double real,
			  double imaginary)
{
	store(data, type, index * type->parts, real);
	if (type->parts == 2)
		store(data, type, 2 * index + 1, imaginary);
}

void write_contents(void *data, const struct layout *layout, const struct contents *contents,
		    uint64_t *random_state)
{
	size_t count = contents->kind == CONTENTS_ZERO ? 0 : layout_count(layout);
	if (contents->kind == CONTENTS_SEQUENCE) {
		for (size_t i = 0; i < count; i++)
			store_element(data, layout->type, i,
				      contents->terms.start + (double)i * contents->terms.step,
				      contents->imaginary);
		return;
	}
	for (size_t part = 0; part < count * layout->type->parts; part++)
		store(data, layout->type, part, contents->scale * next_random(random_state));
	size_t length = places_within(&contents->terms, contents->diagonal_count, layout->extent);
	for (size_t member = 0; member < layout->members; member++)
		for (size_t i = 0; i < length; i++)
			store_element(data, layout->type,
				      member * layout->stride +
					      (size_t)progression_at(&contents->terms, i),
				      3.5 + next_random(random_state) / 2, 0);
}
