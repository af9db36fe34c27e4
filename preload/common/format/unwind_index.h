/* An ELF file's table of where its functions start. */
#ifndef DIAGTRACE_COMMON_FORMAT_UNWIND_INDEX_H
#define DIAGTRACE_COMMON_FORMAT_UNWIND_INDEX_H

#include <stdbool.h>
#include <stdint.h>

/* .eh_frame_hdr allows many encodings, but linkers write only this one: a 4-byte pointer and count,
 * then 4-byte offsets from the start of the section. */
#define UNWIND_VERSION 1
#define UNWIND_FORMAT_MASK 0x0f
#define UNWIND_UNSIGNED_4 0x03
#define UNWIND_SIGNED_4 0x0b
#define UNWIND_FROM_INDEX 0x30

struct unwind_index {
	uint8_t version;
	uint8_t pointer_encoding;
	uint8_t count_encoding;
	uint8_t entry_encoding;
	int32_t pointer;
	uint32_t count;
	struct {
		int32_t start; /* in ascending order */
		int32_t description;
	} entries[];
};

static inline bool unwind_index_is_readable(const struct unwind_index *index)
{
	return index && index->version == UNWIND_VERSION &&
	       (index->pointer_encoding & UNWIND_FORMAT_MASK) == UNWIND_SIGNED_4 &&
	       index->count_encoding == UNWIND_UNSIGNED_4 &&
	       index->entry_encoding == (UNWIND_FROM_INDEX | UNWIND_SIGNED_4);
}

#endif
