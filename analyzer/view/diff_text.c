/* `diff` for people to read. */
#include "view/diff.h"

#include "common/base/safe_text.h"
#include "common/call/call_text.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#define ROW_LIMIT 15
#define FEWEST_OF_EACH_KIND 5
#define LONGEST_LABEL 300
#define LONGEST_VALUE 200
#define LONGEST_ON_ONE_LINE 60
#define LARGEST_PERCENTAGE 1000
#define ROW_FORMAT "%9s %9s %9s %9s %10s %10s  "

static struct short_text time_text(double ns, bool with_sign)
{
	struct short_text result = {"-"};
	if (!isnan(ns))
		snprintf(result.text, sizeof result.text, "%s%.32s",
			 !with_sign || ns == 0 ? ""
			 : ns > 0	       ? "+"
					       : "-",
			 duration_text((uint64_t)fmin(fabs(ns), 0x1p63)).text);
	return result;
}

static struct short_text ratio_text(double before, double after)
{
	struct short_text result = {"-"};
	double percent = before == after ? 0 : 100 * (after - before) / before;
	if (isfinite(percent) && percent < LARGEST_PERCENTAGE)
		snprintf(result.text, sizeof result.text, before == after ? "%.0f%%" : "%+.1f%%",
			 percent);
	else if (isfinite(percent))
		snprintf(result.text, sizeof result.text, "x%.0f", after / before);
	return result;
}

static struct short_text count_text(double count, const char *format)
{
	struct short_text result = {"-"};
	if (!isnan(count))
		snprintf(result.text, sizeof result.text, format, count);
	return result;
}

static void print_totals(const struct view *view, const struct diff_report *report)
{
	FILE *out = view->out;
	for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
		fprintf(out, "%s%c%s  ", view->style.heading, 'A' + side, view->style.reset);
		print_plain(out, report->names[side]);
		fputc('\n', out);
	}
	fprintf(out, "\n%s%-16s %12s %12s %9s%s\n", view->style.heading, "Outermost calls", "A",
		"B", "change", view->style.reset);
	for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
		double amounts[SIDE_COUNT];
		fprintf(out, "  %-14s", metric_names[metric]);
		for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
			amounts[side] = work_amount(&report->comparison.runs[side].total, metric);
			fprintf(out, " %12s",
				metric == METRIC_TIME
					? time_text(amounts[side], false).text
					: count_text(amounts[side],
						     metric == METRIC_CALLS ? "%.0f" : "%.4g")
						  .text);
		}
		fprintf(out, " %9s\n", ratio_text(amounts[BEFORE], amounts[AFTER]).text);
	}
	if (report->comparison.has_device_time)
		fputs("Each time is the larger of the host's and the device's.\n", out);
}

static void print_value(const struct view *view, const char *before,
			const struct system_change *change, enum side side)
{
	const char *value = change->values[side];
	bool is_variable = isupper((unsigned char)change->key[0]);
	fputs(before, view->out);
	print_shortened(view->out,
			value	      ? value
			: is_variable ? "not set"
				      : "unknown",
			view->shows_all ? SIZE_MAX : LONGEST_VALUE);
}

static size_t length_of(const char *value)
{
	return value ? strlen(value) : 0;
}

static void print_system(const struct view *view, const struct system_changes *system)
{
	FILE *out = view->out;
	fprintf(out, "\n%sSystem%s\n", view->style.heading, view->style.reset);
	if (system->count == 0)
		fputs(system->are_comparable ? "  no recorded difference\n"
					     : "  not compared, since a log does not record it\n",
		      out);
	for (size_t i = 0; i < system->count; i++) {
		const struct system_change *change = system->changes[i];
		char *const *values = change->values;
		bool fits =
			length_of(values[BEFORE]) + length_of(values[AFTER]) <= LONGEST_ON_ONE_LINE;
		fprintf(out, "  %-12s ", change->section);
		print_plain(out, change->key);
		print_value(view, fits ? ": " : "\n                 A: ", change, BEFORE);
		print_value(view, fits ? " -> " : "\n                 B: ", change, AFTER);
		fputc('\n', out);
	}
}

static bool is_on_one_side(const struct change *change)
{
	return change->kind == CHANGE_NEW || change->kind == CHANGE_VANISHED;
}

static void print_row(const struct view *view, const struct change *change)
{
	struct short_text times[SIDE_COUNT];
	struct short_text calls[SIDE_COUNT];
	double ns[SIDE_COUNT];
	for (enum side side = BEFORE; side < SIDE_COUNT; side++) {
		ns[side] = change->is_present[side] ? work_amount(&change->work[side], METRIC_TIME)
						    : NAN;
		times[side] = time_text(ns[side], false);
		calls[side] = count_text((double)change->work[side].calls, "%.0f");
	}
	fprintf(view->out, ROW_FORMAT, time_text(change->delta_ns, true).text,
		!is_on_one_side(change)	     ? ratio_text(ns[BEFORE], ns[AFTER]).text
		: change->kind == CHANGE_NEW ? "new"
					     : "vanished",
		times[BEFORE].text, times[AFTER].text, calls[BEFORE].text, calls[AFTER].text);
	print_shortened(view->out, change->label, view->shows_all ? SIZE_MAX : LONGEST_LABEL);
	if (change->is_query)
		fprintf(view->out, " %s(workspace query)%s", view->style.faint, view->style.reset);
	fputc('\n', view->out);
}

/* What lies beneath a new or vanished call goes without saying. */
static void print_table(const struct view *view, const char *title, const struct change_list *list)
{
	size_t room = view->top ? view->top : view->shows_all ? SIZE_MAX : ROW_LIMIT;
	size_t room_for_each_kind = view->top ? 0 : FEWEST_OF_EACH_KIND;
	size_t shown_of_kind[CHANGE_VANISHED + 1] = {0};
	size_t left_out[CHANGE_VANISHED + 1] = {0};
	size_t shown = 0;
	fprintf(view->out, "\n%s%s%s\n", view->style.heading, title, view->style.reset);
	for (size_t i = 0; i < list->count; i++) {
		const struct change *change = list->changes[i];
		bool is_implied =
			!view->shows_all && change->caller && is_on_one_side(change->caller);
		bool has_room = shown < room || shown_of_kind[change->kind] < room_for_each_kind;
		if (change->kind == CHANGE_NONE || is_implied || !has_room) {
			left_out[change->kind]++;
			continue;
		}
		shown_of_kind[change->kind]++;
		if (shown++ == 0)
			fprintf(view->out, "%s" ROW_FORMAT "%s%s\n", view->style.faint, "change",
				"", "time A", "time B", "calls A", "calls B",
				change->shape ? "shape" : "path", view->style.reset);
		print_row(view, change);
	}
	if (shown == 0)
		fputs("  no change\n", view->out);
	else if (shown + left_out[CHANGE_NONE] < list->count)
		fprintf(view->out,
			"%s  ... and %zu changed, %zu new, %zu vanished; --all shows them%s\n",
			view->style.faint, left_out[CHANGE_IN_AMOUNT], left_out[CHANGE_NEW],
			left_out[CHANGE_VANISHED], view->style.reset);
}

void print_diff_text(const struct view *view, const struct diff_report *report)
{
	print_totals(view, report);
	print_system(view, &report->system);
	print_table(view, "By call path", &report->comparison.paths);
	print_table(view, "By shape", &report->comparison.shapes);
}
