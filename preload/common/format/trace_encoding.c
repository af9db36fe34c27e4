#include "common/format/trace_encoding.h"

_Static_assert(sizeof(struct trace_header) == 312, "the header's layout is part of the format");
_Static_assert(sizeof(struct trace_chunk) == 48, "a chunk's layout is part of the format");

uint32_t trace_chunk_header_checksum(const struct trace_chunk *chunk)
{
	size_t first = offsetof(struct trace_chunk, kind);
	return (uint32_t)hash_bytes(0, (const uint8_t *)chunk + first,
				    offsetof(struct trace_chunk, seal) - first);
}

uint64_t trace_seal(const uint8_t *records, uint32_t length)
{
	return length ? hash_bytes(0, records, length) << 32 | length : 0;
}
