/* A text log, from its bytes to each view. With ONLY_FORMAT defined, no other format is read. */
#include "common/base/allocate.h"
#include "common/base/count.h"
#include "common/base/memstream.h"
#include "common/client/bench_parse.h"
#include "input/log/formats.h"
#include "support/fuzz.h"
#include "view/bench.h"
#include "view/calls.h"
#include "view/check.h"
#include "view/profile.h"
#include "view/report.h"
#include "view/shapes.h"

#include <stdlib.h>
#include <string.h>

#ifdef ONLY_FORMAT
extern const struct log_format ONLY_FORMAT;
static struct log_format fenced;
const struct log_format *const log_formats[] = {&fenced, NULL};

/* In the reader's buffer, ASan would see neither a read past the line nor a pointer kept to it. */
static enum log_verdict read_copy(struct log *log, void *state, struct log_line *line)
{
	size_t length = line->end - line->text;
	struct log_line copy = *line;
	char *text = memcpy(allocate(length + 1), line->text, length);
	copy.text = text;
	copy.end = text + length;
	copy.marker = line->marker ? text + (line->marker - line->text) : NULL;
	enum log_verdict verdict = ONLY_FORMAT.read(log, state, &copy);
	free(text);
	return verdict;
}

__attribute__((constructor)) static void fence_format(void)
{
	fenced = ONLY_FORMAT;
	fenced.read = read_copy;
}
#endif

static void check_command(const struct bench_entry *entry)
{
	struct command_words words;
	char *copy = checked(strdup(entry->command));
	if (strchr(copy, '\n') || (entry->runs && (!split_command(copy, &words) || words.comment)))
		fuzz_fail("a bench line is one plain command", entry->command);
	free(copy);
}

static void print_bench_lines(struct inputs *inputs)
{
	struct selection selection = {.levels = UINT32_MAX};
	struct shape_table table = {.selection = &selection, .for_bench = true};
	inputs_read(inputs, shapes_add, &table);
	shapes_finish(&table);
	for (enum bench_target target = BENCH_TARGET_NATIVE; target <= BENCH_TARGET_ROCM;
	     target++) {
		struct bench_list list = bench_list_of(&table, target);
		for (size_t i = 0; i < list.count; i++)
			check_command(list.entries[i]);
		struct memstream output;
		print_bench_text(memstream_open(&output), &list, 0);
		fuzz_check_output(memstream_close(&output), "\n", false);
		bench_list_free(&list);
	}
	shapes_release(&table);
}

/* A log can be read only once, so each input gets one of these. */
static void print_some_view(struct inputs *inputs, size_t choice)
{
	static void (*const views[])(struct view *, struct inputs *) = {
		view_shapes, view_calls, view_profile, view_bench, view_check, view_report};
	const size_t count = COUNT(views);
	struct memstream output;
	struct view view = {.out = memstream_open(&output),
			    .format = choice / count % (FORMAT_CSV + 1),
			    .style = PLAIN_STYLE,
			    .selection.levels = UINT32_MAX};
	views[choice % count](&view, inputs);
	fuzz_check_output(memstream_close(&output), "\n", view.format == FORMAT_JSON);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *path = fuzz_file(data, size);
	struct inputs inputs;
	bool is_log = inputs_open(&inputs, &path, 1) && inputs.log_count > 0;
	if (is_log)
		print_bench_lines(&inputs);
	inputs_close(&inputs);
	if (is_log && inputs_open(&inputs, &path, 1))
		print_some_view(&inputs, size);
	inputs_close(&inputs);
	return 0;
}
