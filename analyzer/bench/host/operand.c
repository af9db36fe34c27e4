#include "bench/host/operand.h"

#include "bench/base/narrow.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

size_t element_size(enum catalog_type type)
{
	switch (type) {
	case CATALOG_CHAR:
	case CATALOG_U8:
	case CATALOG_I8:
	case CATALOG_E5M2:
	case CATALOG_E4M3:
		return 1;
	case CATALOG_U16:
	case CATALOG_I16:
	case CATALOG_F16:
	case CATALOG_BF16:
		return 2;
	case CATALOG_I32:
	case CATALOG_U32:
	case CATALOG_ENUM:
	case CATALOG_F32:
		return 4;
	case CATALOG_C64:
		return 16;
	default:
		return 8;
	}
}

/* A different offset for each operand. If all began on a page boundary they would compete for the
 * same cache sets, which a real program's arrays seldom do. */
static size_t stagger(void)
{
	static size_t count;
	return 64 * (1 + count++ % 7 * 9);
}

static bool list_members(struct operand *operand, struct problem *problem)
{
	operand->list = calloc(operand->members.count + 1, sizeof *operand->list);
	if (!operand->list)
		return FAIL(problem, "not enough memory for the addresses of %s", operand->name);
	for (size_t i = 0; i < operand->members.count; i++)
		operand->list[i] = (char *)operand->data +
				   i * operand->members.stride * element_size(operand->type);
	return true;
}

bool operand_allocate(struct operand *operand, bool guarded, struct problem *problem)
{
	size_t page = (size_t)getpagesize();
	size_t size = operand_size(operand);
	size_t usable = (size + (guarded ? 0 : 2 * page) + page - 1) / page * page;
	char *mapping =
		mmap(NULL, usable + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (mapping != MAP_FAILED) {
		operand->mapping = mapping;
		operand->mapping_size = usable + 2 * page;
	}
	if (mapping == MAP_FAILED || mprotect(mapping + page, usable, PROT_READ | PROT_WRITE) != 0)
		return FAIL(problem, "not enough memory for the %zu bytes of %s: %s", size,
			    operand->name, strerror(errno));
	operand->data =
		mapping + page + (guarded ? usable - size : stagger() + operand->misalignment);
	return !operand->is_list || list_members(operand, problem);
}

static unsigned parts_of(const struct operand *operand)
{
	return catalog_type_is_complex(operand->type) ? 2 : 1;
}

static void store_part(void *array, size_t part, double value)
{
	const struct operand *operand = array;
	if (operand->type == CATALOG_F32 || operand->type == CATALOG_C32)
		((float *)operand->data)[part] = (float)value;
	else if (operand->type == CATALOG_F64 || operand->type == CATALOG_C64)
		((double *)operand->data)[part] = value;
	else
		memcpy((char *)operand->data + part * element_size(operand->type),
		       &(int64_t){is_narrow(operand->type) ? narrow_bits(value, operand->type)
							   : (int64_t)value},
		       element_size(operand->type));
}

void operand_store(struct operand *operand, size_t index, double value)
{
	store_part(operand, index * parts_of(operand), value);
	if (parts_of(operand) == 2)
		store_part(operand, 2 * index + 1, 0);
}

double operand_element(const struct operand *operand, size_t index)
{
	index *= parts_of(operand);
	if (operand->type == CATALOG_F32 || operand->type == CATALOG_C32)
		return ((const float *)operand->data)[index];
	if (operand->type == CATALOG_F64 || operand->type == CATALOG_C64)
		return ((const double *)operand->data)[index];
	if (operand->type == CATALOG_I8)
		return ((const int8_t *)operand->data)[index];
	if (operand->type == CATALOG_I16)
		return ((const int16_t *)operand->data)[index];
	if (is_narrow(operand->type))
		return narrow_value(element_size(operand->type) == 1
					    ? ((const uint8_t *)operand->data)[index]
					    : ((const uint16_t *)operand->data)[index],
				    operand->type);
	if (element_size(operand->type) == sizeof(int64_t))
		return (double)((const int64_t *)operand->data)[index];
	return element_size(operand->type) == sizeof(int32_t)
		       ? ((const int32_t *)operand->data)[index]
		       : 0;
}

/* Zeros are written too, so that no page is first touched in the timed call. */
void operand_fill(struct operand *operand)
{
	struct fill fill = operand->fill;
	if (fill.kind == FILL_ZERO) {
		memset(operand->data, 0, operand_size(operand));
		if (operand->given.bytes)
			memcpy(operand->data, operand->given.bytes,
			       operand->given.count * element_size(operand->type));
		return;
	}
	if (is_small_integer(operand->type))
		fill.scale = fill.middle = SMALL_INTEGER_MIDDLE;
	struct members whole = {1, operand->count, 0};
	fill_array(&(struct fill_target){store_part, operand, operand->count, parts_of(operand),
					 operand->members.count ? operand->members : whole},
		   &fill);
}

void operand_free(struct operand *operand)
{
	if (operand->mapping)
		munmap(operand->mapping, operand->mapping_size);
	free(operand->saved);
	free(operand->list);
	free(operand->sized_by);
	operand->list = NULL;
	operand->sized_by = NULL;
	free(operand->given.bytes);
	operand->given = (struct given){0};
	operand->mapping = operand->data = operand->saved = NULL;
}
