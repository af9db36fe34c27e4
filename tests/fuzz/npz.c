/* Saved operands, from the file's bytes to the arrays of a call, as for `diag-bench --data`. */
#include "bench/host/data.h"
#include "common/base/allocate.h"
#include "common/call/operand_file.h"
#include "support/fuzz.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

/* Mutations would never get past a real checksum, so every one is 0. */
uLong crc32(uLong crc, const Bytef *buf, uInt len)
{
	(void)crc, (void)buf, (void)len;
	return 0;
}

static char *file_without_checksums(const uint8_t *data, size_t size)
{
	uint8_t *copy = memcpy(allocate(size), data, size);
	for (size_t at = 0; at + sizeof(struct zip_central) <= size; at++) {
		struct zip_central *central = (struct zip_central *)(copy + at);
		if (central->magic == ZIP_CENTRAL_MAGIC)
			central->member.crc = 0;
	}
	char *path = fuzz_file(copy, size);
	free(copy);
	return path;
}

static bool has_wide_integers;

/* Planning dgetrs calls nothing. */
bool library_find(const struct catalog_function *function, struct entry_point *entry,
		  struct problem *problem)
{
	(void)function, (void)problem;
	*entry = (struct entry_point){.address = abort, .wide_integers = has_wide_integers};
	return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct call_draft line;
	struct replay replay;
	struct problem problem;
	has_wide_integers = size % 2;
	draft_start_named(&line, span_of("dgetrs"));
	if (replay_build_with_data(&replay, &line, (struct replay_settings){.has_data = true},
				   file_without_checksums(data, size), &problem))
		replay_prepare(&replay, &problem);
	replay_free(&replay);
	return 0;
}
