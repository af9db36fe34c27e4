/* The input is an ELF file in which the sampler looks for a library's own matrix products. */
#include "sampling/stripped_loops.h"
#include "support/fuzz.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const names[] = {"libgfortran.so.5", "libR.so"};

	struct elf_file file;
	if (!elf_file_open(&file, fuzz_file(data, size)))
		return 0;
	for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
		struct stripped_loops loops = stripped_loops_of(&file, names[i]);
		for (size_t offset = 0; offset < size; offset += 256)
			is_in_stripped_loop(&loops, &file, offset);
		free(loops.ranges);
	}
	elf_file_close(&file);
	return 0;
}
