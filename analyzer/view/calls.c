#include "view/calls.h"

#include "base/json.h"
#include "common/base/safe_text.h"
#include "common/call/call_text.h"
#include "model/sites.h"
#include "view/places.h"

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

static const char *const nan_states[] = {
	[NAN_HANDED] = "handed",
	[NAN_MADE] = "made",
	[NAN_RETURNED] = "returned",
};

static const char *nan_kind(const struct call *call)
{
	return call->nan.is_infinite ? "Inf" : "NaN";
}

static bool is_timed(const struct call *call)
{
	return call->ending == ENDED_BY_RETURN && (!call->is_logged || call->elapsed_ns > 0);
}

static cJSON *id_json(uint32_t id)
{
	return id ? json_count(id) : cJSON_CreateNull();
}

static void print_text(const struct view *view, const struct call *call)
{
	FILE *out = view->out;
	bool returned = call->ending == ENDED_BY_RETURN;
	if (call->is_logged)
		fprintf(out, "%12s", "-");
	else
		fprintf(out, "%12.6f", (double)call->start_ns / 1e9);
	fprintf(out, " %8.0" PRIu32 " %8s  %*s%s", call->thread->tid,
		is_timed(call) ? duration_text(call->elapsed_ns).text : "-", 2 * (int)call->depth,
		"", view->style.heading);
	print_plain(out, call->function->routine->name);
	fprintf(out, "%s ", view->style.reset);
	print_call_arguments(out, call);
	if (call->count > 1)
		fprintf(out, " %s(%" PRIu64 " calls)%s", view->style.faint, call->count,
			view->style.reset);
	if (call->device_ns)
		fprintf(out, " %s(device %s)%s", view->style.hot,
			duration_text(call->device_ns).text, view->style.reset);
	if (call->is_query)
		fprintf(out, " %s(workspace query)%s", view->style.faint, view->style.reset);
	if (call->may_be_cut)
		fprintf(out, " %s(may be cut short)%s", view->style.faint, view->style.reset);
	if (call->nan.state != NAN_NONE) {
		fprintf(out, " %s(%s %s in ", view->style.alarm, nan_states[call->nan.state],
			nan_kind(call));
		print_plain(out, call->nan.argument);
		fprintf(out, ")%s", view->style.reset);
	}
	if (call->operand_file) {
		fprintf(out, " %s(operands in ", view->style.faint);
		print_plain(out, call->operand_file->path);
		fprintf(out, ")%s", view->style.reset);
	}
	if (!returned)
		fprintf(out, " %s(%s)%s", view->style.alarm, ending_notes[call->ending],
			view->style.reset);
	fputc('\n', out);
	for (size_t i = 0; call->stack && call_level(call) == 1 && i < call->stack->count; i++) {
		fprintf(out, "%34s%sfrom ", "", view->style.faint);
		print_plain(out, source_place_of(call, call->stack->frames[i])->text);
		fprintf(out, "%s\n", view->style.reset);
	}
}

static void add_values(cJSON *object, const struct call *call)
{
	cJSON *args = json_add(object, "args", cJSON_CreateObject());
	cJSON *updated = NULL;
	struct value result = {.kind = VALUE_UNKNOWN};
	FOR_EACH_FIELD(field, call->function->routine) {
		struct value value = call_value(call, field);
		if (field->role == FIELD_UPDATED && !updated)
			updated = json_add(object, "updated", cJSON_CreateObject());
		if (field->role == FIELD_RESULT)
			result = value;
		else
			json_add(field->role == FIELD_UPDATED ? updated : args, field->name,
				 json_value(value));
	}
	json_add(object, "result", json_value(result));
}

static void add_places(cJSON *object, const struct call *call)
{
	json_add(object, "site", place_json(call, call_site(call)));
	if (call_level(call) == 1)
		add_stack_json(object, call);
}

static void print_json(const struct view *view, const struct call *call)
{
	const struct function *function = call->function;
	cJSON *object = cJSON_CreateObject();
	json_add(object, "name", json_text(function->routine->name));
	json_add(object, "symbol", json_text(function->symbol));
	json_add(object, "library", json_text(function->library ? function->library->path : NULL));
	json_add(object, "pid", id_json(call->thread->pid));
	json_add(object, "tid", id_json(call->thread->tid));
	json_add(object, "depth", json_count(call->depth));
	json_add(object, "handle",
		 call->handle ? json_address(call->handle->address) : cJSON_CreateNull());
	json_add(object, "start_ns", json_time(call->start_ns, !call->is_logged));
	json_add(object, "duration_ns",
		 is_timed(call) ? json_count(call->elapsed_ns) : cJSON_CreateNull());
	json_add_device_time(object, call->device_ns);
	add_values(object, call);
	json_add(object, "ended", json_text(call->is_logged ? NULL : endings[call->ending]));
	if (call->count > 1)
		json_add(object, "count", json_count(call->count));
	if (call->is_query)
		json_add(object, "query", cJSON_CreateTrue());
	if (call->may_be_cut)
		json_add(object, "may_be_cut", cJSON_CreateTrue());
	if (call->nan.state != NAN_NONE) {
		cJSON *nan = json_add(object, "nan", cJSON_CreateObject());
		json_add(nan, "state", json_text(nan_states[call->nan.state]));
		json_add(nan, "kind", json_text(nan_kind(call)));
		json_add(nan, "argument", json_text(call->nan.argument));
	}
	if (call->operand_file) {
		json_add(object, "data", json_text(call->operand_file->path));
		json_add(object, "threads", id_json((uint32_t)call->operand_file->threads));
	}
	add_places(object, call);
	json_print(view->out, object);
	fputc('\n', view->out);
}

static void print_csv(const struct view *view, const struct call *call)
{
	FILE *out = view->out;
	const struct function *function = call->function;
	print_csv_cell(out, function->routine->name);
	fputc(',', out);
	print_csv_cell(out, function->symbol);
	fputc(',', out);
	print_csv_cell(out, function->library ? function->library->path : "");
	fprintf(out, ",%.0" PRIu32 ",%.0" PRIu32 ",%" PRIu32 ",", call->thread->pid,
		call->thread->tid, call->depth);
	if (call->handle)
		fprintf(out, "0x%" PRIx64, call->handle->address);
	print_time_cell(out, call->start_ns, !call->is_logged);
	print_time_cell(out, is_timed(call) ? call->elapsed_ns : 0, is_timed(call));
	fputc(',', out);
	struct memstream args;
	print_call_arguments(memstream_open(&args), call);
	memstream_to_csv_cell(&args, out);
	fprintf(out, ",%s,%d,", call->is_logged ? "" : endings[call->ending], call->is_query);
	print_csv_cell(out, call->site_object ? call->site_object->path : "");
	fputc(',', out);
	if (code_address_is_known(call_site(call)))
		fprintf(out, "0x%" PRIx64, call->site_offset);
	fprintf(out, ",%" PRIu64, call->count);
	end_row_with_device_time(out, call->device_ns);
}

static void print_call(void *context, struct call *call)
{
	struct view *view = context;
	if (call->count == 0 || !selection_has(&view->selection, call))
		return;
	if (view->format == FORMAT_JSON)
		print_json(view, call);
	else if (view->format == FORMAT_CSV)
		print_csv(view, call);
	else
		print_text(view, call);
}

void view_calls(struct view *view, struct inputs *inputs)
{
	if (view->format == FORMAT_CSV)
		fputs("name,symbol,library,pid,tid,depth,handle,start_ns,duration_ns,args,ended,"
		      "query,site_object,site_offset,count,device_ns\n",
		      view->out);
	else if (view->format == FORMAT_TEXT)
		fprintf(view->out, "%s%12s %8s %8s  %s%s\n", view->style.heading, "start (s)",
			"thread", "time", "call", view->style.reset);
	/* A bar would get in among the calls on a terminal, or those that a pager shows. */
	bool to_file = lseek(fileno(view->out), 0, SEEK_CUR) >= 0 && !isatty(fileno(view->out));
	inputs_read_in_order(inputs, print_call, view, to_file);
}
