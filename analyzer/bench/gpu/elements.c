#include "bench/gpu/elements.h"

#include "common/base/count.h"

#include <math.h>
#include <string.h>

/* Defines narrow(). */
#include "bench/snippets/narrow_to_nearest.inc"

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
	{"CUDA_R_8F_UE8M0", "uint8_t", 30, 1, 1, PART_INTEGER, 0, 0},
	/* An element here is a byte, which holds two numbers. Every pattern of bits is finite. */
	{"CUDA_R_4F_E2M1", "uint8_t", 33, 1, 1, PART_INTEGER, 0, 0},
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

struct typed_array {
	void *data;
	const struct element_type *type;
};

static void store_part(void *array, size_t part, double value)
{
	void *data = ((struct typed_array *)array)->data;
	const struct element_type *type = ((struct typed_array *)array)->type;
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

void fill_elements(void *data, const struct layout *layout, const struct fill *fill)
{
	struct typed_array array = {data, layout->type};
	struct members members = {layout->members, layout->extent, layout->stride};
	fill_array(&(struct fill_target){store_part, &array, layout_count(layout),
					 layout->type->parts, members},
		   fill);
}
