#include "view/check.h"

#include "common/base/allocate.h"
#include "common/base/safe_text.h"
#include "common/call/call_text.h"
#include "findings/nan_text.h"
#include "source/call_source.h"
#include "source/sites.h"
#include "source/source_text.h"
#include "view/places.h"
#include "view/table.h"

#include <stdlib.h>
#include <string.h>

#define LABEL "  %-7s"

const char *severity_name(enum severity severity)
{
	static const char *const names[] = {"error", "warning", "note"};
	return names[severity];
}

char *finding_command(const struct view *view, const struct finding *finding)
{
	if (!finding_call(finding) || finding->kind->cannot_be_repeated)
		return NULL;
	struct selection everything = {.levels = UINT32_MAX};
	struct shape_table table = {.selection = &everything, .for_bench = true};
	struct call call = finding->example.call;
	shapes_add(&table, &call);
	shapes_finish(&table);
	struct bench_list lines = bench_list_of(&table, view->target);
	char *command = lines.count > 0 && lines.entries[0]->runs
				? checked(strdup(lines.entries[0]->command))
				: NULL;
	bench_list_free(&lines);
	shapes_release(&table);
	return command;
}

static void print_call_line(FILE *out, const char *label, const struct finding *finding)
{
	const struct call *call = &finding->example.call;
	fprintf(out, LABEL, label);
	print_plain(out, call->function->routine->name);
	if (finding->number)
		fprintf(out, "@%" PRIu64, finding->number);
	fputc(' ', out);
	print_call_arguments(out, call);
	fputc('\n', out);
}

static void print_place(FILE *out, const struct finding *finding)
{
	const struct call *call = &finding->example.call;
	const char *site = call->source ? source_label(call->source, true) : call_site_text(call);
	fprintf(out, LABEL, "from");
	if (site) {
		print_plain(out, site);
		fputs(", ", out);
	}
	fprintf(out, "thread %" PRIu32 " of process %" PRIu32, call->thread->tid,
		call->thread->pid);
	if (call->thread->process->rank >= 0)
		fprintf(out, ", rank %" PRId32, call->thread->process->rank);
	if (call->handle)
		fprintf(out, ", handle %#" PRIx64, call->handle->address);
	fputc('\n', out);
}

static void print_source_text(FILE *out, const struct call *call)
{
	const struct source_line *source = call_users_source(call);
	const char *text =
		source && (call->source || call_level(call) == 1) ? source_text(source) : NULL;
	if (!text)
		return;
	fprintf(out, LABEL, "code");
	print_plain(out, text);
	fputc('\n', out);
}

static void print_stack(FILE *out, const struct call *call)
{
	for (size_t i = 0; call->stack && i < call->stack->count; i++) {
		fprintf(out, LABEL, i == 0 ? "stack" : "");
		print_plain(out, source_place_of(call, call->stack->frames[i])->text);
		fputc('\n', out);
	}
}

size_t print_finding_calls(FILE *out, const struct finding_list *list, size_t index)
{
	const struct finding *finding = list->items[index++];
	if (!finding_call(finding))
		return index;
	print_call_line(out, "call", finding);
	while (index < list->count && list->items[index]->is_continued)
		print_call_line(out, "then", list->items[index++]);
	if (finding->process)
		print_place(out, finding);
	print_source_text(out, finding_call(finding));
	print_stack(out, finding_call(finding));
	return index;
}

void print_finding_source(FILE *out, const struct call *call)
{
	const struct source_line *source = call_users_source(call);
	if (!source || (!call->source && !source->line))
		return;
	const char *text = source_text(source);
	fprintf(out, LABEL, "from");
	print_plain(out, source_label(source, false));
	fputs(text ? "  " : "", out);
	print_plain(out, text ? text : "");
	fputc('\n', out);
}

void print_finding_message(const struct view *view, const struct finding *finding)
{
	const struct text_style *style = &view->style;
	const char *const colours[] = {style->alarm, style->hot, style->faint};
	FILE *out = view->out;
	fprintf(out, "%s%s%s: ", colours[finding->severity], severity_name(finding->severity),
		style->reset);
	print_plain(out, finding->message);
	if (finding->count > 1)
		fprintf(out, " (and %" PRIu64 " more like it)", finding->count - 1);
	fprintf(out, " %s[%s]%s\n", style->faint, finding->kind->id, style->reset);
}

void print_finding_fix(FILE *out, const struct finding *finding)
{
	if (!finding->fix)
		return;
	fprintf(out, LABEL, "fix");
	print_plain(out, finding->fix);
	fputc('\n', out);
}

/* Gives the index of the next finding to print. */
static size_t print_finding(const struct view *view, const struct finding_list *list, size_t index)
{
	const struct finding *finding = list->items[index];
	FILE *out = view->out;
	print_finding_message(view, finding);
	size_t next = print_finding_calls(out, list, index);
	print_finding_fix(out, finding);
	char *command = finding_command(view, finding);
	if (command)
		fprintf(out, LABEL "%s\n", "repeat", command);
	free(command);
	return next;
}

void print_findings_text(const struct view *view, const struct finding_list *list, size_t most)
{
	size_t next = 0;
	for (size_t printed = 0; next < list->count && (!most || printed < most); printed++)
		next = print_finding(view, list, next);
	if (next < list->count)
		fprintf(view->out, "%s%zu more; `diag-analyze check` lists them all.%s\n",
			view->style.faint, list->count - next, view->style.reset);
}

static struct cell pid_cell(const struct finding *finding)
{
	return finding->process ? count_cell(finding->process->pid) : ABSENT_CELL;
}

/* An example from a log has no process, and so no thread. */
static struct cell tid_cell(const struct finding *finding)
{
	const struct call *call = finding_call(finding);
	return call && finding->process ? count_cell(call->thread->tid) : ABSENT_CELL;
}

static struct cell name_cell(const struct call *call)
{
	return call ? text_cell(call->function->routine->name) : ABSENT_CELL;
}

static struct cell arguments_cell(const struct call *call)
{
	return call ? json_cell(json_shape_arguments(call->function->routine, call->inputs))
		    : ABSENT_CELL;
}

static struct cell site_cell(const struct call *call)
{
	return call ? text_cell(call_site_text(call)) : ABSENT_CELL;
}

static struct cell stack_cell(const struct call *call)
{
	return call ? optional(json_cell(stack_json(call))) : ABSENT_CELL;
}

static struct cell depth_cell(const struct call *call)
{
	return call ? count_cell(call->depth) : ABSENT_CELL;
}

static struct cell handle_cell(const struct call *call)
{
	return call && call->handle ? address_cell(call->handle->address) : ABSENT_CELL;
}

static struct cell source_cell(const struct finding *finding)
{
	const struct call *call = finding_call(finding);
	return optional(json_cell(source_json(call ? call_users_source(call) : finding->source)));
}

static struct cell nan_cell(const struct call *call)
{
	return call ? optional(json_cell(nan_json(call))) : ABSENT_CELL;
}

static struct cell rank_cell(const struct finding *finding)
{
	bool has_rank = finding->process && finding->process->rank >= 0;
	return has_rank ? count_cell((uint64_t)finding->process->rank) : ABSENT_CELL;
}

static void describe_finding(struct table *table, const void *row)
{
	const struct finding *finding = row;
	const struct view *view = table->context;
	DATA_COLUMN(table, "kind", text_cell(finding->kind->id));
	DATA_COLUMN(table, "severity", text_cell(severity_name(finding->severity)));
	DATA_COLUMN(table, "message", text_cell(finding->message));
	JSON_COLUMN(table, "count", count_cell(finding->count));
	JSON_COLUMN(table, "cost_ns", optional(time_cell(finding->cost_ns, false)));
	JSON_COLUMN(table, "pid", pid_cell(finding));
	DATA_COLUMN(table, "name", name_cell(finding_call(finding)));
	DATA_COLUMN(table, "call", optional(nonzero_cell(finding->number)));
	CSV_COLUMN(table, "count", count_cell(finding->count));
	CSV_COLUMN(table, "pid", pid_cell(finding));
	JSON_COLUMN(table, "command", optional(owned_text_cell(finding_command(view, finding))));
	JSON_COLUMN(table, "args", arguments_cell(finding_call(finding)));
	DATA_COLUMN(table, "site", site_cell(finding_call(finding)));
	CSV_COLUMN(table, "command", owned_text_cell(finding_command(view, finding)));
	DATA_COLUMN(table, "fix", optional(text_cell(finding->fix)));
	JSON_COLUMN(table, "env",
		    finding->setting ? json_cell(setting_json(finding->setting)) : ABSENT_CELL);
	JSON_COLUMN(table, "source", source_cell(finding));
	JSON_COLUMN(table, "rank", rank_cell(finding));
	JSON_COLUMN(table, "nan", nan_cell(finding_call(finding)));
	JSON_COLUMN(table, "stack", stack_cell(finding_call(finding)));
	JSON_COLUMN(table, "depth", depth_cell(finding_call(finding)));
	JSON_COLUMN(table, "tid", tid_cell(finding));
	JSON_COLUMN(table, "handle", handle_cell(finding_call(finding)));
}

static void print_table(const struct view *view, const struct finding_list *list)
{
	struct table table = table_of(view, describe_finding, view);
	table_print_headings(&table);
	for (size_t i = 0; i < list->count; i++)
		table_print_row(&table, list->items[i]);
}

void print_findings_member(const struct view *view, const struct finding_list *list)
{
	fputs("\"findings\":[", view->out);
	print_table(view, list);
	fputs(list->count ? "\n]" : "]", view->out);
}

void view_check(struct view *view, struct inputs *inputs)
{
	struct findings findings;
	const struct finding_list *list = &findings.list;
	findings_start(&findings, inputs, &view->selection);
	inputs_read_totals(inputs, findings_add, &findings);
	findings_finish(&findings);
	if (view->format == FORMAT_JSON) {
		fputc('{', view->out);
		print_findings_member(view, list);
		fputs("}\n", view->out);
	} else if (view->format == FORMAT_CSV) {
		print_table(view, list);
	} else if (list->count == 0) {
		fputs("No findings.\n", view->out);
	} else {
		print_findings_text(view, list, 0);
	}
	view->has_failed = list->count > 0 && list->items[0]->severity == SEVERITY_ERROR;
	/* Only the findings' calls were compared with --select, so do not warn that nothing
	 * matched. */
	view->selection.has_matched = true;
	finding_list_free(&findings.list);
}
