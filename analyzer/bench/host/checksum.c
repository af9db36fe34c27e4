#include "bench/host/checksum.h"

#include <string.h>
#include <zlib.h>

size_t checksummed_elements(const struct invocation *call, unsigned index)
{
	const struct catalog_arg *arg = &catalog_args_of(function_of(call))[index];
	const struct operand *operand = call->operands[index];
	if (!operand || operand->sized_by || !(arg->direction & CATALOG_OUT) ||
	    strstr(catalog_text(arg->name), "work"))
		return 0;
	double numbers[CATALOG_MAX_ARGS];
	routine_numbers(call->draft.function->routine, call->draft.inputs, numbers);
	double extent = catalog_evaluate(arg->extent, numbers);
	return extent <= 0 ? 0 : extent < (double)operand->count ? (size_t)extent : operand->count;
}

uint32_t output_checksum(const struct invocation *call)
{
	uLong crc = 0;
	for (unsigned i = 0; i < function_of(call)->arg_count; i++) {
		size_t count = checksummed_elements(call, i);
		if (count > 0 && call->operands[i]->data)
			crc = crc32_z(crc, call->operands[i]->data,
				      count * element_size(call->operands[i]->type));
	}
	return (uint32_t)crc;
}
