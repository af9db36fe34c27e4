#include "view/lines.h"

#include "base/message.h"
#include "common/base/allocate.h"
#include "common/base/safe_text.h"
#include "common/call/call_text.h"
#include "findings/causes.h"
#include "model/plain_words.h"
#include "source/call_source.h"
#include "source/source_text.h"
#include "view/caveats.h"
#include "view/fitted_text.h"
#include "view/shapes.h"
#include "view/system/header.h"
#include "view/table.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define ROW_LIMIT 40
#define FUNCTIONS_OF_A_LINE 5
#define WIDEST_LABEL 32
#define FUNCTION_INDENT 13
#define NAME_WIDTH 10
#define DESCRIPTION_WIDTH 63 /* with the name and the count of calls */

int width_of_labels(const struct line_totals *const *lines, size_t count)
{
	size_t width = 0;
	for (size_t i = 0; i < count; i++)
		width = MAX(width, columns_of(source_label(lines[i]->source, false)));
	return (int)MIN(width, WIDEST_LABEL);
}

static void print_padded(FILE *out, const char *text, int width)
{
	print_plain(out, text);
	fprintf(out, "%*s", MAX(width - (int)columns_of(text), 0), "");
}

/* Shortened to `room` bytes, but the count of other shapes is kept. The caller frees it. */
static char *description_of(const struct line_function *function, size_t room)
{
	size_t others = function->shape_count > 1 ? function->shape_count - 1 : 0;
	char *words = shape_in_plain_words(function->costliest);
	char *more = others ? format_text(" (+%zu shape%s)", others, plural(others))
			    : format_text("%s", "");
	size_t most = MAX(room, strlen(more) + 12) - strlen(more);
	char *text = strlen(words) <= most ? format_text("%s%s", words, more)
					   : format_text("%.*s...%s", (int)most - 3, words, more);
	free(more);
	free(words);
	return text;
}

static void print_rate(FILE *out, double gflops)
{
	double rate = gflops < 1000 ? gflops : gflops / 1000;
	int decimals = rate < 1 ? 2 : rate < 100;
	fprintf(out, " %5.*f %cFLOP/s", decimals, rate, gflops < 1000 ? 'G' : 'T');
}

static void print_function(const struct view *view, const struct line_function *function,
			   struct line_layout layout)
{
	bool was_misread = layout.findings &&
			   has_misread_arguments(layout.findings, function->costliest->routine);
	FILE *out = view->out;
	const char *name = function->costliest->routine->name;
	char *calls = format_text("%" PRIu64 " call%-1s", function->calls, plural(function->calls));
	int room =
		MAX(DESCRIPTION_WIDTH - MAX((int)strlen(name), NAME_WIDTH) - (int)strlen(calls), 0);
	char *description =
		was_misread ? format_text("(the library misread its arguments)")
			    : description_of(function, view->shows_all ? SIZE_MAX : (size_t)room);
	fprintf(out, "%*s", FUNCTION_INDENT, "");
	print_padded(out, name, NAME_WIDTH);
	fputc(' ', out);
	print_padded(out, description, room);
	fprintf(out, " %s", calls);
	if (!layout.is_untimed)
		fprintf(out, " %7s", duration_text(function->cost_ns).text);
	if (!was_misread && function->gflops >= 0.005)
		print_rate(out, function->gflops);
	fputc('\n', out);
	free(description);
	free(calls);
}

void print_line_text(const struct view *view, const struct line_totals *line,
		     struct line_layout layout)
{
	FILE *out = view->out;
	const char *text = source_text(line->source);
	fprintf(out, "  %7s  %s", layout.is_untimed ? "-" : duration_text(line_cost_ns(line)).text,
		view->style.heading);
	print_padded(out, source_label(line->source, view->shows_all),
		     text ? layout.label_width : 0);
	fprintf(out, "%s%s", view->style.reset, text ? "  " : "");
	print_plain(out, text ? text : "");
	fputc('\n', out);
	size_t count;
	struct line_function *functions = line_functions(line, &count);
	size_t shown = 0;
	for (; shown < count && shown < layout.most_functions; shown++) {
		const struct line_function *function = &functions[shown];
		bool is_small =
			(double)function->cost_ns < layout.least_share * (double)line_cost_ns(line);
		if (is_small && (shown > 0 || function->is_trivial))
			break;
		print_function(view, function, layout);
	}
	if (line->outlier_ns > 0 && line->outlier_ns >= line_cost_ns(line) / 10)
		fprintf(out, "%*s%soutlier: %s of this was probably a wait for a core%s\n",
			FUNCTION_INDENT, "", view->style.faint,
			duration_text(line->outlier_ns).text, view->style.reset);
	if (shown < count && layout.least_share == 0)
		fprintf(out, "%*s%s... %zu more%s\n", FUNCTION_INDENT, "", view->style.faint,
			count - shown, view->style.reset);
	free(functions);
}

void print_hint_on_line_numbers(const struct view *view, const struct line_totals *costliest)
{
	const struct source_line *source = costliest->source;
	const char *hint = NULL;
	if (source->line == 0 && source->file->language == SOURCE_R)
		hint = "For line numbers, run: Rscript -e 'source(\"FILE\", keep.source = TRUE)'";
	else if (source->line == 0 && source->file->language == SOURCE_NATIVE)
		hint = "For line numbers, build with -g; for a library's calls, set "
		       "DIAGTRACE_BACKTRACE=16.";
	if (hint)
		fprintf(view->out, "  %s%s%s\n", view->style.faint, hint, view->style.reset);
}

static struct cell shapes_cell(const struct line_totals *line)
{
	cJSON *shapes = checked(cJSON_CreateArray());
	for (size_t i = 0; i < line->shapes.count; i++) {
		cJSON *shape = shape_json(line->shapes.sorted[i]);
		char *words = shape_in_plain_words(line->shapes.sorted[i]);
		json_add(shape, "description", json_text(words));
		free(words);
		cJSON_AddItemToArray(shapes, shape);
	}
	return json_cell(shapes);
}

/* The source text is left out, since these formats are what gets stored and passed on. */
static void describe_line(struct table *table, const void *row)
{
	const struct line_totals *line = row;
	const struct line_table *lines = table->context;
	DATA_COLUMN(table, "file", text_cell(line->source->file->path));
	DATA_COLUMN(table, "line", nonzero_cell(line->source->line));
	DATA_COLUMN(table, "function", text_cell(line->source->function));
	DATA_COLUMN(table, "language", text_cell(source_language_name(line->source)));
	DATA_COLUMN(table, "calls", count_cell(line->calls));
	DATA_COLUMN(table, "traced_ns", time_cell(line->traced_ns, true));
	DATA_COLUMN(table, "wall_ns",
		    time_cell(line->wall_ns,
			      lines->has_samples && line->source->file->language == SOURCE_PYTHON));
	DATA_COLUMN(table, "device_ns", device_time_cell(line->device_ns));
	JSON_COLUMN(table, "outlier_ns", optional(time_cell(line->outlier_ns, false)));
	JSON_COLUMN(table, "shapes", shapes_cell(line));
}

static void print_table(const struct view *view, const struct line_table *lines, size_t top)
{
	struct table table = table_of(view, describe_line, lines);
	table_print_headings(&table);
	for (size_t i = 0; i < lines->count && (top == 0 || i < top); i++)
		table_print_row(&table, lines->sorted[i]);
}

void print_lines_member(const struct view *view, const struct line_table *lines, size_t top)
{
	fputs("\"lines\":[", view->out);
	print_table(view, lines, top);
	fputs(lines->count ? "\n]" : "]", view->out);
}

void print_lines_text(const struct view *view, const struct line_table *lines, size_t usual_limit)
{
	size_t count = MIN(lines->count, view->top	   ? view->top
					 : view->shows_all ? SIZE_MAX
							   : usual_limit);
	struct line_layout layout = {
		width_of_labels((const struct line_totals *const *)lines->sorted, count),
		view->shows_all ? SIZE_MAX : FUNCTIONS_OF_A_LINE, .least_share = 0};
	for (size_t i = 0; i < count; i++)
		print_line_text(view, lines->sorted[i], layout);
	if (count < lines->count)
		fprintf(view->out, "%s... %zu more; --all shows them%s\n", view->style.faint,
			lines->count - count, view->style.reset);
}

static void print_text(const struct view *view, const struct line_table *lines,
		       const struct inputs *inputs)
{
	print_missing_calls(view, inputs);
	if (lines->count > 0)
		fprintf(view->out, "%s%s%s\n", view->style.faint,
			lines->has_samples ? "Each line's wall time, from samples, or the time in "
					     "its calls if that is more."
					   : "The time in each line's traced calls.",
			view->style.reset);
	print_lines_text(view, lines, ROW_LIMIT);
	if (lines->count > 0)
		print_hint_on_line_numbers(view, lines->sorted[0]);
	print_caveats(view->out, "", inputs);
}

void view_lines(struct view *view, struct inputs *inputs)
{
	struct line_table lines = {.selection = &view->selection,
				   .pools_reals = view_collapses(view)};
	inputs_read_totals(inputs, lines_add, &lines);
	lines_finish(&lines, inputs);
	if (inputs->log_count > 0)
		print_message("a log does not say which lines made its calls; only a trace does");
	if (view->format == FORMAT_JSON) {
		fputc('{', view->out);
		print_lines_member(view, &lines, view->top);
		print_caveats_member(view->out, inputs);
		fputs("}\n", view->out);
	} else if (view->format == FORMAT_CSV) {
		print_table(view, &lines, view->top);
		warn_of_caveats(inputs);
	} else {
		print_text(view, &lines, inputs);
	}
	lines_release(&lines);
}
