/* A trace, from its bytes to each view and export.
 *
 * Most of a trace is padding, and a checksum would stop nearly every mutation. So the input is cut
 * at each magic number, each piece is padded to whole blocks, and its sizes and checksums are
 * repaired, unless a reserved byte in it asks to leave them. A real trace is an input as it is,
 * and so is gzip data.
 *
 * Redaction cannot be turned off once it has started, so REDACTS makes a program of its own. */
#include "common/base/count.h"
#include "common/base/memstream.h"
#include "common/format/trace_encoding.h"
#include "export/chrome.h"
#include "export/folded.h"
#include "export/reduced.h"
#include "export/run_page.h"
#include "input/private_facts.h"
#include "input/trace/file.h"
#include "support/fuzz.h"
#include "view/bench.h"
#include "view/calls.h"
#include "view/check.h"
#include "view/lines.h"
#include "view/profile.h"
#include "view/report.h"
#include "view/shapes.h"
#include "view/system/sysinfo.h"

#include <stdlib.h>

#define LARGEST_TRACE (2U << 20)

#ifndef REDACTS
#define REDACTS false
#endif

static bool starts_with(const uint8_t *next, const uint8_t *end, const void *magic, size_t size)
{
	return (size_t)(end - next) >= size && memcmp(next, magic, size) == 0;
}

/* Coverage of this search would tell the fuzzer nothing. */
__attribute__((no_sanitize("coverage"))) static size_t piece_length(const uint8_t *start,
								    const uint8_t *end)
{
	const uint8_t *next = start + 1;
	while (next < end && !(*next == 'C' && starts_with(next, end, "CHNK", 4)) &&
	       !(*next == 0x89 && starts_with(next, end, TRACE_MAGIC, TRACE_MAGIC_SIZE)))
		next++;
	return (size_t)(next - start);
}

/* Gives the room that the chunk takes. */
static size_t repair_chunk(struct trace_chunk *chunk, size_t length, size_t room)
{
	if (chunk->reserved & 1)
		return room;
	if (chunk->kind == TRACE_CHUNK_DOUBLE_BUFFER && chunk->size % TRACE_BLOCK_SIZE == 0 &&
	    chunk->size > room && chunk->size <= TRACE_MAX_CHUNK_SIZE / 4)
		room = chunk->size;
	chunk->size = (uint32_t)room;
	chunk->header_checksum = trace_chunk_header_checksum(chunk);
	if (chunk->seal && chunk->header_size <= length)
		chunk->seal = trace_seal((uint8_t *)chunk + chunk->header_size,
					 (uint32_t)(length - chunk->header_size));
	return room;
}

static bool is_left_alone(const struct trace_header *header)
{
	return header->writer[sizeof header->writer - 1] & 1;
}

/* Gives the size of the file. Under a header that is left alone, it ends with its last piece. */
static size_t unpack(const uint8_t *next, const uint8_t *end, uint8_t *file)
{
	struct trace_header *header = NULL;
	size_t size = 0;
	size_t padding = 0;
	while (next < end && size + (size_t)(end - next) + TRACE_MAX_CHUNK_SIZE < LARGEST_TRACE) {
		size_t length = piece_length(next, end);
		size_t room = length + -length % TRACE_BLOCK_SIZE;
		void *piece = memcpy(file + size, next, length);
		if (starts_with(next, end, TRACE_MAGIC, TRACE_MAGIC_SIZE))
			header = piece;
		else
			room = repair_chunk(piece, length, room);
		size += room;
		next += length;
		padding = header && is_left_alone(header) ? room - length : 0;
		if (header && !is_left_alone(header))
			header->reserved_size = (size_t)(file + size - (uint8_t *)header);
	}
	return size - padding;
}

static void print_chrome(struct view *view, struct inputs *inputs)
{
	view->format = FORMAT_JSON;
	print_chrome_trace(view, inputs, (struct timeline_limits){.to_ns = UINT64_MAX});
}

static void print_folded(struct view *view, struct inputs *inputs)
{
	view->format = FORMAT_TEXT;
	print_folded_stacks(view, inputs, WEIGHT_HOST_OR_CALLS);
}

static void print_page(struct view *view, struct inputs *inputs)
{
	view->format = FORMAT_TEXT;
	print_run_page(view, inputs);
}

static unsigned choose(uint64_t *choices, unsigned count)
{
	unsigned choice = *choices % count;
	*choices /= count;
	return choice;
}

static void print_some_view(struct inputs *inputs, uint64_t choices)
{
	static void (*const views[])(struct view *, struct inputs *) = {
		view_report,  view_profile, view_shapes,  view_calls, view_check, view_bench,
		view_sysinfo, print_chrome, print_folded, print_page, view_lines};
	struct memstream output;
	struct view view = {
		.out = memstream_open(&output), .style = PLAIN_STYLE, .redacts = REDACTS};
	view.format = choose(&choices, FORMAT_CSV + 1);
	view.grouping = choose(&choices, GROUP_BY_SITE + 1);
	view.target = choose(&choices, BENCH_TARGET_ROCM + 1);
	view.flat = choose(&choices, 2);
	view.selection.levels = choose(&choices, 4) ? UINT32_MAX : 2;
	view.selection.patterns = choose(&choices, 4) ? NULL : "dge*,cublas";
	views[choose(&choices, COUNT(views))](&view, inputs);
	fuzz_check_output(memstream_close(&output), "\n\t", view.format == FORMAT_JSON);
	hash_table_free(&view.selection.verdicts, NULL);
}

struct sums {
	uint64_t calls;
	uint64_t ns;
};

static void add_call(void *context, struct call *call)
{
	struct sums *sums = context;
	sums->calls += call->count;
	sums->ns += call->elapsed_ns * (call->depth + 1) + call->nested_ns;
}

static void check_repeats(struct inputs *inputs)
{
	struct sums one_by_one = {0};
	struct sums added_up[2] = {0};
	/* The first reading may find damage, which changes how the next ends its open calls. */
	inputs_read(inputs, add_call, &(struct sums){0});
	inputs_read(inputs, add_call, &one_by_one);
	inputs_read_totals(inputs, add_call, &added_up[0]);
	inputs_read_times(inputs, add_call, &added_up[1]);
	for (size_t i = 0; i < COUNT(added_up); i++)
		if (one_by_one.calls != added_up[i].calls || one_by_one.ns != added_up[i].ns)
			fuzz_fail("adding up repeats changes no total", "");
}

static bool visit_header(void *context, const struct trace_header *header)
{
	(void)context;
	(void)header;
	return true;
}

static bool open_bytes(struct inputs *inputs, const void *bytes, size_t size)
{
	char *path = fuzz_file(bytes, size);
	trace_peek_each(path, visit_header, NULL);
	return inputs_open_share(inputs, &path, 1) && inputs->count > 0;
}

static void reduce_and_print(struct inputs *inputs, uint64_t choices)
{
	struct memstream reduced;
	write_reduced(memstream_open(&reduced), inputs);
	char *bytes = memstream_close(&reduced);
	inputs_close(inputs);
	if (!open_bytes(inputs, bytes, reduced.length))
		fuzz_fail("a reduced trace opens", "");
	print_some_view(inputs, choices);
	free(bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static _Alignas(struct trace_header) uint8_t file[LARGEST_TRACE];

	bool is_gzip = starts_with(data, data + size, "\037\213", 2) && size <= sizeof file;
	if (!is_gzip && !starts_with(data, data + size, TRACE_MAGIC, TRACE_MAGIC_SIZE))
		return -1;
	uint64_t choices = hash_bytes(0, data, size);
	size_t file_size = is_gzip ? size : unpack(data, data + size, file);
	if (is_gzip)
		memcpy(file, data, size);
	struct inputs inputs;
	if (open_bytes(&inputs, file, file_size)) {
		unsigned way = choose(&choices, 8);
		if (REDACTS)
			inputs_redact(&inputs);
		if (way == 0)
			check_repeats(&inputs);
		if (way == 1)
			reduce_and_print(&inputs, choices);
		else
			print_some_view(&inputs, choices);
	}
	inputs_close(&inputs);
	memset(file, 0, file_size);
	return 0;
}
