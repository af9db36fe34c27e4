#include "bench/checksum.h"

#include <string.h>
#include <zlib.h>

bool is_checksummed(const struct invocation *call, unsigned index)
{
	const struct catalog_arg *arg = &catalog_args_of(function_of(call))[index];
	return call->operands[index] && (arg->direction & CATALOG_OUT) &&
	       !strstr(catalog_text(arg->name), "work");
}

uint32_t output_checksum(const struct invocation *call)
{
	uLong crc = 0;
	for (unsigned i = 0; i < function_of(call)->arg_count; i++)
		if (is_checksummed(call, i) && call->operands[i]->data)
			crc = crc32_z(crc, call->operands[i]->data,
				      operand_size(call->operands[i]));
	return (uint32_t)crc;
}
