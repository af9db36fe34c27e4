#include "view/brief_report.h"

#include "common/base/allocate.h"
#include "common/base/count.h"
#include "common/base/safe_text.h"
#include "findings/causes.h"
#include "model/plain_words.h"
#include "view/bench.h"
#include "view/caveats.h"
#include "view/check.h"
#include "view/fitted_text.h"
#include "view/lines.h"
#include "view/overhead.h"
#include "view/ranks.h"
#include "view/run_time.h"
#include "view/system/brief_header.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define SCREEN_LINES 45
#define MOST_HEADER_LINES 12
#define LONGEST_PATH 70
#define BENCH_LINES 3
#define LEAST_SHARE_OF_A_LINE 0.01
#define LEAST_SHARE_OF_A_ROW 0.05
#define LEAST_SHARE_OF_A_COMMAND 0.01 /* of the costliest command's time */

/* The most rows of each kind. */
struct limits {
	size_t objects;
	size_t lines;
	size_t functions; /* beneath each line */
	size_t findings;
	size_t profile_rows;
	size_t detail_lines; /* beneath each finding */
};

/* The first of these with which the report fits is used. */
static const struct limits limits_to_try[] = {
	{5, 8, 3, 6, 12, 14}, {4, 6, 2, 5, 10, 10}, {4, 6, 2, 4, 7, 8}, {3, 5, 2, 3, 6, 8},
	{3, 5, 1, 3, 5, 6},   {3, 4, 1, 2, 4, 6},   {2, 3, 1, 2, 3, 6}, {2, 3, 1, 1, 3, 6},
	{1, 2, 1, 1, 2, 4},   {1, 1, 1, 1, 1, 3},
};

struct page {
	const struct view *view;
	const struct report *report;
	const struct inputs *inputs;
	struct limits limits;
};

/* A view whose text is held back, to be fitted to the width before it is printed. */
struct draft {
	struct view view;
	struct memstream text;
};

static struct view *start_draft(struct draft *draft, const struct view *view)
{
	draft->view = *view;
	draft->view.out = memstream_open(&draft->text);
	return &draft->view;
}

/* Cuts each long path down to its last folder and its name. */
static void shorten_paths(char *text)
{
	for (char *path = text; (path = strchr(path, ' ')); path++) {
		if (path[1] != '/' && strncmp(path, " ~/", strlen(" ~/")) != 0)
			continue;
		char *end = path + 1 + strcspn(path + 1, " \n");
		char *name = memrchr(path, '/', (size_t)(end - path));
		char *folder = memrchr(path, '/', (size_t)(name - path));
		if (end - path <= LONGEST_PATH || !folder || folder - path < 5)
			continue;
		memset(path + 1, '.', 3);
		memmove(path + 4, folder, strlen(folder) + 1);
	}
}

static void wrap_draft(struct draft *draft, FILE *out, size_t indent, size_t hanging_indent)
{
	char *text = memstream_close(&draft->text);
	shorten_paths(text);
	print_wrapped(out, text, indent, hanging_indent);
	free(text);
}

static void clip_draft(struct draft *draft, FILE *out)
{
	char *text = memstream_close(&draft->text);
	print_clipped(out, text, 0);
	free(text);
}

static void print_time(const struct page *page)
{
	struct draft draft;
	struct view *view = start_draft(&draft, page->view);
	const struct report *report = page->report;
	print_run_time_heading(page->view, page->inputs);
	print_run_time_text(view, &report->time, page->inputs, page->limits.objects);
	print_balance_text(view->out, &report->profile.ranks.balance);
	if (report->profile.profile.has_gpu_calls)
		print_meaning_of_gpu_times(view->out, page->inputs);
	wrap_draft(&draft, page->view->out, 2, 4);
}

static bool is_large(uint64_t ns, const struct run_time *time)
{
	return (double)ns >= LEAST_SHARE_OF_A_ROW * (double)time->lifetimes_ns;
}

static bool is_trivial_line(const struct line_totals *line, const struct run_time *time)
{
	bool is_trivial =
		line->source->file->language != SOURCE_NATIVE && !is_large(line->traced_ns, time);
	for (size_t i = 0; i < line->shapes.count; i++)
		is_trivial &= shape_is_trivial(line->shapes.sorted[i]);
	return is_trivial;
}

/* Where the traced calls are a small part of the run, the main ones are still shown. */
static bool line_matters(const struct line_totals *line, const struct run_time *time)
{
	if (line->wall_ns == 0 && is_trivial_line(line, time))
		return false;
	if ((double)line_cost_ns(line) >= LEAST_SHARE_OF_A_LINE * (double)time->lifetimes_ns)
		return true;
	return !is_trivial_line(line, time) &&
	       (double)line->traced_ns >= LEAST_SHARE_OF_A_ROW * (double)time->traced_ns;
}

static void print_lines(const struct page *page)
{
	const struct line_table *lines = &page->report->lines;
	size_t most = page->view->top ? page->view->top : page->limits.lines;
	const struct line_totals **shown = NULL;
	size_t count = 0;
	for (size_t i = 0; i < lines->count && count < most; i++)
		if (page->view->top || line_matters(lines->sorted[i], &page->report->time))
			APPEND(shown, count, lines->sorted[i]);
	if (count == 0)
		return;
	struct line_layout layout = {width_of_labels(shown, count), page->limits.functions,
				     LEAST_SHARE_OF_A_ROW,
				     .findings = &page->report->findings.list};
	struct draft draft;
	struct view *view = start_draft(&draft, page->view);
	print_heading(view, "Your lines");
	for (size_t i = 0; i < count; i++)
		print_line_text(view, shown[i], layout);
	print_hint_on_line_numbers(view, shown[0]);
	clip_draft(&draft, page->view->out);
	free((void *)shown);
}

/* Without device time a replay has no time at all, so the tables that rank by time leave it out. */
static void print_replays(const struct page *page)
{
	const struct line_table *lines = &page->report->replays;
	if (lines->count == 0 || inputs_have_device_time(page->inputs))
		return;
	size_t count = MIN(lines->count, page->view->top ? page->view->top : page->limits.lines);
	struct line_layout layout = {
		width_of_labels((const struct line_totals *const *)lines->sorted, count),
		page->limits.functions, .is_untimed = true};
	struct draft draft;
	struct view *view = start_draft(&draft, page->view);
	print_heading(view, "Replayed by GPU graphs (not timed; most arithmetic first)");
	for (size_t i = 0; i < count; i++)
		print_line_text(view, lines->sorted[i], layout);
	if (count < lines->count)
		fprintf(view->out, "  %s%zu more; `diag-analyze lines` lists them.%s\n",
			view->style.faint, lines->count - count, view->style.reset);
	clip_draft(&draft, page->view->out);
}

/* A command that ends the fix gets a line of its own, unbroken, so that it can be copied. */
static void print_fix(const struct page *page, const struct finding *finding)
{
	if (!finding->fix)
		return;
	const size_t text_indent = 12;
	FILE *out = page->view->out;
	struct memstream fix;
	print_finding_fix(memstream_open(&fix), finding);
	char *text = memstream_close(&fix);
	char *colon = strstr(text, ": diag-analyze ");
	char *words = colon ? format_text("%.*s:\n", (int)(colon - text), text) : NULL;
	print_wrapped(out, words ? words : text, 3, text_indent);
	if (colon)
		fprintf(out, "%*s%s", (int)text_indent, "", colon + strlen(": "));
	free(words);
	free(text);
}

/* A failure comes with its call and the command that repeats it; advice only with its line. Gives
 * the index of the next finding. */
static size_t print_finding(const struct page *page, size_t index, size_t number)
{
	const struct finding_list *list = &page->report->findings.list;
	const struct finding *finding = list->items[index];
	FILE *out = page->view->out;
	struct draft draft;
	struct view *view = start_draft(&draft, page->view);
	fprintf(view->out, "%zu. ", number);
	print_finding_message(view, finding);
	wrap_draft(&draft, out, 2, 5);

	view = start_draft(&draft, page->view);
	size_t next = index + 1;
	if (finding->severity != SEVERITY_NOTE)
		next = print_finding_calls(view->out, list, index);
	else if (finding_call(finding))
		print_finding_source(view->out, finding_call(finding));
	char *details = memstream_close(&draft.text);
	view = start_draft(&draft, page->view);
	const char *end = details;
	for (size_t i = 0; *end && i < page->limits.detail_lines; i++)
		end += strcspn(end, "\n") + 1;
	fwrite(details, 1, (size_t)(end - details), view->out);
	if (*end)
		fputs("  ...    `diag-analyze check` has the rest\n", view->out);
	free(details);
	details = memstream_close(&draft.text);
	print_clipped(out, details, 3);
	free(details);
	print_fix(page, finding);
	char *command =
		finding->severity == SEVERITY_NOTE ? NULL : finding_command(page->view, finding);
	if (command)
		fprintf(out, "     repeat %s\n", command);
	free(command);
	return next;
}

static void print_findings(const struct page *page)
{
	const struct finding_list *list = &page->report->findings.list;
	const struct view *view = page->view;
	size_t printed = 0;
	size_t left_out = 0;
	for (size_t i = 0; i < list->count;) {
		if (list->items[i]->kind->subject != ABOUT_THE_PROGRAM) {
			i++;
		} else if (printed == page->limits.findings) {
			left_out += !list->items[i++]->is_continued;
		} else {
			if (printed == 0)
				print_heading(view, "What to change");
			i = print_finding(page, i, ++printed);
		}
	}
	if (left_out > 0)
		fprintf(view->out, "  %s%zu more; `diag-analyze check` lists them all.%s\n",
			view->style.faint, left_out, view->style.reset);
}

/* A script's import of NumPy makes a call or two, which are no reason for a profile. */
static bool has_only_trivial_calls(const struct report *report)
{
	bool is_trivial = report->lines.count > 0;
	for (size_t i = 0; i < report->lines.count; i++)
		is_trivial &= is_trivial_line(report->lines.sorted[i], &report->time);
	return is_trivial;
}

static void print_profile(const struct page *page)
{
	const struct shown_profile *profile = &page->report->profile;
	const struct profile_node *root = &profile->tree->root;
	if (root->child_count == 0 || has_only_trivial_calls(page->report))
		return;
	uint64_t run_ns = page->report->time.lifetimes_ns;
	uint64_t least_ns = (uint64_t)(LEAST_SHARE_OF_A_ROW * (double)run_ns);
	if (profile_cost_ns(root->children[0]) < least_ns)
		least_ns = MIN(profile_cost_ns(root->children[0]),
			       (uint64_t)(LEAST_SHARE_OF_A_ROW * (double)profile_cost_ns(root)));
	struct profile_columns columns = spread_columns(&profile->ranks);
	/* Both would leave no room for names, and the ranks' columns have only host times. */
	bool has_columns = profile->ranks.parts && root->device_ns == 0;
	struct profile_layout layout = {
		.run_ns = root->total_ns > run_ns ? 0 : run_ns,
		.row_limit = page->limits.profile_rows,
		.least_ns = MAX(least_ns, 1),
		.columns = has_columns ? &columns : NULL,
	};
	struct draft draft;
	struct view *view = start_draft(&draft, page->view);
	print_heading(view, "Inside the calls");
	print_profile_table(view->out, profile->tree, layout, &view->style);
	clip_draft(&draft, page->view->out);
	print_overhead(start_draft(&draft, page->view), &profile->profile.tree, page->inputs);
	wrap_draft(&draft, page->view->out, 2, 4);
}

static bool has_script_lines(const struct line_table *lines)
{
	bool has_any = false;
	for (size_t i = 0; i < lines->count; i++)
		has_any |= lines->sorted[i]->source->file->language != SOURCE_NATIVE;
	return has_any;
}

static uint64_t cost_of_command(const struct bench_entry *entry)
{
	return cost_ns(entry->totals.total_ns, entry->totals.device_ns);
}

/* A script's trivial calls come last, and only if they took a large part of the run. */
static void print_commands(const struct page *page)
{
	const struct bench_list *all = &page->report->commands;
	const struct view *view = page->view;
	size_t most = view->top ? view->top : BENCH_LINES;
	bool is_asked_for = view->top || view->selection.patterns;
	bool has_trivia = !is_asked_for && has_script_lines(&page->report->lines);
	struct bench_list shown = {0};
	uint64_t least_ns = 0;
	for (size_t i = 0; i < all->count && shown.count < most; i++) {
		struct bench_entry *entry = all->entries[i];
		if (cost_of_command(entry) < least_ns ||
		    has_misread_arguments(&page->report->findings.list, entry->shape->routine) ||
		    (has_trivia && shape_is_trivial(entry->shape)))
			continue;
		if (shown.count == 0 && !is_asked_for)
			least_ns = (uint64_t)(LEAST_SHARE_OF_A_COMMAND *
					      (double)cost_of_command(entry));
		APPEND(shown.entries, shown.count, entry);
	}
	for (size_t i = 0; has_trivia && i < all->count && shown.count < most; i++)
		if (is_large(cost_of_command(all->entries[i]), &page->report->time) &&
		    shape_is_trivial(all->entries[i]->shape))
			APPEND(shown.entries, shown.count, all->entries[i]);
	if (shown.count > 0)
		print_heading(view, "To repeat the costliest calls");
	print_bench_text(view->out, &shown, 0);
	free((void *)shown.entries);
}

/* The caller frees it. */
static char *text_of(const char *header, struct page page)
{
	struct draft draft;
	page.view = start_draft(&draft, page.view);
	print_wrapped(page.view->out, header, 0, 2);
	print_time(&page);
	print_lines(&page);
	print_replays(&page);
	print_findings(&page);
	print_profile(&page);
	print_commands(&page);
	return memstream_close(&draft.text);
}

static size_t count_lines(const char *text)
{
	size_t count = 0;
	for (; *text; text++)
		count += *text == '\n';
	return count;
}

/* The caller frees it. */
static char *header_of(const struct view *view, const struct inputs *inputs, uint64_t wall_ns)
{
	struct draft draft;
	print_brief_header(start_draft(&draft, view), inputs, wall_ns, true);
	char *header = memstream_close(&draft.text);
	if (count_lines(header) <= MOST_HEADER_LINES)
		return header;
	free(header);
	print_brief_header(start_draft(&draft, view), inputs, wall_ns, false);
	return memstream_close(&draft.text);
}

void print_brief_report(const struct view *view, const struct report *report,
			const struct inputs *inputs)
{
	char *header = header_of(view, inputs, report->time.wall_ns);
	char *text = NULL;
	for (size_t i = 0; i < COUNT(limits_to_try); i++) {
		free(text);
		text = text_of(header, (struct page){view, report, inputs, limits_to_try[i]});
		if (view->top || count_lines(text) <= SCREEN_LINES)
			break;
	}
	fputs(text, view->out);
	free(text);
	free(header);
}
