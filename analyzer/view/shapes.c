#include "view/shapes.h"

#include "base/json.h"
#include "common/base/safe_text.h"
#include "common/call/call_text.h"
#include "model/shapes.h"
#include "view/caveats.h"

#include <inttypes.h>
#include <math.h>

#define ROW_LIMIT 100

static uint64_t mean_ns(const struct shape *shape)
{
	return shape->calls ? shape->total_ns / shape->calls : 0;
}

static bool is_timed(const struct shape *shape)
{
	return shape->total_ns > 0 || !shape->is_logged;
}

static bool has_returned(const struct shape *shape)
{
	return shape->min_ns != UINT64_MAX;
}

static void print_text_row(const struct view *view, const struct shape *shape, bool with_device)
{
	FILE *out = view->out;
	fprintf(out, "%10" PRIu64 " %8s %8s %8s %8s ", shape->calls,
		is_timed(shape) ? duration_text(shape->total_ns).text : "-",
		is_timed(shape) ? duration_text(mean_ns(shape)).text : "-",
		has_returned(shape) ? duration_text(shape->min_ns).text : "-",
		has_returned(shape) ? duration_text(shape->max_ns).text : "-");
	if (with_device)
		fprintf(out, "%8s ", shape->device_ns ? duration_text(shape->device_ns).text : "-");
	double gflops = shape_gflops(shape);
	if (isnan(gflops))
		fprintf(out, "%8s  ", "-");
	else
		fprintf(out, "%8.2f  ", gflops);
	fputs(view->style.heading, out);
	print_plain(out, shape->routine->name);
	fprintf(out, "%s ", view->style.reset);
	if (!shape->args_dropped || shape->routine->kernel)
		print_shape_arguments(out, shape->routine, shape->inputs, shape->varying);
	if (shape->args_dropped)
		fprintf(out, "%s%s(other shapes, pooled)%s", shape->routine->kernel ? " " : "",
			view->style.faint, view->style.reset);
	if (shape->is_query)
		fprintf(out, " %s(workspace query)%s", view->style.faint, view->style.reset);
	if (shape->may_be_cut)
		fprintf(out, " %s(may be cut short)%s", view->style.faint, view->style.reset);
	fputc('\n', out);
}

static void print_text(const struct view *view, const struct shape_table *table, size_t count,
		       bool with_device)
{
	fprintf(view->out, "%s%10s %8s %8s %8s %8s %s%8s  %s%s\n", view->style.heading, "calls",
		with_device ? "host" : "total", "mean", "min", "max",
		with_device ? "  device " : "", "GFLOP/s", "shape", view->style.reset);
	for (size_t i = 0; i < count; i++)
		print_text_row(view, table->sorted[i], with_device);
	if (count == table->count)
		return;
	uint64_t calls = 0;
	uint64_t total_ns = 0;
	for (size_t i = count; i < table->count; i++) {
		calls += table->sorted[i]->calls;
		total_ns += table->sorted[i]->total_ns;
	}
	fprintf(view->out, "%s%10" PRIu64 " %8s %*s  ... %zu more; --all shows them%s\n",
		view->style.faint, calls, total_ns ? duration_text(total_ns).text : "-",
		with_device ? 44 : 35, "", table->count - count, view->style.reset);
}

static cJSON *shape_json(const struct shape *shape)
{
	cJSON *object = cJSON_CreateObject();
	json_add(object, "name", json_text(shape->routine->name));
	json_add(object, "args", json_shape_arguments(shape->routine, shape->inputs));
	json_add(object, "calls", json_count(shape->calls));
	json_add(object, "total_ns", json_time(shape->total_ns, is_timed(shape)));
	json_add(object, "mean_ns", json_time(mean_ns(shape), is_timed(shape)));
	json_add(object, "min_ns",
		 has_returned(shape) ? json_count(shape->min_ns) : cJSON_CreateNull());
	json_add(object, "max_ns",
		 has_returned(shape) ? json_count(shape->max_ns) : cJSON_CreateNull());
	json_add_device_time(object, shape->device_ns);
	json_add(object, "gflops", json_measure(shape_gflops(shape)));
	if (shape->is_query)
		json_add(object, "query", cJSON_CreateTrue());
	if (shape->args_dropped)
		json_add(object, "pooled", cJSON_CreateTrue());
	if (shape->may_be_cut)
		json_add(object, "may_be_cut", cJSON_CreateTrue());
	return object;
}

static void print_csv_row(FILE *out, const struct shape *shape, bool with_pooled)
{
	struct memstream args;
	print_csv_cell(out, shape->routine->name);
	fputc(',', out);
	print_shape_arguments(memstream_open(&args), shape->routine, shape->inputs, 0);
	memstream_to_csv_cell(&args, out);
	fprintf(out, ",%" PRIu64, shape->calls);
	print_time_cell(out, shape->total_ns, is_timed(shape));
	print_time_cell(out, mean_ns(shape), is_timed(shape));
	fputc(',', out);
	if (has_returned(shape))
		fprintf(out, "%" PRIu64 ",%" PRIu64, shape->min_ns, shape->max_ns);
	else
		fputc(',', out);
	double gflops = shape_gflops(shape);
	fprintf(out, ",%s,%d", isnan(gflops) ? "" : real_text((float)gflops, true).text,
		shape->is_query);
	print_time_cell(out, shape->device_ns, false);
	fputs(!with_pooled ? "\n" : shape->args_dropped ? ",1\n" : ",0\n", out);
}

void view_shapes(struct view *view, struct inputs *inputs)
{
	bool collapses = view_collapses(view);
	struct shape_table table = {
		.selection = &view->selection, .pools_reals = collapses, .has_unused_plans = true};
	inputs_read_totals(inputs, shapes_add, &table);
	shapes_finish(&table);
	size_t limit = view->top ? view->top : collapses ? ROW_LIMIT : SIZE_MAX;
	size_t count = table.count < limit ? table.count : limit;

	if (view->format == FORMAT_JSON) {
		fputs("{\"shapes\":[", view->out);
		for (size_t i = 0; i < count; i++)
			json_print_element(view->out, i, shape_json(table.sorted[i]));
		fputs("\n]", view->out);
		print_caveats_member(view->out, inputs);
		fputs("}\n", view->out);
	} else if (view->format == FORMAT_CSV) {
		bool with_pooled = false;
		for (size_t i = 0; i < count; i++)
			with_pooled |= table.sorted[i]->args_dropped;
		fprintf(view->out,
			"name,args,calls,total_ns,mean_ns,min_ns,max_ns,gflops,query,device_ns%s\n",
			with_pooled ? ",pooled" : "");
		for (size_t i = 0; i < count; i++)
			print_csv_row(view->out, table.sorted[i], with_pooled);
		warn_of_caveats(inputs);
	} else {
		print_text(view, &table, count, inputs_have_device_time(inputs));
		print_caveats(view->out, "", inputs);
	}
	shapes_release(&table);
}
