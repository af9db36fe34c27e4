#include "common/base/hash.h"

#include <string.h>

uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t length)
{
	const uint8_t *next = bytes;
	uint64_t word;
	hash = hash_word(hash, length);
	for (; length >= sizeof word; length -= sizeof word, next += sizeof word) {
		memcpy(&word, next, sizeof word);
		hash = hash_word(hash, word);
	}
	word = 0;
	memcpy(&word, next, length);
	return hash_word(hash, word);
}
