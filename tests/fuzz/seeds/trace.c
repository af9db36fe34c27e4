/* Usage: trace FOLDER [TRACE...]
 * Writes seeds for the trace fuzzer: random traces and the given ones, all without their padding.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../../unit/trace_random.h"
#include "common/format/samples.h"

#define RANDOM_TRACES 12
/* An input's hash picks its view, so it takes many for each view to get one. */
#define SAMPLED_TRACES 48
#define GPU_TRACES 48
#define GPU_TURNS 12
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

static void write_sampled_seed(const char *folder, unsigned variant)
{
	struct builder *trace = new_trace(1 + variant);

	if (variant % 3)
		define_text_fact(trace, "run", "native_samples", "sampled");
	else
		define_fact(trace, "run", "native_samples", FACT_FAILURE, PERF_REFUSED,
			    strlen(PERF_REFUSED));
	define_source_file(trace, 1, SOURCE_PYTHON + variant % 4, "/home/ann/fit.py", 0, 0);
	define_source(trace, 1, 1, 7, "solve");
	define_source(trace, 2, 1, variant % 2, "<module>");
	define_line_time(trace, 1, 30000000);
	define_line_time(trace, 2, 50000000);
	/* Each text follows its length, and each time is a varint of four bytes. */
	put_record(trace, TRACE_DEFINE_NATIVE_TIME,
		   "\027/site-packages/a/fft.so\377\377\377\020\005_Z1fi\377\377\377\012"
		   "\001g\377\377\377\001");
	put_record(trace, TRACE_DEFINE_NATIVE_TIME, "\014/bin/python3\377\377\377\010");
	put_numbers(trace, TRACE_DEFINE_MATRIX_USE,
		    NUMBERS(1, DGESV, 1, 0, 0, 64, 1, 9, 8, 3, 1, 5, 5, 5, 5, 0, 0, 0));
	start_thread(trace, 1);
	use_source(trace, 1);
	leaf(trace, 10, 20000000, DDOT, INTEGERS(4));
	use_source(trace, 1);
	leaf(trace, 20000010, 40000000, DGESV, INTEGERS(64, 1));
	trace->header.flags |= TRACE_HAS_CPU_TIME | TRACE_HAS_CPU_WAIT;
	trace->header.cpu_ns = 90000000;
	trace->header.cpu_wait_ns = trace->header.other_wall_ns = variant * 1000000ULL;
	finish_trace(trace, 100000000);
	write_seed(folder, trace->bytes, trace->size);
	free_trace(trace);
}

enum {
	PRODUCT = FIRST_FREE_FUNCTION,
	LAUNCH,
	GRAPH_LAUNCH,
	COPY,
	WAIT,
	GRAPH_KERNEL,
};

static void define_gpu(struct builder *trace, unsigned variant)
{
	static const char *const gaps[] = {"graph_unseen", "graph_conditional", "graph_paused",
					   "graph_unmatched"};

	define_text_fact(trace, "cuda", "devices.0.compute_capability", "9.0");
	define_text_fact(trace, "cuda", "graphs", TRACE_GRAPHS_COUNTED);
	define_text_fact(trace, "cuda", gaps[variant / 2 % 4], variant % 2 ? "yes" : NULL);
	define_text(trace, 1, "_Z4gemmPf");
	define_source_file(trace, 1, SOURCE_PYTHON, "/home/ann/serve.py", 0, 0);
	define_source(trace, 1, 1, 7, "step");
	define_function(trace, PRODUCT, "cublasSgemm", SAMPLE_LIBRARY,
			FIELDS({"m", FIELD_SIGNED}, {"n", FIELD_SIGNED}, {"k", FIELD_SIGNED}));
	define_function(trace, LAUNCH, "cuLaunchKernel", SAMPLE_LIBRARY,
			FIELDS({"kernel", FIELD_TEXT}));
	define_function(trace, GRAPH_KERNEL, TRACE_GRAPH_KERNEL, SAMPLE_LIBRARY,
			FIELDS({"kernel", FIELD_TEXT}));
	define_function(trace, GRAPH_LAUNCH, "cuGraphLaunch", SAMPLE_LIBRARY, FIELDS({NULL, 0}));
	define_function(trace, COPY, "cuMemcpyAsync", SAMPLE_LIBRARY, FIELDS({NULL, 0}));
	define_function(trace, WAIT, "cuStreamSynchronize", SAMPLE_LIBRARY, FIELDS({NULL, 0}));
}

/* A product, its launch, and a kernel that no call launched. */
static void put_replays(struct builder *trace, uint64_t ns)
{
	const struct trace_header header = trace->header;
	const uint64_t calls = GPU_TURNS;
	const uint64_t size = INTEGERS(100).each[0];

#define REPLAYED(id, parent, function, own_ns, input_words) \
	calls, 0, 0, 0, 0, own_ns, calls, ns, calls, 0, id, parent, TRACE_ENTRY_REPLAYED, \
		function, SAMPLE_LIBRARY, 0x1000 + (function), 0, 0, 0, input_words, 2
	trace->streams = TRACE_REPLAY_STREAM;
	trace->chunk.tid = 0;
	start_chunk(trace, TRACE_CHUNK_TOTALS, 0);
	trace->header = header;
	put_numbers(trace, TRACE_ENTRY_CLOSED_WITH_LAUNCHES,
		    NUMBERS(REPLAYED(1, 0, PRODUCT, 0, 4), size, size, size, 0));
	put_numbers(trace, TRACE_ENTRY_CLOSED_WITH_LAUNCHES,
		    NUMBERS(REPLAYED(2, 1, LAUNCH, ns, 2), 1, 0));
	put_numbers(trace, TRACE_ENTRY_CLOSED_WITH_LAUNCHES,
		    NUMBERS(REPLAYED(3, 0, GRAPH_KERNEL, ns, 2), 1, 0));
}

/* A product is captured. Each turn of a loop then copies, launches the graph and waits. */
static void write_gpu_seed(const char *folder, unsigned variant)
{
	const uint64_t turn_ns = 10000000;
	const uint64_t work_ns = 1000000;
	struct builder *trace = new_trace(1 + variant);

	define_gpu(trace, variant);
	start_thread(trace, 1);
	use_source(trace, 1);
	enter(trace, 10, PRODUCT, INTEGERS(100, 100, 100));
	enter(trace, 20, LAUNCH, WORDS(1));
	put_record(trace, TRACE_CAPTURED, "");
	leave(trace, 30);
	put_record(trace, TRACE_CAPTURED, "");
	leave(trace, 40);
	for (uint64_t turn = 1; turn <= GPU_TURNS; turn++) {
		for (unsigned is_graph = 0; is_graph <= 1; is_graph++) {
			uint64_t start = turn * turn_ns + is_graph * work_ns;

			enter(trace, start, is_graph ? GRAPH_LAUNCH : COPY, WORDS(0));
			put_numbers(trace, TRACE_POSSIBLE_LAUNCH, NUMBERS(2 * turn + is_graph));
			leave(trace, start + 1000);
		}
		leaf(trace, turn * turn_ns + 2 * work_ns, turn * turn_ns + 3 * work_ns, WAIT,
		     WORDS(0));
	}
	start_chunk(trace, TRACE_CHUNK_DEVICE_WORK, 0);
	for (uint64_t turn = 1; turn <= GPU_TURNS; turn++) {
		for (uint64_t i = 0; i < 3; i++) {
			uint64_t start = INTEGERS(turn * turn_ns + i * work_ns).each[0];

			put_numbers(trace, i ? TRACE_DEVICE_KERNEL : TRACE_DEVICE_COPY,
				    NUMBERS(2 * turn + (i > 0), work_ns, start, 0, variant % 3 * i,
					    i > 0, i ? 1 + i : 0, i ? 0 : variant % 4));
		}
	}
	put_replays(trace, GPU_TURNS * work_ns);
	finish_trace(trace, (GPU_TURNS + 1) * turn_ns);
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
	for (unsigned variant = 0; variant < SAMPLED_TRACES; variant++)
		write_sampled_seed(argv[1], variant);
	for (unsigned variant = 0; variant < GPU_TRACES; variant++)
		write_gpu_seed(argv[1], variant);
	for (int i = 2; i < argc; i++) {
		FILE *in = fopen(argv[i], "re");

		if (!in)
			err(EXIT_FAILURE, "%s", argv[i]);
		write_seed(argv[1], bytes, fread(bytes, 1, sizeof(bytes), in));
		fclose(in);
	}
	return EXIT_SUCCESS;
}
