#include "view/report.h"

#include "common/base/safe_text.h"
#include "view/bench.h"
#include "view/caveats.h"
#include "view/check.h"
#include "view/profile.h"
#include "view/ranks.h"
#include "view/system/header.h"
#include "view/system/system.h"
#include "view/system/text.h"

#include <inttypes.h>
#include <stdlib.h>

#define PROFILE_ROWS 30
#define BENCH_LINES 10
#define FINDINGS 8

struct report {
	struct shown_profile profile;
	struct selection bench_selection;
	struct shape_table bench;
	struct bench_list lines;
	struct findings findings;
};

static void add_call(void *context, struct call *call)
{
	struct report *report = context;
	shown_profile_add(&report->profile, call);
	shapes_add(&report->bench, call);
	findings_add(&report->findings, call);
}

static void print_heading(const struct view *view, const char *style, const char *heading)
{
	fprintf(view->out, "\n%s%s%s\n", style, heading, view->style.reset);
}

static void print_text(const struct view *view, const struct report *report,
		       const struct inputs *inputs)
{
	const struct text_style *style = &view->style;
	FILE *out = view->out;
	print_system_header(view, inputs);
	fputc('\n', out);
	if (print_profile_text(view, &report->profile, inputs, PROFILE_ROWS))
		fprintf(out,
			"%sThe cheapest rows are left out; `diag-analyze profile` shows more.%s\n",
			style->faint, style->reset);

	size_t top = view->top ? view->top : view->shows_all ? 0 : BENCH_LINES;
	size_t left_out = report->lines.count - bench_line_count(&report->lines, top);
	if (report->lines.count > 0)
		print_heading(view, style->heading, "Costliest calls");
	print_bench_text(out, &report->lines, top);
	if (left_out > 0)
		fprintf(out, "%s# %zu more; `diag-analyze bench` lists them all.%s\n", style->faint,
			left_out, style->reset);

	if (report->findings.list.count > 0)
		print_heading(view, style->heading, "Findings");
	print_findings_text(view, &report->findings.list, view->shows_all ? 0 : FINDINGS);
}

static void print_json(const struct view *view, const struct report *report,
		       const struct inputs *inputs)
{
	fputs("{\"sysinfo\":", view->out);
	json_print(view->out, system_json(inputs));
	fputs(",\n", view->out);
	print_profile_members(view->out, &report->profile, inputs);
	fputs(",\n", view->out);
	print_bench_members(view->out, &report->lines, view->top);
	fputs(",\n", view->out);
	print_findings_member(view, &report->findings.list);
	fputs("}\n", view->out);
}

static void start_profile_row(FILE *out, const struct profile_node *node)
{
	fputs("profile,", out);
	print_path_cell(out, node);
	fprintf(out, ",%s", node->key.is_query ? "query" : "");
	print_count_cells(out, node);
}

static void print_balance_rows(FILE *out, const struct balance *balance)
{
	fputs("ranks,traced,,,,,", out);
	print_spread_cells(out, balance->traced);
	if (balance->device.max_ns > 0) {
		fputs("\nranks,device,,,,,", out);
		print_spread_cells(out, balance->device);
	}
	char *missing = missing_ranks_text(balance);
	fputs("\nranks,missing", out);
	print_next_csv_cell(out, missing);
	fputs(",,,,,,,,\n", out);
	free(missing);
}

static void print_csv(const struct view *view, const struct report *report,
		      const struct inputs *inputs)
{
	FILE *out = view->out;
	warn_of_caveats(inputs);
	cJSON *system = system_json(inputs);
	bool has_spreads = report->profile.ranks.parts;
	const char *row_end = has_spreads ? ",,,,\n" : "\n";
	fprintf(out, "section,key,value,calls,total_ns,self_ns,device_ns%s\n",
		has_spreads ? SPREAD_CSV_HEADINGS : "");
	print_system_csv(out, system, has_spreads ? ",,,,,,,,\n" : ",,,,\n");
	cJSON_Delete(system);
	if (has_spreads)
		print_balance_rows(out, &report->profile.ranks.balance);
	print_profile_rows(out, &report->profile, start_profile_row);
	for (size_t i = 0; i < bench_line_count(&report->lines, view->top); i++) {
		const struct bench_entry *entry = report->lines.entries[i];
		fputs("bench,", out);
		print_csv_cell(out, entry->shape->routine->name);
		fputc(',', out);
		print_bench_command_cell(out, entry);
		fprintf(out, ",%" PRIu64, entry->totals.calls);
		print_time_cell(out, entry->totals.total_ns, !entry->shape->is_logged);
		fputc(',', out);
		print_time_cell(out, entry->totals.device_ns, false);
		fputs(row_end, out);
	}
	for (size_t i = 0; i < report->findings.list.count; i++) {
		const struct finding *finding = report->findings.list.items[i];
		fprintf(out, "%s,%s,", severity_name(finding->severity), finding->kind->id);
		print_csv_cell(out, finding->message);
		fprintf(out, ",%" PRIu64 ",,,%s", finding->count, row_end);
	}
}

/* In text, lines for nested calls would only repeat the top of the profile, so unless some
 * functions are selected the bench lines are of the program's own calls. */
void view_report(struct view *view, struct inputs *inputs)
{
	bool collapses = view_collapses(view);
	struct report report = {
		.profile = shown_profile_of(view, inputs),
		.bench_selection = {.levels = 1},
		.bench = {.selection = &view->selection,
			  .for_bench = true,
			  .pools_reals = collapses},
	};
	if (collapses && !view->selection.patterns)
		report.bench.selection = &report.bench_selection;
	findings_start(&report.findings, inputs, &view->selection);
	inputs_read_totals(inputs, add_call, &report);
	findings_finish(&report.findings);
	shown_profile_finish(&report.profile, view);
	shapes_finish(&report.bench);
	report.lines = bench_list_of(&report.bench, view->target);

	if (view->format == FORMAT_JSON)
		print_json(view, &report, inputs);
	else if (view->format == FORMAT_CSV)
		print_csv(view, &report, inputs);
	else
		print_text(view, &report, inputs);
	shown_profile_release(&report.profile);
	bench_list_free(&report.lines);
	shapes_release(&report.bench);
	finding_list_free(&report.findings.list);
}
