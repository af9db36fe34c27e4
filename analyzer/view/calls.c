#include "view/calls.h"

#include "base/message.h"
#include "common/base/allocate.h"
#include "common/base/safe_text.h"
#include "common/call/call_text.h"
#include "findings/nan_text.h"
#include "source/call_source.h"
#include "source/sites.h"
#include "view/places.h"
#include "view/table.h"

#include <inttypes.h>
#include <unistd.h>

static const char *const endings[] = {
	[ENDED_BY_RETURN] = "returned",
	[ENDED_BY_UNWINDING] = "unwound",
	[ENDED_UNFINISHED] = "unfinished",
	[ENDED_UNKNOWN] = "unknown",
};

static const char *const ending_notes[] = {
	[ENDED_BY_UNWINDING] = "left by a jump or an exception",
	[ENDED_UNFINISHED] = "unfinished",
	[ENDED_UNKNOWN] = "its end is not in the trace",
};

static bool is_timed(const struct call *call)
{
	return call->ending == ENDED_BY_RETURN && (!call->is_logged || call->elapsed_ns > 0);
}

static void print_call_text(FILE *out, const struct text_style *style, const struct call *call)
{
	fprintf(out, "%*s%s", 2 * (int)call->depth, "", style->heading);
	print_plain(out, call->function->routine->name);
	fprintf(out, "%s ", style->reset);
	print_call_arguments(out, call);
	if (call->count > 1)
		fprintf(out, " %s(%" PRIu64 " calls)%s", style->faint, call->count, style->reset);
	if (call->device_ns)
		fprintf(out, " %s(device %s)%s", style->hot, duration_text(call->device_ns).text,
			style->reset);
	if (call->captured)
		fprintf(out, " %s(captured in a graph)%s", style->faint, style->reset);
	if (call->is_query)
		fprintf(out, " %s(workspace query)%s", style->faint, style->reset);
	if (call->is_estimated)
		fprintf(out, " %s(time estimated)%s", style->faint, style->reset);
	if (call->has_counted_calls)
		fprintf(out, " %s(tiny calls inside were only counted)%s", style->faint,
			style->reset);
	if (call->may_be_cut)
		fprintf(out, " %s(may be cut short)%s", style->faint, style->reset);
	if (call->nan.state != NAN_NONE) {
		fprintf(out, " %s(%s %s in ", style->alarm, nan_state_name(&call->nan),
			nan_kind_name(&call->nan));
		print_plain(out, call->nan.argument);
		fputc(')', out);
		print_nan_place(out, call);
		fputs(style->reset, out);
	}
	if (call->operand_file) {
		fprintf(out, " %s(operands in ", style->faint);
		print_plain(out, call->operand_file->path);
		fprintf(out, ")%s", style->reset);
	}
	if (call->ending != ENDED_BY_RETURN)
		fprintf(out, " %s(%s)%s", style->alarm, ending_notes[call->ending], style->reset);
	const struct source_line *source = call_level(call) == 1 ? call_users_source(call) : NULL;
	if (source && (call->source || (source->line && !call->stack))) {
		fprintf(out, "  %sat ", style->faint);
		print_plain(out, source_label(source, false));
		fputs(style->reset, out);
	}
}

/* Nested calls share the stack of the program's call, so it is shown only there. */
static bool shows_stack(const struct call *call)
{
	return call->stack && call_level(call) == 1;
}

static void print_stack_text(const struct table *table, const struct call *call)
{
	for (size_t i = 0; i < call->stack->count; i++) {
		fprintf(table->out, "%*s  %sfrom ", table->text_indent, "", table->style.faint);
		print_plain(table->out, source_place_of(call, call->stack->frames[i])->text);
		fprintf(table->out, "%s\n", table->style.reset);
	}
}

static struct cell path_cell(const struct object_file *object)
{
	return text_cell(object ? object->path : NULL);
}

static struct cell start_seconds_cell(const struct call *call)
{
	return call->is_logged ? UNKNOWN_CELL : number_cell((double)call->start_ns / 1e9, "%.6f");
}

static struct cell duration_cell(const struct call *call)
{
	return is_timed(call) ? time_cell(call->elapsed_ns, true) : UNKNOWN_CELL;
}

static struct cell arguments_cell(const struct call *call)
{
	struct memstream text;
	print_call_arguments(memstream_open(&text), call);
	return owned_text_cell(memstream_close(&text));
}

static struct cell inputs_cell(const struct call *call)
{
	cJSON *args = checked(cJSON_CreateObject());
	FOR_EACH_FIELD(field, call->function->routine)
		if (field->role != FIELD_UPDATED && field->role != FIELD_RESULT)
			json_add(args, field->name, json_value(call_value(call, field)));
	return json_cell(args);
}

static struct cell updated_cell(const struct call *call)
{
	cJSON *updated = NULL;
	FOR_EACH_FIELD(field, call->function->routine) {
		if (field->role != FIELD_UPDATED)
			continue;
		updated = updated ? updated : cJSON_CreateObject();
		json_add(updated, field->name, json_value(call_value(call, field)));
	}
	return optional(json_cell(updated));
}

static struct cell result_cell(const struct call *call)
{
	struct value result = {.kind = VALUE_UNKNOWN};
	FOR_EACH_FIELD(field, call->function->routine)
		if (field->role == FIELD_RESULT)
			result = call_value(call, field);
	return json_cell(checked(json_value(result)));
}

static struct cell site_offset_cell(const struct call *call)
{
	return code_address_is_known(call_site(call)) ? address_cell(call->site_offset)
						      : UNKNOWN_CELL;
}

static struct cell source_cell(const struct call *call)
{
	const struct source_line *source = call_users_source(call);
	return text_cell(source ? source_label(source, true) : NULL);
}

static void describe_call(struct table *table, const void *row)
{
	const struct call *call = row;
	DATA_COLUMN(table, "name", text_cell(call->function->routine->name));
	DATA_COLUMN(table, "symbol", text_cell(call->function->symbol));
	DATA_COLUMN(table, "library", path_cell(call->function->library));
	DATA_COLUMN(table, "pid", nonzero_cell(call->thread->pid));
	DATA_COLUMN(table, "tid", nonzero_cell(call->thread->tid));
	DATA_COLUMN(table, "depth", count_cell(call->depth));
	DATA_COLUMN(table, "handle",
		    call->handle ? address_cell(call->handle->address) : UNKNOWN_CELL);
	DATA_COLUMN(table, "start_ns", time_cell(call->start_ns, !call->is_logged));
	TEXT_COLUMN(table, "start (s)", 12, start_seconds_cell(call));
	TEXT_COLUMN(table, "thread", 8,
		    call->thread->tid ? count_cell(call->thread->tid) : text_cell(""));
	COLUMN(table, "duration_ns", "time", 8, duration_cell(call));
	JSON_COLUMN(table, "device_ns", device_time_cell(call->device_ns));
	CSV_COLUMN(table, "args", arguments_cell(call));
	JSON_COLUMN(table, "args", inputs_cell(call));
	JSON_COLUMN(table, "updated", updated_cell(call));
	JSON_COLUMN(table, "result", result_cell(call));
	DATA_COLUMN(table, "ended", text_cell(call->is_logged ? NULL : endings[call->ending]));
	JSON_COLUMN(table, "count", call->count > 1 ? count_cell(call->count) : ABSENT_CELL);
	DATA_COLUMN(table, "query", flag_cell(call->is_query));
	JSON_COLUMN(table, "captured", call->captured ? flag_cell(true) : ABSENT_CELL);
	JSON_COLUMN(table, "may_be_cut", flag_cell(call->may_be_cut));
	JSON_COLUMN(table, "nan", optional(json_cell(nan_json(call))));
	JSON_COLUMN(table, "data",
		    call->operand_file ? text_cell(call->operand_file->path) : ABSENT_CELL);
	JSON_COLUMN(table, "threads",
		    call->operand_file ? nonzero_cell((uint32_t)call->operand_file->threads)
				       : ABSENT_CELL);
	JSON_COLUMN(table, "site", json_cell(place_json(call, call_site(call))));
	JSON_COLUMN(table, "source", json_cell(source_json(call_users_source(call))));
	JSON_COLUMN(table, "stack", shows_stack(call) ? json_cell(stack_json(call)) : ABSENT_CELL);
	CSV_COLUMN(table, "site_object", path_cell(call->site_object));
	CSV_COLUMN(table, "site_offset", site_offset_cell(call));
	CSV_COLUMN(table, "count", count_cell(call->count));
	CSV_COLUMN(table, "device_ns", device_time_cell(call->device_ns));
	CSV_COLUMN(table, "source", source_cell(call));
	DATA_COLUMN(table, "rank",
		    call->thread->process->rank >= 0
			    ? count_cell((uint64_t)call->thread->process->rank)
			    : UNKNOWN_CELL);
	LAST_TEXT_COLUMN(table, "call", print_call_text(table->out, &table->style, call));
}

/* CSV has these columns only if the trace needs them. */
static void describe_call_among_counted(struct table *table, const void *row)
{
	const struct call *call = row;
	describe_call(table, row);
	DATA_COLUMN(table, "estimated", flag_cell(call->is_estimated));
	DATA_COLUMN(table, "counted_inside", flag_cell(call->has_counted_calls));
}

struct call_printer {
	struct selection *selection;
	struct table table;
	bool lacks_counted_calls;
};

/* The JSON is not one array but an object on each line, so that a reader can stream it. */
static void print_call(void *context, struct call *call)
{
	struct call_printer *printer = context;
	struct table *table = &printer->table;
	printer->lacks_counted_calls |=
		call->has_counted_calls && call_level(call) < printer->selection->levels;
	if (call->count + call->captured == 0 || !selection_has(printer->selection, call))
		return;
	if (table->format == FORMAT_JSON) {
		json_print(table->out, row_json(describe_call_among_counted, NULL, call));
		fputc_unlocked('\n', table->out);
		return;
	}
	table_print_row(table, call);
	if (table->format == FORMAT_TEXT && shows_stack(call))
		print_stack_text(table, call);
}

void view_calls(struct view *view, struct inputs *inputs)
{
	row_describer *describe =
		inputs_have_counters(inputs) ? describe_call_among_counted : describe_call;
	struct call_printer printer = {&view->selection, .table = table_of(view, describe, NULL)};
	table_print_headings(&printer.table);
	/* On a terminal, or through a pager, a progress bar would be mixed up with the calls. */
	bool to_file = lseek(fileno(view->out), 0, SEEK_CUR) >= 0 && !isatty(fileno(view->out));
	inputs_read_in_order(inputs, print_call, &printer, to_file);
	if (printer.lacks_counted_calls)
		print_message("polls and tiny nested calls that were only counted are left out; "
			      "`profile` counts "
			      "them, and DIAGTRACE_DETAIL=all records them");
}
