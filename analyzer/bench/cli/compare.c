#include "bench/cli/compare.h"

#include "base/json.h"
#include "bench/cli/outcome_text.h"
#include "common/base/allocate.h"
#include "common/base/safe_text.h"
#include "common/call/call_text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TIME_WIDTH 9
#define RATIO_WIDTH 8

struct table {
	const struct request *request;
	const struct outcome *outcomes;
	size_t columns;
	double *totals_ns; /* NaN for a library on which nothing ran */
	size_t counted;
	size_t nested;
};

static const struct outcome *cell(const struct table *table, size_t row, size_t column)
{
	return &table->outcomes[column * table->request->line_count + row];
}

static bool is_nested(const struct table *table, size_t row)
{
	return table->request->lines[row].traced.level > 1;
}

/* Totals are comparable only over the same lines. So a line that did not run in one column is left
 * out of them all, unless nothing at all ran in that column. Nested lines are counted apart. */
static bool is_left_out(const struct table *table, size_t row)
{
	bool ran = false;
	for (size_t column = 0; column < table->columns; column++) {
		if (cell(table, row, column)->state == JOB_RAN)
			ran = true;
		else if (!isnan(table->totals_ns[column]))
			return !is_nested(table, row);
	}
	return !ran && !is_nested(table, row);
}

static double line_ns(const struct table *table, size_t row, size_t column)
{
	return (double)table->request->lines[row].traced.calls *
	       (double)cell(table, row, column)->median_ns;
}

static struct table table_of(const struct request *request, const struct outcome *outcomes)
{
	struct table table = {request, outcomes, .columns = request_columns(request)};
	table.totals_ns = allocate(table.columns * sizeof *table.totals_ns);
	for (size_t column = 0; column < table.columns; column++) {
		table.totals_ns[column] = NAN;
		for (size_t row = 0; row < request->line_count; row++)
			if (cell(&table, row, column)->state == JOB_RAN)
				table.totals_ns[column] = 0;
	}
	for (size_t row = 0; row < request->line_count; row++) {
		table.nested += is_nested(&table, row);
		if (is_nested(&table, row) || is_left_out(&table, row))
			continue;
		table.counted++;
		for (size_t column = 0; column < table.columns; column++)
			table.totals_ns[column] +=
				request->lines[row].weight * line_ns(&table, row, column);
	}
	return table;
}

static double total_of(const struct table *table, size_t column)
{
	return table->counted && table->totals_ns[column] < 0x1p63 ? table->totals_ns[column] : NAN;
}

/* The lines of the file that a total stands for. */
static size_t lines_in_total(const struct table *table)
{
	return table->counted ? table->counted + table->request->projected_lines : 0;
}

/* The part of a column's total that is from the lines that were replayed. */
static double replayed_share(const struct table *table, size_t column)
{
	double ns = 0;
	for (size_t row = 0; row < table->request->line_count; row++)
		if (!is_nested(table, row) && !is_left_out(table, row))
			ns += line_ns(table, row, column);
	return ns / total_of(table, column);
}

static double median_of(const struct outcome *outcome)
{
	return outcome->state == JOB_RAN ? (double)outcome->median_ns : NAN;
}

static double ratio_of(double ns, double first_ns)
{
	return first_ns > 0 ? ns / first_ns : NAN;
}

double ratio_to_first(const struct request *request, const struct outcome *outcomes, size_t index)
{
	return ratio_of(median_of(&outcomes[index]),
			median_of(&outcomes[index % request->line_count]));
}

static struct short_text label_of(size_t column)
{
	struct short_text label = {{(char)('A' + column % 26)}};
	if (column >= 26)
		snprintf(label.text + 1, sizeof label.text - 1, "%zu", column / 26);
	return label;
}

static const char *blas_of(const struct outcome *outcome)
{
	return outcome->blas ? outcome->blas : outcome->served_by;
}

static bool same_libraries(const struct outcome *a, const struct outcome *b)
{
	return a->served_by == b->served_by && blas_of(a) == blas_of(b) &&
	       a->is_fallback == b->is_fallback;
}

static void print_routines_served(FILE *out, const struct table *table, size_t column,
				  const struct outcome *example)
{
	bool *named = allocate(catalog_function_count);
	int width = fprintf(out, "      ");
	for (size_t row = 0; row < table->request->line_count; row++) {
		const struct routine *routine = table->request->lines[row].line.function->routine;
		bool *is_named = &named[routine->catalog - catalog_functions];
		if (*is_named || !same_libraries(cell(table, row, column), example))
			continue;
		*is_named = true;
		if (width > 80)
			width = fprintf(out, "\n      ");
		width += fprintf(out, " %s", routine->name);
	}
	fputc('\n', out);
	free(named);
}

static void print_libraries(FILE *out, const struct table *table, size_t column)
{
	for (size_t row = 0; row < table->request->line_count; row++) {
		const struct outcome *outcome = cell(table, row, column);
		size_t first = 0;
		while (!same_libraries(cell(table, first, column), outcome))
			first++;
		if (first < row || !outcome->served_by)
			continue;
		fprintf(out, "%-2s served by ", label_of(column).text);
		print_libraries_used(out, outcome);
		fputs(":\n", out);
		print_routines_served(out, table, column, outcome);
	}
}

static void print_cell(FILE *out, size_t column, double ns, double first_ns, const char *otherwise)
{
	fprintf(out, " %*s", TIME_WIDTH, isnan(ns) ? otherwise : duration_text((uint64_t)ns).text);
	if (column > 0 && isnan(ratio_of(ns, first_ns)))
		fprintf(out, " %*s", RATIO_WIDTH, "-");
	else if (column > 0)
		fprintf(out, " %*.2f", RATIO_WIDTH, ratio_of(ns, first_ns));
}

static uint64_t number_of(const struct table *table, size_t row)
{
	uint64_t number = table->request->lines[row].line_number;
	return number ? number : 1;
}

static void print_row_name(FILE *out, const struct table *table, size_t row)
{
	const struct job *job = &table->request->lines[row];
	const struct routine *routine = job->line.function->routine;
	fprintf(out, "  %s%s", is_nested(table, row) ? "(nested) " : "", routine->name);
	uint64_t defaulted = 0;
	for (size_t column = 0; column < table->columns; column++)
		defaulted |= cell(table, row, column)->defaulted;
	print_inputs(out, routine, job->line.inputs, routine->shape_words);
	for (size_t column = 0; column < table->columns && defaulted; column++) {
		if (cell(table, row, column)->defaulted != defaulted)
			continue;
		fputs("; by default", out);
		print_inputs(out, routine, cell(table, row, column)->inputs, defaulted);
		break;
	}
	fputc('\n', out);
}

static void print_sample(FILE *out, const struct table *table)
{
	const struct request *request = table->request;
	if (request->line_count >= request->sampled_from)
		return;
	double least_share = NAN;
	for (size_t column = 0; column < table->columns; column++)
		least_share = fmin(least_share, replayed_share(table, column));
	fprintf(out, "Sampled %zu of %zu lines, favouring the costliest", request->line_count,
		request->sampled_from);
	if (!isnan(least_share))
		fprintf(out, "; they are %s%.0f%% of %s total",
			table->columns > 1 ? "at least " : "", floor(100 * least_share),
			table->columns > 1 ? "each" : "the");
	fputs(". --all replays every line.\n", out);
}

static void print_omissions(FILE *out, const struct table *table)
{
	size_t left_out = table->request->line_count - table->counted - table->nested;
	size_t nested = table->nested + table->request->unsampled_nested;
	print_sample(out, table);
	if (nested)
		fprintf(out,
			"Left out of the total: %zu nested line%s, whose time is in the "
			"callers'.\n",
			nested, plural(nested));
	if (!left_out)
		return;
	fprintf(out, "Left out of the total for not running%s: line%s",
		table->request->thread_count_count > 1 ? " in every column"
		: table->columns > 1		       ? " on every library"
						       : "",
		plural(left_out));
	for (size_t row = 0; row < table->request->line_count; row++)
		if (is_left_out(table, row))
			fprintf(out, " %" PRIu64, number_of(table, row));
	fputs(table->request->projected_lines ? ", and any that they stand for.\n" : ".\n", out);
}

static void print_remark(FILE *out, const struct table *table, size_t row, size_t column,
			 const char *label, const char *text)
{
	fprintf(out, "      Line %" PRIu64 ", %s, on %s: %s: ", number_of(table, row),
		table->request->lines[row].line.function->routine->name, label_of(column).text,
		label);
	print_plain(out, text);
	fputc('\n', out);
}

/* A library that cannot be loaded gives every line the same reason. */
static bool repeats_refusal(const struct table *table, size_t row, size_t column)
{
	const struct outcome *outcome = cell(table, row, column);
	return row > 0 && outcome->state == JOB_REFUSED && outcome[-1].state == JOB_REFUSED &&
	       strcmp(outcome->problem.text, outcome[-1].problem.text) == 0;
}

static void print_remarks(FILE *out, const struct table *table, size_t row)
{
	for (size_t column = 0; column < table->columns; column++) {
		const struct outcome *outcome = cell(table, row, column);
		if (outcome->state == JOB_WAITING || repeats_refusal(table, row, column))
			continue;
		if (outcome->state != JOB_RAN)
			print_remark(out, table, row, column, state_name(outcome),
				     outcome->problem.text);
		else if (table->request->lines[row].options.verify &&
			 outcome->verdict.kind != VERDICT_PASSED)
			print_remark(out, table, row, column, verdict_name(&outcome->verdict),
				     outcome->verdict.text);
	}
}

static void print_verified(FILE *out, const struct table *table, size_t column)
{
	size_t asked = 0;
	size_t passed = 0;
	for (size_t row = 0; row < table->request->line_count; row++) {
		const struct outcome *outcome = cell(table, row, column);
		asked += table->request->lines[row].options.verify;
		passed += outcome->state == JOB_RAN && outcome->verdict.kind == VERDICT_PASSED;
	}
	if (asked)
		fprintf(out, "Verified on %s: %zu of %zu line%s.\n", label_of(column).text, passed,
			asked, plural(asked));
}

void print_comparison_start(FILE *out, const struct request *request)
{
	for (size_t column = 0; column < request_columns(request); column++) {
		int64_t threads = column_threads(request, column);
		fprintf(out, "%-2s ", label_of(column).text);
		if (request->library_count)
			print_plain(out, column_library(request, column));
		if (request->thread_count_count > 1)
			fprintf(out, "%s%" PRId64 " thread%s", request->library_count ? ", " : "",
				threads, plural((uint64_t)threads));
		fputc('\n', out);
	}
	fprintf(out, "\n%5s %8s", "line", "calls");
	for (size_t column = 0; column < request_columns(request); column++) {
		fprintf(out, " %*s", TIME_WIDTH, label_of(column).text);
		if (column > 0)
			fprintf(out, " %*s/A", RATIO_WIDTH - 2, label_of(column).text);
	}
	fputs("  median time of a call to\n", out);
}

void print_comparison_cell(FILE *out, const struct request *request, const struct outcome *outcomes,
			   size_t index)
{
	struct table table = {request, outcomes, .columns = request_columns(request)};
	size_t row = index % request->line_count;
	size_t column = index / request->line_count;
	if (column == 0)
		fprintf(out, "%5" PRIu64 " %8" PRIu64, number_of(&table, row),
			request->lines[row].traced.calls);
	print_cell(out, column, median_of(&outcomes[index]), median_of(cell(&table, row, 0)),
		   state_name(&outcomes[index]));
	if (column + 1 < table.columns)
		return;
	print_row_name(out, &table, row);
	print_remarks(out, &table, row);
}

void print_comparison_end(FILE *out, const struct request *request, const struct outcome *outcomes)
{
	struct table table = table_of(request, outcomes);
	fprintf(out, "%14s", "total");
	for (size_t column = 0; column < table.columns; column++)
		print_cell(out, column, total_of(&table, column), total_of(&table, 0), "-");
	fprintf(out, "  projected: calls times median, over %zu line%s\n", lines_in_total(&table),
		plural(lines_in_total(&table)));
	print_omissions(out, &table);
	for (size_t column = 0; column < table.columns; column++)
		print_verified(out, &table, column);
	fputc('\n', out);
	for (size_t column = 0; column < table.columns; column++)
		print_libraries(out, &table, column);
	free(table.totals_ns);
}

void print_projected_total(FILE *out, const struct request *request, const struct outcome *outcomes)
{
	struct table table = table_of(request, outcomes);
	if (!isnan(total_of(&table, 0)))
		fprintf(out, "\nProjected total: %s (calls times median, over %zu line%s).\n",
			duration_text((uint64_t)total_of(&table, 0)).text, lines_in_total(&table),
			plural(lines_in_total(&table)));
	print_omissions(out, &table);
	free(table.totals_ns);
}

void print_totals_as_json(FILE *out, const struct request *request, const struct outcome *outcomes)
{
	struct table table = table_of(request, outcomes);
	fputs(",\"totals\":[", out);
	for (size_t column = 0; column < table.columns; column++) {
		cJSON *object = cJSON_CreateObject();
		double total = total_of(&table, column);
		int64_t threads = column_threads(request, column);
		json_add(object, "lib", json_text(column_library(request, column)));
		json_add(object, "threads", json_time((uint64_t)threads, threads > 0));
		json_add(object, "projected_ns",
			 json_time(isnan(total) ? 0 : (uint64_t)total, !isnan(total)));
		json_add(object, "ratio", json_measure(ratio_of(total, total_of(&table, 0))));
		json_add(object, "lines", json_count(isnan(total) ? 0 : lines_in_total(&table)));
		json_add(object, "replayed_share", json_measure(replayed_share(&table, column)));
		json_print_element(out, column, object);
	}
	fputs("\n],\"left_out\":[", out);
	for (size_t row = 0, printed = 0; row < request->line_count; row++)
		if (is_left_out(&table, row))
			fprintf(out, "%s%" PRIu64, printed++ ? "," : "", number_of(&table, row));
	fputc(']', out);
	if (request->sampled_from)
		fprintf(out, ",\"sample\":{\"lines\":%zu,\"of\":%zu}", request->line_count,
			request->sampled_from);
	free(table.totals_ns);
}
