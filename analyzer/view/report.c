#include "view/report.h"

#include "view/bench.h"
#include "view/brief_report.h"
#include "view/caveats.h"
#include "view/check.h"
#include "view/fitted_text.h"
#include "view/lines.h"
#include "view/ranks.h"
#include "view/run_time.h"
#include "view/system/header.h"
#include "view/system/system.h"
#include "view/system/text.h"

#include <inttypes.h>
#include <stdlib.h>

#define PROFILE_ROWS 30
#define BENCH_LINES 10
#define FINDINGS 8
#define LINES 10
#define OBJECTS 10

static void add_to_lines_and_findings(void *context, struct call *call)
{
	struct report *report = context;
	run_time_add(&report->time, call);
	lines_add(&report->lines, call);
	if (call->is_replayed)
		lines_add(&report->replays, call);
	findings_add(&report->findings, call);
}

static void add_to_profile_and_bench(void *context, struct call *call)
{
	struct report *report = context;
	shown_profile_add(&report->profile, call);
	shapes_add(&report->bench, call);
}

static void add_call(void *context, struct call *call)
{
	add_to_lines_and_findings(context, call);
	add_to_profile_and_bench(context, call);
}

/* With --select or --by site, the two halves would share a cache. */
static void read_report(struct report *report, const struct view *view, struct inputs *inputs)
{
	if (view->selection.patterns || view->grouping == GROUP_BY_SITE)
		inputs_read_totals(inputs, add_call, report);
	else
		inputs_read_twice(inputs, &(struct two_sinks){add_to_lines_and_findings,
							      add_to_profile_and_bench, report});
}

static void print_time_and_lines(const struct view *view, const struct report *report,
				 const struct inputs *inputs)
{
	struct memstream text;
	struct view held = *view;
	held.out = memstream_open(&text);
	print_run_time_text(&held, &report->time, inputs, view->shows_all ? SIZE_MAX : OBJECTS);
	char *rows = memstream_close(&text);
	print_run_time_heading(view, inputs);
	print_wrapped(view->out, rows, 2, 4);
	free(rows);
	if (report->lines.count > 0)
		print_heading(view, "Your lines");
	print_lines_text(view, &report->lines, LINES);
}

/* For --all, and for logs, which say too little of a run for the brief report. */
static void print_text(const struct view *view, const struct report *report,
		       const struct inputs *inputs)
{
	const struct text_style *style = &view->style;
	FILE *out = view->out;
	print_system_header(view, inputs);
	if (inputs->count > 0)
		print_time_and_lines(view, report, inputs);
	fputc('\n', out);
	print_profile_summary(out, &report->profile, inputs);
	if (print_profile_text(view, &report->profile, inputs, PROFILE_ROWS))
		fprintf(out,
			"%sThe cheapest rows are left out; `diag-analyze profile` shows more.%s\n",
			style->faint, style->reset);

	size_t top = view->top ? view->top : view->shows_all ? 0 : BENCH_LINES;
	size_t left_out = report->commands.count - bench_line_count(&report->commands, top);
	if (report->commands.count > 0)
		print_heading(view, "Costliest calls");
	print_bench_text(out, &report->commands, top);
	if (left_out > 0)
		fprintf(out, "%s# %zu more; `diag-analyze bench` lists them all.%s\n", style->faint,
			left_out, style->reset);

	if (report->findings.list.count > 0)
		print_heading(view, "Findings");
	print_findings_text(view, &report->findings.list, view->shows_all ? 0 : FINDINGS);
}

static void print_json(const struct view *view, const struct report *report,
		       const struct inputs *inputs)
{
	fputs("{\"sysinfo\":", view->out);
	json_print(view->out, system_json(inputs));
	fputs(",\n", view->out);
	fputs("\"time\":", view->out);
	json_print(view->out, run_time_json(&report->time, inputs));
	fputs(",\n", view->out);
	print_lines_member(view, &report->lines, view->top);
	fputs(",\n", view->out);
	print_profile_members(view->out, &report->profile, inputs);
	fputs(",\n", view->out);
	print_bench_members(view, &report->commands);
	fputs(",\n", view->out);
	print_findings_member(view, &report->findings.list);
	fputs("}\n", view->out);
}

/* The report's CSV is one table for all its sections. A row sets only the members that it has. */
struct csv_row {
	const char *section;
	const char *key;
	const char *value;
	struct cell calls;
	struct cell total;
	struct cell self;
	uint64_t device_ns;
	struct spread spread;
};

static void describe_csv_row(struct table *table, const void *item)
{
	const struct csv_row *row = item;
	const struct rank_profile *ranks = table->context;
	CSV_COLUMN(table, "section", text_cell(row->section));
	CSV_COLUMN(table, "key", text_cell(row->key));
	CSV_COLUMN(table, "value", text_cell(row->value));
	CSV_COLUMN(table, "calls", row->calls);
	CSV_COLUMN(table, "total_ns", row->total);
	CSV_COLUMN(table, "self_ns", row->self);
	CSV_COLUMN(table, "device_ns", device_time_cell(row->device_ns));
	if (ranks->parts)
		describe_spread(table, table->is_heading ? NULL : &row->spread);
}

static void print_fact_row(void *table, const struct system_row *fact)
{
	table_print_row(table, &(struct csv_row){.section = fact->section,
						 .key = fact->key,
						 .value = fact->value});
}

static void print_balance_rows(struct table *table, const struct balance *balance)
{
	char *missing = missing_ranks_text(balance);
	table_print_row(table, &(struct csv_row){"ranks", "traced", .spread = balance->traced});
	if (balance->mpi.max_ns > 0) {
		table_print_row(table, &(struct csv_row){"ranks", "numerical",
							 .spread = balance->numerical});
		table_print_row(table, &(struct csv_row){"ranks", "mpi", .spread = balance->mpi});
		table_print_row(table,
				&(struct csv_row){"ranks", "other", .spread = balance->other});
	}
	if (balance->device.max_ns > 0)
		table_print_row(table,
				&(struct csv_row){"ranks", "device", .spread = balance->device});
	table_print_row(table, &(struct csv_row){"ranks", "missing", .value = missing});
	free(missing);
}

static void print_profile_rows(struct table *table, const struct rank_profile *ranks,
			       const struct profile_node *parent)
{
	for (size_t i = 0; i < parent->child_count; i++) {
		const struct profile_node *node = parent->children[i];
		char *path = profile_path_text(node);
		struct csv_row row = {
			.section = "profile",
			.key = path,
			.value = node->key.is_query ? "query" : NULL,
			.calls = count_cell(node->calls),
			.total = time_cell(node->total_ns, node->is_measured),
			.self = profile_self_cell(node),
			.device_ns = node->device_ns,
		};
		if (ranks->parts)
			row.spread = rank_profile_spread(ranks, node);
		table_print_row(table, &row);
		free(path);
		print_profile_rows(table, ranks, node);
	}
}

static void print_bench_row(struct table *table, const struct bench_entry *entry)
{
	char *line = bench_line_text(entry);
	struct csv_row row = {
		.section = "bench",
		.key = entry->shape->routine->name,
		.value = line,
		.calls = count_cell(entry->totals.calls),
		.total = time_cell(entry->totals.total_ns, !entry->shape->is_logged),
		.device_ns = entry->totals.device_ns,
	};
	table_print_row(table, &row);
	free(line);
}

static void print_finding_row(struct table *table, const struct finding *finding)
{
	struct csv_row row = {
		.section = severity_name(finding->severity),
		.key = finding->kind->id,
		.value = finding->message,
		.calls = count_cell(finding->count),
	};
	table_print_row(table, &row);
}

static void print_csv(const struct view *view, const struct report *report,
		      const struct inputs *inputs)
{
	const struct rank_profile *ranks = &report->profile.ranks;
	struct table table = table_of(view, describe_csv_row, ranks);
	warn_of_caveats(inputs);
	table_print_headings(&table);
	cJSON *system = system_json(inputs);
	for_each_system_row(system, print_fact_row, &table);
	cJSON_Delete(system);
	if (ranks->parts)
		print_balance_rows(&table, &ranks->balance);
	print_profile_rows(&table, ranks, &report->profile.tree->root);
	for (size_t i = 0; i < bench_line_count(&report->commands, view->top); i++)
		print_bench_row(&table, report->commands.entries[i]);
	for (size_t i = 0; i < report->findings.list.count; i++)
		print_finding_row(&table, report->findings.list.items[i]);
}

/* In text, bench lines are given only for the program's own calls, unless --select is used. Lines
 * for nested calls would just repeat the top of the profile. */
void view_report(struct view *view, struct inputs *inputs)
{
	bool collapses = view_collapses(view);
	struct report report = {
		.lines = {.selection = &view->selection, .pools_reals = collapses},
		.replays = {.selection = &view->selection, .pools_reals = collapses},
		.profile = shown_profile_of(view, inputs),
		.bench_selection = {.levels = 1},
		.bench = {.selection = &view->selection,
			  .for_bench = true,
			  .pools_reals = collapses},
	};
	if (collapses && !view->selection.patterns)
		report.bench.selection = &report.bench_selection;
	findings_start(&report.findings, inputs, &view->selection);
	read_report(&report, view, inputs);
	findings_finish(&report.findings);
	shown_profile_finish(&report.profile, view);
	run_time_finish(&report.time, inputs);
	lines_finish(&report.lines, inputs);
	lines_sort(&report.replays);
	shapes_finish(&report.bench);
	report.commands = bench_list_of(&report.bench, view->target);

	if (view->format == FORMAT_JSON)
		print_json(view, &report, inputs);
	else if (view->format == FORMAT_CSV)
		print_csv(view, &report, inputs);
	else if (collapses && inputs->count > 0 && inputs->log_count == 0)
		print_brief_report(view, &report, inputs);
	else
		print_text(view, &report, inputs);
	run_time_release(&report.time);
	lines_release(&report.lines);
	lines_release(&report.replays);
	shown_profile_release(&report.profile);
	bench_list_free(&report.commands);
	shapes_release(&report.bench);
	finding_list_free(&report.findings.list);
}
