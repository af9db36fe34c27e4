/* A loaded object's file, whose section headers and symbol table the loader never checked. */
#include "features/blind_spots/static_blas.h"
#include "runtime/settings.h"
#include "support/fuzz.h"

struct settings settings;

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	has_static_library(&(struct elf_object){.name = ""}, fuzz_file(data, size));
	return 0;
}
