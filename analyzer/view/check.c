#include "view/check.h"

#include "base/json.h"
#include "common/base/allocate.h"
#include "common/base/safe_text.h"
#include "common/call/call_text.h"
#include "model/sites.h"
#include "view/places.h"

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
	if (!finding_call(finding))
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

static const char *site_of(const struct finding *finding)
{
	return finding_call(finding) ? call_site_text(finding_call(finding)) : NULL;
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
	const char *site = site_of(finding);
	fprintf(out, LABEL, "from");
	if (site) {
		print_plain(out, site);
		fputs(", ", out);
	}
	fprintf(out, "thread %" PRIu32 " of process %" PRIu32, call->thread->tid,
		call->thread->pid);
	if (finding->process->rank >= 0)
		fprintf(out, ", rank %" PRId32, finding->process->rank);
	if (call->handle)
		fprintf(out, ", handle %#" PRIx64, call->handle->address);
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
	print_stack(out, finding_call(finding));
	return index;
}

/* Gives the index of the first finding that it has not printed. */
static size_t print_finding(const struct view *view, const struct finding_list *list, size_t index)
{
	const struct text_style *style = &view->style;
	const char *const colours[] = {style->alarm, style->hot, style->faint};
	const struct finding *finding = list->items[index];
	FILE *out = view->out;
	fprintf(out, "%s%s%s: ", colours[finding->severity], severity_name(finding->severity),
		style->reset);
	print_plain(out, finding->message);
	if (finding->count > 1)
		fprintf(out, " (and %" PRIu64 " more like it)", finding->count - 1);
	fprintf(out, " %s[%s]%s\n", style->faint, finding->kind->id, style->reset);
	size_t next = print_finding_calls(out, list, index);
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

static void add_call_members(cJSON *object, const struct view *view, const struct finding *finding)
{
	const struct call *call = &finding->example.call;
	const struct routine *routine = call->function->routine;
	char *command = finding_command(view, finding);
	json_add(object, "name", json_text(routine->name));
	if (finding->number)
		json_add(object, "call", json_count(finding->number));
	if (command)
		json_add(object, "command", json_text(command));
	json_add(object, "args", json_shape_arguments(routine, call->inputs));
	json_add(object, "site", json_text(site_of(finding)));
	add_stack_json(object, call);
	json_add(object, "depth", json_count(call->depth));
	if (finding->process)
		json_add(object, "tid", json_count(call->thread->tid));
	if (call->handle)
		json_add(object, "handle", json_address(call->handle->address));
	free(command);
}

void print_findings_member(const struct view *view, const struct finding_list *list)
{
	fputs("\"findings\":[", view->out);
	for (size_t i = 0; i < list->count; i++) {
		const struct finding *finding = list->items[i];
		cJSON *object = cJSON_CreateObject();
		json_add(object, "kind", json_text(finding->kind->id));
		json_add(object, "severity", json_text(severity_name(finding->severity)));
		json_add(object, "message", json_text(finding->message));
		json_add(object, "count", json_count(finding->count));
		if (finding->cost_ns)
			json_add(object, "cost_ns", json_count(finding->cost_ns));
		if (finding->process)
			json_add(object, "pid", json_count(finding->process->pid));
		if (finding_call(finding))
			add_call_members(object, view, finding);
		json_print_element(view->out, i, object);
	}
	fputs(list->count ? "\n]" : "]", view->out);
}

static void print_csv(const struct view *view, const struct finding_list *list)
{
	FILE *out = view->out;
	fputs("kind,severity,message,name,call,count,pid,site,command\n", out);
	for (size_t i = 0; i < list->count; i++) {
		const struct finding *finding = list->items[i];
		const struct call *call = finding_call(finding);
		char *command = finding_command(view, finding);
		fprintf(out, "%s,%s", finding->kind->id, severity_name(finding->severity));
		print_next_csv_cell(out, finding->message);
		print_next_csv_cell(out, call ? call->function->routine->name : NULL);
		fprintf(out, ",%.0" PRIu64 ",%" PRIu64 ",%.0" PRIu32, finding->number,
			finding->count, finding->process ? finding->process->pid : 0);
		print_next_csv_cell(out, site_of(finding));
		print_next_csv_cell(out, command);
		fputc('\n', out);
		free(command);
	}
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
		print_csv(view, list);
	} else if (list->count == 0) {
		fputs("No findings.\n", view->out);
	} else {
		print_findings_text(view, list, 0);
	}
	view->has_failed = list->count > 0 && list->items[0]->severity == SEVERITY_ERROR;
	/* Only the functions of findings were held against --select. */
	view->selection.has_matched = true;
	finding_list_free(&findings.list);
}
