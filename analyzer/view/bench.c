#include "view/bench.h"

#include "common/bench_line.h"
#include "common/safe_text.h"
#include "view/json.h"

#include <inttypes.h>
#include <stdlib.h>

static struct bench_line line_of(const struct shape *shape)
{
	return (struct bench_line){
		.routine = shape->routine,
		.inputs = shape->inputs,
		.library = shape->library,
		.calls = shape->calls,
		.total_ns = shape->total_ns,
		.device_ns = shape->device_ns,
		.varying = shape->varying,
		.level = shape->level,
	};
}

static char *command_of(const struct shape *shape)
{
	struct capture command;
	struct bench_line line = line_of(shape);
	print_bench_command(capture_start(&command), &line);
	return capture_finish(&command);
}

void print_bench_text(FILE *out, const struct shape_table *table, size_t top)
{
	for (size_t i = 0; i < bench_line_count(table, top); i++) {
		struct bench_line line = line_of(table->sorted[i]);
		print_bench_line(out, &line);
	}
}

static cJSON *line_json(const struct shape *shape)
{
	char *command = command_of(shape);
	cJSON *object = cJSON_CreateObject();
	json_add(object, "command", json_text(command));
	json_add(object, "name", json_text(shape->routine->name));
	json_add(object, "args", json_shape_arguments(shape->routine, shape->inputs));
	json_add(object, "calls", json_count(shape->calls));
	json_add(object, "total_ns", json_count(shape->total_ns));
	json_add_device_time(object, shape->device_ns);
	json_add(object, "level", json_count(shape->level));
	free(command);
	return object;
}

void print_bench_member(FILE *out, const struct shape_table *table, size_t top)
{
	fputs("\"bench\":[", out);
	for (size_t i = 0; i < bench_line_count(table, top); i++)
		json_print_element(out, i, line_json(table->sorted[i]));
	fputs("\n]", out);
}

void print_bench_command_cell(FILE *out, const struct shape *shape)
{
	char *command = command_of(shape);
	print_csv_cell(out, command);
	free(command);
}

static void print_csv(FILE *out, const struct shape_table *table, size_t top)
{
	fputs("name,calls,total_ns,level,command,device_ns\n", out);
	for (size_t i = 0; i < bench_line_count(table, top); i++) {
		const struct shape *shape = table->sorted[i];
		print_csv_cell(out, shape->routine->name);
		fprintf(out, ",%" PRIu64 ",%" PRIu64 ",%" PRIu32 ",", shape->calls, shape->total_ns,
			shape->level);
		print_bench_command_cell(out, shape);
		end_row_with_device_time(out, shape->device_ns);
	}
}

void view_bench(struct view *view, struct inputs *inputs)
{
	struct shape_table table = {.selection = &view->selection, .for_bench = true};
	inputs_read(inputs, shapes_add, &table);
	shapes_finish(&table);
	if (view->format == FORMAT_JSON) {
		fputc('{', view->out);
		print_bench_member(view->out, &table, view->top);
		fputs("}\n", view->out);
	} else if (view->format == FORMAT_CSV) {
		print_csv(view->out, &table, view->top);
	} else {
		print_bench_text(view->out, &table, view->top);
	}
	shapes_release(&table);
}
