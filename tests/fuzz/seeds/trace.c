/* Usage: trace FOLDER [TRACE...]
 * Writes seeds for the trace fuzzer: random traces and the given ones, all without their padding.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../../unit/trace_random.h"

#define RANDOM_TRACES 12
#define LARGEST_FILE (1 << 20)

static bool starts_piece(const uint8_t *block)
{
	return memcmp(block, "CHNK", 4) == 0 || memcmp(block, TRACE_MAGIC, TRACE_MAGIC_SIZE) == 0;
}

static void write_seed(const char *folder, const uint8_t *bytes, size_t size)
{
	static unsigned count;
	char path[4096];

	snprintf(path, sizeof(path), "%s/%u", folder, count++);
	FILE *out = fopen(path, "we");

	if (!out)
		err(EXIT_FAILURE, "%s", path);
	for (size_t start = 0, end = TRACE_BLOCK_SIZE; end <= size; end += TRACE_BLOCK_SIZE) {
		if (end < size && !starts_piece(bytes + end))
			continue;
		size_t used = end;

		while (used > start && bytes[used - 1] == 0)
			used--;
		fwrite(bytes + start, 1, used - start, out);
		start = end;
	}
	if (fclose(out) != 0)
		err(EXIT_FAILURE, "%s", path);
}

static void define_text_fact(struct builder *trace, const char *section, const char *key,
			     const char *text)
{
	define_fact(trace, section, key, FACT_TEXT, text, strlen(text));
}

static void write_seed_to_redact(const char *folder)
{
	static const char words[] = "./app\0--in=/users/ann/a.h5\0--token\0abc\0-n\0"
				    "64";
	struct builder *trace = new_trace(1);

	define_fact(trace, "run", "argv", FACT_LIST, words, sizeof(words));
	define_text_fact(trace, "run", "user", "CORP\\ann");
	define_text_fact(trace, "run", "home", "/users/ann");
	define_text_fact(trace, "run", "directory", "/scratch/ann/job");
	define_text_fact(trace, "run", "args_kept", "all");
	define_text_fact(trace, "environment", "LD_LIBRARY_PATH", "/users/ann/lib:/usr/lib");
	define_text_fact(trace, "library_versions", "/users/ann/lib/libblas.so.3", "by ann");
	start_thread(trace, 1);
	leaf(trace, 10, 20, DDOT, INTEGERS(4));
	finish_trace(trace, 100);
	write_seed(folder, trace->bytes, trace->size);
	free_trace(trace);
}

int main(int argc, char **argv)
{
	static struct written_calls written;
	static uint8_t bytes[LARGEST_FILE];

	for (unsigned seed = 0; seed < RANDOM_TRACES; seed++) {
		struct builder *trace = varied_trace(seed, 10 + 8 * seed, seed % 2, &written);

		finish_trace(trace, seed % 3 ? 10000000 : 0);
		write_seed(argv[1], trace->bytes, trace->size);
		free_trace(trace);
	}
	write_seed_to_redact(argv[1]);
	for (int i = 2; i < argc; i++) {
		FILE *in = fopen(argv[i], "re");

		if (!in)
			err(EXIT_FAILURE, "%s", argv[i]);
		write_seed(argv[1], bytes, fread(bytes, 1, sizeof(bytes), in));
		fclose(in);
	}
	return EXIT_SUCCESS;
}
