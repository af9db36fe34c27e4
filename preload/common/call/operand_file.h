/* What the writer and the reader of saved operands agree on; see diagtrace-format(5). */
#ifndef DIAGTRACE_COMMON_CALL_OPERAND_FILE_H
#define DIAGTRACE_COMMON_CALL_OPERAND_FILE_H

#include "common/catalog/catalog.h"

#define OPERAND_FILE_VERSION 1
#define OPERAND_ALIGNMENT 64

#define MEMBER_VERSION "diagtrace_version"
#define MEMBER_FUNCTION "diagtrace_function"
#define MEMBER_THREADS "diagtrace_threads"
#define MEMBER_ALIGNMENT "diagtrace_alignment"

#define NPY_MAGIC "\223NUMPY"
#define ZIP_LOCAL_MAGIC 0x04034b50
#define ZIP_CENTRAL_MAGIC 0x02014b50
#define ZIP_END_MAGIC 0x06054b50

struct __attribute__((packed)) zip_member {
	uint16_t version_needed;
	uint16_t flags;
	uint16_t method;
	uint16_t time;
	uint16_t date;
	uint32_t crc;
	uint32_t stored_size;
	uint32_t size;
	uint16_t name_length;
	uint16_t extra_length;
};

struct __attribute__((packed)) zip_local {
	uint32_t magic;
	struct zip_member member;
};

struct __attribute__((packed)) zip_central {
	uint32_t magic;
	uint16_t version_made_by;
	struct zip_member member;
	uint16_t comment_length;
	uint16_t disk;
	uint16_t internal_attributes;
	uint32_t external_attributes;
	uint32_t local_offset;
};

struct __attribute__((packed)) zip_end {
	uint32_t magic;
	uint16_t disk;
	uint16_t directory_disk;
	uint16_t members_on_disk;
	uint16_t members;
	uint32_t directory_size;
	uint32_t directory_offset;
	uint16_t comment_length;
};

/* NumPy's kind and size in bytes, as in f8. The kind is 0 for a type that it has no name for. */
struct npy_type {
	char kind;
	uint8_t size;
};

/* For any type but CATALOG_INT. */
struct npy_type npy_type_of(enum catalog_type type);

/* `numbers` are as for catalog_evaluate. The leading dimension is 0 unless that array is a matrix
 * of `count` elements. */
uint64_t leading_dimension(const struct catalog_function *function, unsigned array,
			   const double *numbers, uint64_t count);
bool is_row_major(const struct catalog_function *function, const double *numbers);

#endif
