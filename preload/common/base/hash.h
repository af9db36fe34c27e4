/* The hash of tables and of a trace's checksums. It is part of the format, so it cannot change. */
#ifndef DIAGTRACE_COMMON_BASE_HASH_H
#define DIAGTRACE_COMMON_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

static inline uint64_t hash_word(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
	return hash ^ (hash >> 32);
}

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length);

#endif
