#include "bench/emit/helpers.h"

#include "bench/base/narrow.h"
#include "bench/base/random.h"

static const char *const sources[HELPER_COUNT] = {
	[HELPER_ALLOCATE] = "// Zeros, starting `offset` bytes past a multiple of 64: rounding can "
			    "depend on that.\n"
			    "static void *allocate(size_t size, size_t offset)\n"
			    "{\n"
			    "\tchar *memory = aligned_alloc(64, (offset + size) / 64 * 64 + 64);\n"
			    "\tif (!memory) {\n"
			    "\t\tperror(\"allocate\");\n"
			    "\t\texit(2);\n"
			    "\t}\n"
			    "\treturn memset(memory + offset, 0, size);\n"
			    "}\n",
	[HELPER_RANDOM] = NEXT_RANDOM_SOURCE,
	[HELPER_NARROW] = NARROW_SOURCE,
	[HELPER_CHECKSUM] =
		"// CRC-32, as in zlib.\n"
		"static uint32_t checksum(uint32_t crc, const void *bytes, size_t size)\n"
		"{\n"
		"\tcrc = ~crc;\n"
		"\tfor (size_t i = 0; i < size; i++) {\n"
		"\t\tcrc ^= ((const uint8_t *)bytes)[i];\n"
		"\t\tfor (int bit = 0; bit < 8; bit++)\n"
		"\t\t\tcrc = crc >> 1 ^ (crc & 1) * 0xedb88320;\n"
		"\t}\n"
		"\treturn ~crc;\n"
		"}\n",
	[HELPER_READ] =
		"static void read_array(const char *path, long offset, void *array, size_t size, "
		"uint32_t crc)\n"
		"{\n"
		"\tFILE *file = fopen(path, \"rb\");\n"
		"\tif (!file) {\n"
		"\t\tperror(path);\n"
		"\t\texit(2);\n"
		"\t}\n"
		"\tif (fseek(file, offset, SEEK_SET) != 0 || fread(array, 1, size, file) != size "
		"||\n"
		"\t    checksum(0, array, size) != crc) {\n"
		"\t\tfprintf(stderr, \"%s is not the file that this program was made for\\n\", "
		"path);\n"
		"\t\texit(2);\n"
		"\t}\n"
		"\tfclose(file);\n"
		"}\n",
	[HELPER_SELECT] = "// Picks no eigenvalue.\n"
			  "static long select_none(void)\n"
			  "{\n"
			  "\treturn 0;\n"
			  "}\n",
	[HELPER_SECONDS] = "static double seconds(void)\n"
			   "{\n"
			   "\tstruct timespec now;\n"
			   "\tclock_gettime(CLOCK_MONOTONIC, &now);\n"
			   "\treturn now.tv_sec + now.tv_nsec / 1e9;\n"
			   "}\n",
};

void print_helpers(FILE *out, unsigned helpers)
{
	for (unsigned i = 0; i < HELPER_COUNT; i++)
		if (helpers >> i & 1)
			fprintf(out, "%s\n", sources[i]);
}
